//! The element types that operations work on.

use std::any::TypeId;
use std::fmt::{self, Debug, Display};

use bytemuck::Pod;
use smallvec::SmallVec;

/// A scalar type, as a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// `f32`
    F32,
    /// `f64`
    F64,
    /// `u32`
    U32,
    /// `i32`
    I32,
}

impl DType {
    /// The size of one value in bytes.
    pub const fn bytes(self) -> u64 {
        if matches!(self, Self::F64) { 8 } else { 4 }
    }

    /// The type's name in Rust and in WGSL.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::U32 => "u32",
            Self::I32 => "i32",
        }
    }

    /// Whether this is `f32` or `f64`.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The size of a sum: integer sums are 64 bits wide.
    #[doc(hidden)]
    pub const fn sum_bytes(self) -> u64 {
        if matches!(self, Self::F32) { 4 } else { 8 }
    }

    /// Appends the bytes of `value`, rounded to this type.
    pub(crate) fn append(self, value: f64, bytes: &mut SmallVec<[u8; 64]>) {
        match self {
            Self::F32 => bytes.extend_from_slice(&(value as f32).to_ne_bytes()),
            Self::F64 => bytes.extend_from_slice(&value.to_ne_bytes()),
            Self::U32 => bytes.extend_from_slice(&(value as u32).to_ne_bytes()),
            Self::I32 => bytes.extend_from_slice(&(value as i32).to_ne_bytes()),
        }
    }

    /// The scalar type of `T`, if `T` is a scalar or a short array of scalars.
    #[doc(hidden)]
    pub fn inside<T: 'static>() -> Option<Self> {
        fn of<T: 'static, S: Number>() -> Option<DType> {
            [TypeId::of::<S>(), TypeId::of::<[S; 2]>(), TypeId::of::<[S; 3]>(), TypeId::of::<[S; 4]>()]
                .contains(&TypeId::of::<T>())
                .then_some(S::DTYPE)
        }
        of::<T, f32>().or_else(of::<T, f64>).or_else(of::<T, u32>).or_else(of::<T, i32>)
    }
}

impl Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

mod sealed {
    pub trait Sealed {}
}

/// `f32`, `f64`, `u32` or `i32`. The trait is sealed, and more types may join it.
pub trait Number: sealed::Sealed + Pod + PartialOrd + Debug + Display + Send + Sync {
    /// This type, as a value.
    const DTYPE: DType;
    /// The type of a sum: the type itself for floats, 64 bits wide for integers.
    type Sum: Pod + PartialOrd + Debug + Display + Send + Sync;

    // These two avoid the names in num-traits, whose bounds generic callers often have too.

    /// Converts as `as` does: to the nearest float, or towards zero and saturating for an integer.
    fn of_f64(value: f64) -> Self;

    /// Converts as `as` does, to the nearest `f64`.
    fn as_f64(self) -> f64;
}

/// `f32` or `f64`. The trait is sealed, and more types may join it.
pub trait Float: Number<Sum = Self> + Into<f64> {}

/// `u32` or `i32`, as an index. A negative index is out of range. The trait is sealed, and more types may
/// join it.
pub trait IndexType: sealed::Sealed + Pod + Debug + Send + Sync {}

macro_rules! numbers {
    ($($ty:ty: $dtype:ident, $sum:ty;)*) => {$(
        impl sealed::Sealed for $ty {}
        impl Number for $ty {
            const DTYPE: DType = DType::$dtype;
            type Sum = $sum;

            fn of_f64(value: f64) -> Self {
                value as $ty
            }

            fn as_f64(self) -> f64 {
                self.into()
            }
        }
    )*};
}

numbers! {
    f32: F32, f32;
    f64: F64, f64;
    u32: U32, u64;
    i32: I32, i64;
}

impl Float for f32 {}
impl Float for f64 {}
impl IndexType for u32 {}
impl IndexType for i32 {}
