//! The declaration of a scratch array.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::{DType, Error, Result};

/// Where a scratch array lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    /// CUDA's shared, OpenCL's local and WGSL's workgroup memory.
    OnChip,
    /// Device memory.
    Global,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::OnChip => "on-chip",
            Self::Global => "global",
        })
    }
}

/// The element type of a scratch array.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ElementType {
    name: Cow<'static, str>,
    bytes: u64,
    align: u64,
}

macro_rules! scalar_types {
    ($($constant:ident $ty:ident)*) => {
        impl ElementType {
            $(
                #[doc = concat!("`", stringify!($ty), "`")]
                pub const $constant: Self = Self::fixed(stringify!($ty), size_of::<$ty>() as u64, size_of::<$ty>() as u64);
            )*
            const SCALARS: &[Self] = &[$(Self::$constant),*];
        }
    };
}

scalar_types!(F32 f32 F64 f64 U8 u8 I8 i8 U16 u16 I16 i16 U32 u32 I32 i32 U64 u64 I64 i64);

impl ElementType {
    /// Types that parse by name besides the scalars: CUDA's vectors, and WGSL's.
    const VECTORS: &[Self] = &[
        Self::fixed("f16", 2, 2),
        Self::fixed("float2", 8, 8),
        Self::fixed("float3", 12, 4),
        Self::fixed("float4", 16, 16),
        Self::fixed("int2", 8, 8),
        Self::fixed("int3", 12, 4),
        Self::fixed("int4", 16, 16),
        Self::fixed("uint2", 8, 8),
        Self::fixed("uint3", 12, 4),
        Self::fixed("uint4", 16, 16),
        Self::fixed("double2", 16, 16),
        Self::fixed("double3", 24, 8),
        Self::fixed("vec2f", 8, 8),
        Self::fixed("vec3f", 16, 16),
        Self::fixed("vec4f", 16, 16),
    ];

    const fn fixed(name: &'static str, bytes: u64, align: u64) -> Self {
        Self { name: Cow::Borrowed(name), bytes, align }
    }

    /// Any plain type, under the name that the kernel's language has for it.
    ///
    /// A native kernel fails to compile if the type has another size or needs more alignment.
    pub fn new(name: impl Into<Cow<'static, str>>, bytes: u64, align: u64) -> Self {
        Self { name: name.into(), bytes, align }
    }

    /// The type's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The distance between two elements.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The alignment in bytes.
    pub fn align(&self) -> u64 {
        self.align
    }
}

impl From<DType> for ElementType {
    fn from(dtype: DType) -> Self {
        Self::fixed(dtype.name(), dtype.bytes(), dtype.bytes())
    }
}

impl FromStr for ElementType {
    type Err = Error;

    /// Parses a Rust scalar (`f32`), a CUDA vector (`float3`) or a WGSL vector (`vec4f`).
    fn from_str(name: &str) -> Result<Self> {
        let known = || Self::SCALARS.iter().chain(Self::VECTORS);
        known().find(|ty| ty.name == name).cloned().ok_or_else(|| {
            let names = known().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::invalid("plan", format!("unknown element type `{name}`; known types are {names}"))
        })
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// A temporary array that the threads of one group share.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scratch {
    name: Cow<'static, str>,
    element: ElementType,
    /// The outermost dimension, or `None` for a single value.
    len: Option<u64>,
    inner: Vec<u64>,
    align: u64,
    priority: i32,
    pin: Option<Space>,
}

impl Scratch {
    /// The largest alignment that an array may ask for.
    pub const MAX_ALIGN: u64 = 256;

    /// An array of `len` elements.
    pub fn array(name: impl Into<Cow<'static, str>>, element: impl Into<ElementType>, len: u64) -> Self {
        Self { len: Some(len), ..Self::value(name, element) }
    }

    /// A single value.
    pub fn value(name: impl Into<Cow<'static, str>>, element: impl Into<ElementType>) -> Self {
        let element = element.into();
        let align = element.align;
        Self { name: name.into(), element, len: None, inner: Vec::new(), align, priority: 0, pin: None }
    }

    /// Adds an inner dimension: `Scratch::array("tile", F32, 32).by(33)` is `float tile[32][33]`.
    ///
    /// Inner dimensions are part of the type, so changing one recompiles a native kernel.
    #[must_use]
    pub fn by(mut self, len: u64) -> Self {
        match self.len {
            Some(_) => self.inner.push(len),
            None => self.len = Some(len),
        }
        self
    }

    /// Raises the alignment to a power of two, for wide loads.
    #[must_use]
    pub fn aligned(self, align: u64) -> Self {
        Self { align, ..self }
    }

    /// Arrays of higher priority get on-chip memory first. The default is 0; ties go in order of declaration.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Fixes the array's space, whatever the policy.
    #[must_use]
    pub fn pinned(self, space: Space) -> Self {
        Self { pin: Some(space), ..self }
    }

    /// The name by which the kernel knows the array.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The element type.
    pub fn element(&self) -> &ElementType {
        &self.element
    }

    /// The dimensions, outermost first. A single value has none.
    pub fn dimensions(&self) -> impl Iterator<Item = u64> + '_ {
        self.len.into_iter().chain(self.inner.iter().copied())
    }

    /// The alignment in bytes.
    pub fn align(&self) -> u64 {
        self.align.max(self.element.align)
    }

    /// The priority.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// The space that the array is pinned to, if any.
    pub fn pin(&self) -> Option<Space> {
        self.pin
    }

    /// The size in bytes, once the declaration has been found sound.
    pub(crate) fn checked_bytes(&self) -> Result<u64> {
        let invalid = |why: String| Error::invalid("plan", format!("scratch array `{}` {why}", self.name));
        if self.name.is_empty() {
            return Err(Error::invalid("plan", "a scratch array has no name"));
        }
        for align in [self.align, self.element.align] {
            if !align.is_power_of_two() || align > Self::MAX_ALIGN {
                let most = Self::MAX_ALIGN;
                return Err(invalid(format!(
                    "has alignment {align}, which is not a power of two up to {most}"
                )));
            }
        }
        let ElementType { bytes, align, .. } = self.element;
        if bytes == 0 || !bytes.is_multiple_of(align) {
            return Err(invalid(format!(
                "has elements of {bytes} bytes, not a positive multiple of {align}"
            )));
        }
        if self.inner.contains(&0) {
            return Err(invalid("has an inner dimension of 0".into()));
        }
        self.dimensions()
            .try_fold(bytes, u64::checked_mul)
            .ok_or_else(|| invalid("is over 2^64 bytes".into()))
    }
}
