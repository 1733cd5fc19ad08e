//! How one number is written.

use std::io::{self, Write};

use onchip::{DType, Pod};

use crate::array::with_type;

/// A number in a result.
pub trait Cell: Copy {
    /// Its type in a binary file.
    type Stored: Pod + npyz::AutoSerialize;

    fn stored(self) -> Self::Stored;

    /// Its value, or the nearest `f64`.
    fn level(self) -> f64;

    /// Writes the shortest text that reads back as the same value.
    fn print(self, out: &mut dyn Write) -> io::Result<()>;
}

macro_rules! cells {
    ($($ty:ty),* => |$value:ident, $out:ident| $print:expr) => {$(
        impl Cell for $ty {
            type Stored = Self;

            fn stored(self) -> Self {
                self
            }

            fn level(self) -> f64 {
                self as f64
            }

            fn print(self, $out: &mut dyn Write) -> io::Result<()> {
                let $value = self;
                $print
            }
        }
    )*};
}

cells!(u32, i32, u64, i64 => |value, out| write!(out, "{value}"));
cells!(f32, f64 => |value, out| match value.abs() {
    size if size.is_nan() => out.write_all(b"nan"),
    size if size == 0.0 || (1e-4..1e16).contains(&size) => write!(out, "{value}"),
    _ => write!(out, "{value:e}"),
});

/// A member of a struct whose members have several types. Files get it as `f64`, which holds them all.
#[derive(Debug, Clone, Copy)]
pub struct Scalar(pub DType, pub f64);

impl Cell for Scalar {
    type Stored = f64;

    fn stored(self) -> f64 {
        self.1
    }

    fn level(self) -> f64 {
        self.1
    }

    fn print(self, out: &mut dyn Write) -> io::Result<()> {
        with_type!(self.0, T => (self.1 as T).print(out))
    }
}
