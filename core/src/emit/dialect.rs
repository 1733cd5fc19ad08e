//! The spellings that differ between CUDA C++ and OpenCL C 1.2.

use super::code::{Code, Rank};
use crate::Space;
use crate::native::Dialect;

/// The functions of C's math library that translations call. CUDA's take an `f` for `float`.
pub(super) const MATH: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "ceil", "cos", "cosh", "exp", "exp2", "fabs",
    "floor", "fma", "fmax", "fmin", "fmod", "frexp", "ldexp", "log", "log2", "pow", "rint", "rsqrt", "sin",
    "sinh", "sqrt", "tan", "tanh", "trunc",
];

/// The macro before each function's result type. Inlining shows CUDA the space of each pointer, and PoCL
/// crashes on a function that is not inlined and always gets the same `__local` array.
pub(super) const INLINE: &str = "ONCHIP_INLINE";

impl Dialect {
    pub(super) fn pick<T>(self, cuda: T, opencl: T) -> T {
        match self {
            Self::Cuda => cuda,
            Self::OpenCl => opencl,
        }
    }

    pub(super) fn preamble(self, uses_f64: bool) -> String {
        let f64 = if uses_f64 { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" };
        let inline = self.pick("__device__ __forceinline__", "inline __attribute__((always_inline))");
        let rest = self.pick("typedef unsigned int uint;\n", f64);
        let inline = format!("#ifndef {INLINE}\n#define {INLINE} static {inline}\n#endif");
        format!("// Translated from WGSL by onchip.\n{inline}\n{rest}")
    }

    /// What comes before the type that a pointer into `space` points to.
    pub(super) fn qualifier(self, space: Space) -> &'static str {
        self.pick("", if space == Space::OnChip { "__local " } else { "__global " })
    }

    pub(super) fn aligned(self, bytes: u64) -> String {
        self.pick(format!("alignas({bytes})"), format!("__attribute__((aligned({bytes})))"))
    }

    /// A value of the struct type `ty`, from an initializer in braces.
    pub(super) fn compound(self, ty: &str, initializer: &str) -> Code {
        match self {
            Self::Cuda => Code::atom(format!("{ty}{initializer}")),
            Self::OpenCl => Code::new(format!("({ty}){initializer}"), Rank::Prefix),
        }
    }

    /// The name of one of [`MATH`].
    pub(super) fn math(self, function: &str, double: bool) -> String {
        format!("{function}{}", if self == Self::Cuda && !double { "f" } else { "" })
    }

    /// A barrier that orders on-chip memory and, if asked, global memory. CUDA's always orders both.
    pub(super) fn barrier(self, global: bool) -> String {
        let fences =
            if global { "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE" } else { "CLK_LOCAL_MEM_FENCE" };
        self.pick("__syncthreads()".into(), format!("barrier({fences})"))
    }

    /// The index of the thread's group along an axis of the launch.
    pub(super) fn group_index(self, axis: usize) -> Code {
        self.pick(
            Code::atom("blockIdx").component(axis),
            Code::atom(format!("get_group_id({axis})")).cast("uint"),
        )
    }
}
