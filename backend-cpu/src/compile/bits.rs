//! The built-in functions that count, move and pack bits.

use half::f16;
use naga::{BinaryOperator, MathFunction as F, Scalar};

use super::Compiler;
use super::value::Number;

/// The offset and count of a bit field, cut to the word.
fn field(offset: u32, count: u32) -> (u32, u32) {
    (offset.min(32), count.min(32 - offset.min(32)))
}

/// The bits of the integer nearest to `x * scale`, with `x` clamped to `low..=1`.
fn quantize(x: u32, low: f32, scale: f32) -> u32 {
    ((0.5 + scale * f32::from_bits(x).max(low).min(1.0)).floor() as i32).cast_unsigned()
}

/// The bits of `x / scale`, or of -1 if that is more.
fn normalize(x: f32, scale: f32) -> u32 {
    (x / scale).max(-1.0).to_bits()
}

impl Compiler<'_> {
    pub(super) fn of_bits(&mut self, function: F, x: Number) -> Option<Number> {
        let f: fn([u32; 1]) -> u32 = match function {
            F::CountTrailingZeros => |[x]| x.trailing_zeros(),
            F::CountLeadingZeros => |[x]| x.leading_zeros(),
            F::CountOneBits => |[x]| x.count_ones(),
            F::ReverseBits => |[x]| x.reverse_bits(),
            F::FirstTrailingBit => |[x]| if x == 0 { u32::MAX } else { x.trailing_zeros() },
            F::FirstLeadingBit if x.scalar == Scalar::I32 => {
                |[x]| (if x.cast_signed() < 0 { !x } else { x }).checked_ilog2().unwrap_or(u32::MAX)
            }
            F::FirstLeadingBit => |[x]| x.checked_ilog2().unwrap_or(u32::MAX),
            _ => return None,
        };
        Some(self.map([x], f).cast(x.scalar))
    }

    pub(super) fn extract_bits(&mut self, operands: [Number; 3]) -> Option<Number> {
        let scalar = operands[0].scalar;
        let bits = self.map(operands, move |[x, offset, count]: [u32; 3]| {
            let (offset, count) = field(offset, count);
            let top = x.unbounded_shl(32 - offset - count);
            match count {
                0 => 0,
                _ if scalar == Scalar::I32 => (top.cast_signed() >> (32 - count)).cast_unsigned(),
                _ => top >> (32 - count),
            }
        });
        Some(bits.cast(scalar))
    }

    pub(super) fn insert_bits(&mut self, operands: [Number; 4]) -> Option<Number> {
        let bits = self.map(operands, |[x, new, offset, count]: [u32; 4]| {
            let (offset, count) = field(offset, count);
            let mask = (!u32::MAX.unbounded_shl(count)).unbounded_shl(offset);
            x & !mask | new.unbounded_shl(offset) & mask
        });
        Some(bits.cast(operands[0].scalar))
    }

    /// The functions between a vector and the bytes or halves of a word.
    pub(super) fn packing(&mut self, function: F, operands: &[&[Number]]) -> Option<Vec<Number>> {
        match (function, operands) {
            (F::Dot4I8Packed | F::Dot4U8Packed, &[&[a], &[b]]) => {
                let unpack = if function == F::Dot4I8Packed { F::Unpack4xI8 } else { F::Unpack4xU8 };
                let (a, b) = (self.unpack(unpack, a)?, self.unpack(unpack, b)?);
                self.geometry(F::Dot, &[&a, &b])
            }
            (_, &[&[word]]) => self.unpack(function, word),
            (_, &[vector]) => Some(vec![self.pack(function, vector)?]),
            _ => None,
        }
    }

    fn pack(&mut self, function: F, vector: &[Number]) -> Option<Number> {
        let narrow: fn(u32) -> u32 = match function {
            F::Pack4x8snorm => |x| quantize(x, -1.0, 127.0),
            F::Pack4x8unorm => |x| quantize(x, 0.0, 255.0),
            F::Pack2x16snorm => |x| quantize(x, -1.0, 32767.0),
            F::Pack2x16unorm => |x| quantize(x, 0.0, 65535.0),
            F::Pack2x16float => |x| f16::from_f32(f32::from_bits(x)).to_bits().into(),
            F::Pack4xI8 | F::Pack4xU8 => |x| x,
            F::Pack4xI8Clamp => |x| x.cast_signed().clamp(-128, 127).cast_unsigned(),
            F::Pack4xU8Clamp => |x| x.min(255),
            _ => return None,
        };
        let bits = 32 / vector.len() as u32;
        let place = |(&x, i): (&Number, u32)| {
            self.map([x], move |[x]: [u32; 1]| (narrow(x) & (u32::MAX >> (32 - bits))) << (i * bits))
        };
        let fields: Vec<_> = vector.iter().zip(0..).map(place).collect();
        self.fold(BinaryOperator::InclusiveOr, &fields)
    }

    fn unpack(&mut self, function: F, word: Number) -> Option<Vec<Number>> {
        let (len, scalar, widen): (u32, Scalar, fn(u32) -> u32) = match function {
            F::Unpack4x8snorm => (4, Scalar::F32, |x| normalize((x as i8).into(), 127.0)),
            F::Unpack4x8unorm => (4, Scalar::F32, |x| normalize((x as u8).into(), 255.0)),
            F::Unpack2x16snorm => (2, Scalar::F32, |x| normalize((x as i16).into(), 32767.0)),
            F::Unpack2x16unorm => (2, Scalar::F32, |x| normalize((x as u16).into(), 65535.0)),
            F::Unpack2x16float => (2, Scalar::F32, |x| f16::from_bits(x as u16).to_f32().to_bits()),
            F::Unpack4xI8 => (4, Scalar::I32, |x| i32::from(x as i8).cast_unsigned()),
            F::Unpack4xU8 => (4, Scalar::U32, |x| x & 0xff),
            _ => return None,
        };
        let component =
            |i| self.map([word], move |[word]: [u32; 1]| widen(word >> (i * 32 / len))).cast(scalar);
        Some((0..len).map(component).collect())
    }
}
