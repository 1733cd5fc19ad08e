//! The element types of scratch arrays, and their names.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::{DType, Error, Result};

/// The element type of a scratch array: one of the constants, a name that parses, or [any other](Self::new).
///
/// ```
/// # use onchip_core::ElementType;
/// assert_eq!("float".parse::<ElementType>()?, ElementType::F32);
/// assert_eq!("float3".parse::<ElementType>()?.bytes(), 12);
/// assert_eq!("vec3<f32>".parse::<ElementType>()?.bytes(), 16);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        // CUDA aligns it to 16 bytes, and OpenCL to 32.
        Self::fixed("double4", 32, 32),
        Self::fixed("vec2f", 8, 8),
        Self::fixed("vec3f", 16, 16),
        Self::fixed("vec4f", 16, 16),
        Self::fixed("vec2i", 8, 8),
        Self::fixed("vec3i", 16, 16),
        Self::fixed("vec4i", 16, 16),
        Self::fixed("vec2u", 8, 8),
        Self::fixed("vec3u", 16, 16),
        Self::fixed("vec4u", 16, 16),
    ];

    /// Other spellings, from C and WGSL. `long` and `bool` are not here, since their sizes vary.
    const ALIASES: &[(&str, &str)] = &[
        ("half", "f16"),
        ("float", "f32"),
        ("double", "f64"),
        ("char", "i8"),
        ("uchar", "u8"),
        ("unsigned char", "u8"),
        ("short", "i16"),
        ("ushort", "u16"),
        ("unsigned short", "u16"),
        ("int", "i32"),
        ("uint", "u32"),
        ("unsigned", "u32"),
        ("unsigned int", "u32"),
        ("long long", "i64"),
        ("unsigned long long", "u64"),
        ("atomic<i32>", "i32"),
        ("atomic<u32>", "u32"),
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

    /// Parses a scalar of Rust or C (`f32`, `float`), a CUDA vector (`float3`) or a WGSL vector (`vec4u`,
    /// `vec4<u32>`).
    fn from_str(name: &str) -> Result<Self> {
        let known = || Self::SCALARS.iter().chain(Self::VECTORS);
        let short = match name.strip_suffix("32>").and_then(|rest| rest.split_once('<')) {
            Some((vector @ ("vec2" | "vec3" | "vec4"), scalar)) => &format!("{vector}{scalar}"),
            _ => Self::ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, short)| short),
        };
        known().find(|ty| ty.name == short).cloned().ok_or_else(|| {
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
