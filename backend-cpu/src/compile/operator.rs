//! Operators and conversions, with WGSL's results where Rust's differ.

use naga::{BinaryOperator as Op, Scalar, UnaryOperator};

use super::Compiler;
use super::value::{Number, Value};
use crate::interpret::Word;

/// Applies an expression to operands of whichever of the listed types the first one has.
macro_rules! typed {
    ($compiler:expr, [$($type:ty),+], $operands:expr, |$pattern:pat_param| $body:expr) => {{
        let operands = $operands;
        match operands[0].scalar {
            $(<$type as Word>::SCALAR => Some($compiler.map(operands, |$pattern: [$type; _]| $body)),)+
            _ => None,
        }
    }};
}
pub(super) use typed;

impl Compiler<'_> {
    pub(super) fn unary(&mut self, op: UnaryOperator, x: Number) -> Option<Number> {
        match (op, x.scalar) {
            (UnaryOperator::Negate, Scalar::I32) => typed!(self, [i32], [x], |[x]| x.wrapping_neg()),
            (UnaryOperator::Negate, _) => typed!(self, [f32, f64], [x], |[x]| -x),
            _ => typed!(self, [u32, i32, bool], [x], |[x]| !x),
        }
    }

    pub(super) fn binary(&mut self, op: Op, a: Number, b: Number) -> Option<Number> {
        let is_float = matches!(a.scalar, Scalar::F32 | Scalar::F64);
        // These do the same to the bits of every integer type, and of a `bool`.
        let bits = match op {
            _ if is_float => None,
            Op::Add => Some(self.map([a, b], |[a, b]: [u32; 2]| a.wrapping_add(b))),
            Op::Subtract => Some(self.map([a, b], |[a, b]: [u32; 2]| a.wrapping_sub(b))),
            Op::Multiply => Some(self.map([a, b], |[a, b]: [u32; 2]| a.wrapping_mul(b))),
            Op::And | Op::LogicalAnd => Some(self.map([a, b], |[a, b]: [u32; 2]| a & b)),
            Op::InclusiveOr | Op::LogicalOr => Some(self.map([a, b], |[a, b]: [u32; 2]| a | b)),
            Op::ExclusiveOr => Some(self.map([a, b], |[a, b]: [u32; 2]| a ^ b)),
            Op::ShiftLeft => Some(self.map([a, b], |[a, b]: [u32; 2]| a.wrapping_shl(b))),
            _ => None,
        };
        if let Some(bits) = bits {
            return Some(bits.cast(a.scalar));
        }
        let same = if is_float { [a, b] } else { [a.cast(Scalar::U32), b] };
        match op {
            Op::Add => typed!(self, [f32, f64], [a, b], |[a, b]| a + b),
            Op::Subtract => typed!(self, [f32, f64], [a, b], |[a, b]| a - b),
            Op::Multiply => typed!(self, [f32, f64], [a, b], |[a, b]| a * b),
            Op::Divide if is_float => typed!(self, [f32, f64], [a, b], |[a, b]| a / b),
            Op::Modulo if is_float => self.real([a, b], |[a, b]| a % b),
            Op::Divide => typed!(self, [u32, i32], [a, b], |[a, b]| a.checked_div(b).unwrap_or(a)),
            Op::Modulo => typed!(self, [u32, i32], [a, b], |[a, b]| a.checked_rem(b).unwrap_or(0)),
            Op::ShiftRight => typed!(self, [u32, i32], [a, b], |[a, b]| a >> (b & 31)),
            Op::Equal => typed!(self, [u32, f32, f64], same, |[a, b]| a == b),
            Op::NotEqual => typed!(self, [u32, f32, f64], same, |[a, b]| a != b),
            Op::Less => typed!(self, [u32, i32, f32, f64], [a, b], |[a, b]| a < b),
            Op::LessEqual => typed!(self, [u32, i32, f32, f64], [a, b], |[a, b]| a <= b),
            Op::Greater => self.binary(Op::Less, b, a),
            Op::GreaterEqual => self.binary(Op::LessEqual, b, a),
            _ => None,
        }
    }

    /// Applies an operator to the components of two vectors, or of a vector and a scalar.
    pub(super) fn pairwise(&mut self, op: Op, a: &[Number], b: &[Number]) -> Option<Vec<Number>> {
        self.zip([a, b], |compiler, [a, b]| compiler.binary(op, a, b))
    }

    /// Puts an operator between the components of a vector.
    pub(super) fn fold(&mut self, op: Op, numbers: &[Number]) -> Option<Number> {
        let (&first, rest) = numbers.split_first()?;
        rest.iter().try_fold(first, |so_far, &number| self.binary(op, so_far, number))
    }

    /// Applies an operator to scalars, vectors or matrices.
    pub(super) fn combine(&mut self, op: Op, left: &Value, right: &Value) -> Option<Value> {
        let (left, right) = (left.columns()?, right.columns()?);
        let (width, by_scalar) =
            (left.len().max(right.len()), left.first()?.len() == 1 || right.first()?.len() == 1);
        let columns = if op == Op::Multiply && width > 1 && !by_scalar {
            self.product(&left, &right)?
        } else {
            let column = |i: usize| self.pairwise(op, &left[i % left.len()], &right[i % right.len()]);
            (0..width).map(column).collect::<Option<_>>()?
        };
        self.compose_columns(columns)
    }

    pub(super) fn select(&mut self, [condition, accept, reject]: [Number; 3]) -> Option<Number> {
        let pick = |[condition, accept, reject]: [u32; 3]| if condition != 0 { accept } else { reject };
        let words = accept
            .words()
            .zip(reject.words())
            .map(|(accept, reject)| self.map([condition, accept, reject], pick));
        let words: Vec<_> = words.collect();
        self.join(&words, accept.scalar)
    }

    pub(super) fn convert(&mut self, x: Number, target: Scalar) -> Option<Number> {
        // The largest `f32` that each integer type holds.
        const MAX_I32: f32 = 2_147_483_520.0;
        const MAX_U32: f32 = 4_294_967_040.0;
        match (x.scalar, target) {
            (from, to) if from == to => Some(x),
            (Scalar::U32 | Scalar::I32 | Scalar::BOOL, Scalar::U32 | Scalar::I32) => Some(x.cast(target)),
            (Scalar::BOOL, _) => self.convert(x.cast(Scalar::I32), target),
            (Scalar::F32 | Scalar::F64, Scalar::BOOL) => typed!(self, [f32, f64], [x], |[x]| x != 0.0),
            (_, Scalar::BOOL) => Some(self.map([x], |[x]: [u32; 1]| x != 0)),
            (Scalar::F32, Scalar::I32) => typed!(self, [f32], [x], |[x]| x.clamp(f32::MIN, MAX_I32) as i32),
            (Scalar::F32, Scalar::U32) => typed!(self, [f32], [x], |[x]| x.clamp(0.0, MAX_U32) as u32),
            (_, Scalar::I32) => typed!(self, [f64], [x], |[x]| x as i32),
            (_, Scalar::U32) => typed!(self, [f64], [x], |[x]| x as u32),
            (_, Scalar::F32) => typed!(self, [u32, i32, f64], [x], |[x]| x as f32),
            (_, Scalar::F64) => typed!(self, [u32, i32, f32], [x], |[x]| f64::from(x)),
            _ => None,
        }
    }
}
