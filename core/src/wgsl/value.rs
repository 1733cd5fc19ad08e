//! What an override can be set to.

/// The value of an `override`: from any integer of up to 64 bits, a float or a `bool`.
///
/// Building the kernel refuses one that the override's type cannot hold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OverrideValue(pub(super) f64);

macro_rules! values {
    ($($ty:ty),*) => {$(
        impl From<$ty> for OverrideValue {
            fn from(value: $ty) -> Self {
                Self(value as f64)
            }
        }
    )*};
}

values!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

impl From<bool> for OverrideValue {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}
