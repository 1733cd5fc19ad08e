//! The numeric built-in functions that act on each component by itself.

use naga::{MathFunction as F, Scalar};

use super::Compiler;
use super::operator::typed;
use super::value::{Number, Value};
use crate::interpret::Word;
use crate::shape::Shape;

impl Compiler<'_> {
    /// Any built-in function. Those that return a struct need its shape.
    pub(super) fn math(&mut self, function: F, operands: &[Value], result: Option<Shape>) -> Option<Value> {
        if let (F::Transpose | F::Determinant, [matrix]) = (function, operands) {
            return self.of_matrix(function, &matrix.columns()?);
        }
        let operands = operands.iter().map(Value::numbers).collect::<Option<Vec<_>>>()?;
        if let (F::Modf | F::Frexp, &[x]) = (function, &operands[..]) {
            let parts = self.split(function, x)?;
            return self.compose(result?, &parts.map(Value::Numbers));
        }
        let whole = self.geometry(function, &operands).or_else(|| self.packing(function, &operands));
        let numbers = whole.or_else(|| match operands[..] {
            [x] => self.zip([x], |compiler, [x]| compiler.of_one(function, x)),
            [x, y] => self.zip([x, y], |compiler, operands| compiler.of_two(function, operands)),
            [x, y, z] => self.zip([x, y, z], |compiler, operands| compiler.of_three(function, operands)),
            [x, y, z, w] if function == F::InsertBits => self.zip([x, y, z, w], Self::insert_bits),
            _ => None,
        });
        numbers.map(Value::Numbers)
    }

    /// Applies a function to floats of either width. It computes in `f64`, and rounds once.
    pub(super) fn real<const N: usize>(
        &mut self,
        operands: [Number; N],
        f: fn([f64; N]) -> f64,
    ) -> Option<Number> {
        match operands[0].scalar {
            Scalar::F32 => Some(self.map(operands, move |x: [f32; N]| f(x.map(f64::from)) as f32)),
            Scalar::F64 => Some(self.map(operands, f)),
            _ => None,
        }
    }

    fn of_one(&mut self, function: F, x: Number) -> Option<Number> {
        let f: fn([f64; 1]) -> f64 = match function {
            F::Abs if x.scalar == Scalar::U32 => return Some(x),
            F::Abs if x.scalar == Scalar::I32 => return typed!(self, [i32], [x], |[x]| x.wrapping_abs()),
            F::Abs => return typed!(self, [f32, f64], [x], |[x]| x.abs()),
            F::Sign if x.scalar == Scalar::I32 => return typed!(self, [i32], [x], |[x]| x.signum()),
            F::Sqrt => return typed!(self, [f32, f64], [x], |[x]| x.sqrt()),
            F::Sign => |[x]| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
            F::Saturate => |[x]| saturate(x),
            F::Ceil => |[x]| x.ceil(),
            F::Floor => |[x]| x.floor(),
            F::Round => |[x]| x.round_ties_even(),
            F::Trunc => |[x]| x.trunc(),
            F::Fract => |[x]| x - x.floor(),
            F::InverseSqrt => |[x]| x.sqrt().recip(),
            F::Exp => |[x]| x.exp(),
            F::Exp2 => |[x]| x.exp2(),
            F::Log => |[x]| x.ln(),
            F::Log2 => |[x]| x.log2(),
            F::Cos => |[x]| x.cos(),
            F::Sin => |[x]| x.sin(),
            F::Tan => |[x]| x.tan(),
            F::Cosh => |[x]| x.cosh(),
            F::Sinh => |[x]| x.sinh(),
            F::Tanh => |[x]| x.tanh(),
            F::Acos => |[x]| x.acos(),
            F::Asin => |[x]| x.asin(),
            F::Atan => |[x]| x.atan(),
            F::Acosh => |[x]| x.acosh(),
            F::Asinh => |[x]| x.asinh(),
            F::Atanh => |[x]| x.atanh(),
            F::Radians => |[x]| x.to_radians(),
            F::Degrees => |[x]| x.to_degrees(),
            F::QuantizeToF16 => |[x]| half::f16::from_f32(x as f32).to_f64(),
            _ => return self.of_bits(function, x),
        };
        self.real([x], f)
    }

    fn of_two(&mut self, function: F, [x, y]: [Number; 2]) -> Option<Number> {
        match function {
            F::Min => typed!(self, [u32, i32, f32, f64], [x, y], |[x, y]| x.min(y)),
            F::Max => typed!(self, [u32, i32, f32, f64], [x, y], |[x, y]| x.max(y)),
            F::Atan2 => self.real([x, y], |[y, x]| y.atan2(x)),
            F::Pow => self.real([x, y], |[x, y]| x.powf(y)),
            F::Step => self.real([x, y], |[edge, x]| f64::from(u8::from(edge <= x))),
            F::Ldexp => {
                let exponent = self.convert(y, x.scalar)?;
                self.real([x, exponent], |[x, exponent]| libm::ldexp(x, exponent as i32))
            }
            _ => None,
        }
    }

    fn of_three(&mut self, function: F, [x, y, z]: [Number; 3]) -> Option<Number> {
        match function {
            F::Clamp => self.of_two(F::Max, [x, y]).and_then(|raised| self.of_two(F::Min, [raised, z])),
            F::Fma => typed!(self, [f32, f64], [x, y, z], |[x, y, z]| x.mul_add(y, z)),
            F::Mix => self.real([x, y, z], |[x, y, share]| x * (1.0 - share) + y * share),
            F::SmoothStep => self.real([x, y, z], |[low, high, x]| {
                let t = saturate((x - low) / (high - low));
                t * t * (3.0 - 2.0 * t)
            }),
            F::ExtractBits => self.extract_bits([x, y, z]),
            _ => None,
        }
    }

    /// The two members of the result of `modf` or `frexp`.
    fn split(&mut self, function: F, x: &[Number]) -> Option<[Vec<Number>; 2]> {
        let mut part = |f| self.zip([x], |compiler, x| compiler.real(x, f));
        if function == F::Modf {
            return Some([part(|[x]| libm::modf(x).0)?, part(|[x]| x.trunc())?]);
        }
        let (fraction, exponent) = (part(|[x]| libm::frexp(x).0)?, part(|[x]| libm::frexp(x).1.into())?);
        Some([fraction, self.zip([&exponent], |compiler, [x]| compiler.convert(x, Scalar::I32))?])
    }
}

/// Clamps to `0..=1`. As on a GPU, NaN gives 0.
fn saturate(x: f64) -> f64 {
    if x > 0.0 { x.min(1.0) } else { 0.0 }
}
