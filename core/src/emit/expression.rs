//! Translates one expression, given its operands.

use naga::{BinaryOperator, Expression, Handle, MathFunction, RelationalFunction, Scalar, TypeInner};

use super::code::Code;
use super::function::{Body, Value};
use super::math;
use super::place::Kind;
use super::types::Shape;

type Operand = Handle<Expression>;

impl Body<'_, '_> {
    pub fn evaluate(&mut self, handle: Operand) -> Value {
        let result = self.shape(handle);
        Value::Plain(match self.function.expressions[handle] {
            Expression::Access { base, index } => {
                let index = self.take_index(index);
                return self.access(base, index);
            }
            Expression::AccessIndex { base, index } => return self.access(base, Code::uint(index)),
            Expression::Load { pointer } => match self.function.expressions[pointer] {
                Expression::LocalVariable(local) if self.conditions.contains_key(&local) => {
                    self.conditions[&local].clone()
                }
                _ => self.load(pointer),
            },
            Expression::ArrayLength(pointer) => match self.take_place(pointer).kind {
                Kind::Elements(len) => len,
                _ => self.refuse(handle),
            },
            Expression::Compose { ref components, .. } if result.rows > 1 && result.columns == 1 => {
                let parts = components.iter().flat_map(|&part| self.components(part)).collect();
                self.w.build(result, parts)
            }
            Expression::Compose { ty, ref components } => {
                let parts = self.take_all(components);
                self.w.compose(ty, parts)
            }
            Expression::Splat { value, .. } => {
                let value = self.take(value);
                self.w.splat(result, value)
            }
            Expression::Swizzle { vector, pattern, .. } => {
                let vector = self.take_repeatable(vector);
                let parts = pattern[..result.rows].iter().map(|&i| vector.component(i as usize)).collect();
                self.w.build(result, parts)
            }
            Expression::Unary { op, expr } => self.each(math::unary(op), &[expr], result),
            Expression::Binary { op: BinaryOperator::Multiply, left, right }
                if self.shape(left).columns > 1 || self.shape(right).columns > 1 =>
            {
                let (shapes, operands) =
                    ([self.shape(left), self.shape(right)], [self.take(left), self.take(right)]);
                self.w.product(shapes, operands)
            }
            Expression::Binary { op, left, right } => self.each(math::binary(op), &[left, right], result),
            Expression::Select { condition, accept, reject } if self.shape(condition).rows == 1 => {
                self.take(condition).choose(&self.take(accept), &self.take(reject))
            }
            Expression::Select { condition, accept, reject } => {
                self.each("select", &[reject, accept, condition], result)
            }
            Expression::Relational { fun: RelationalFunction::All | RelationalFunction::Any, argument }
                if self.shape(argument).rows == 1 =>
            {
                self.take(argument)
            }
            Expression::Relational { fun: RelationalFunction::All, argument } => {
                self.whole("all", &[argument])
            }
            Expression::Relational { fun: RelationalFunction::Any, argument } => {
                self.whole("any", &[argument])
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let operands: Vec<_> = [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect();
                self.math(handle, fun, &operands)
            }
            Expression::As { expr, target } => {
                self.each(&format!("to_{}", Shape::from(target)), &[expr], result)
            }
            Expression::Bitcast { expr, .. } => self.bitcast(expr, result),
            _ => self.refuse(handle),
        })
    }

    fn refuse(&mut self, handle: Operand) -> Code {
        self.w.refuse(self.function.expressions.get_span(handle), "this expression")
    }

    pub fn take_all(&mut self, operands: &[Operand]) -> Vec<Code> {
        operands.iter().map(|&operand| self.take(operand)).collect()
    }

    /// The components of a vector, or a scalar by itself.
    fn components(&mut self, operand: Operand) -> Vec<Code> {
        match self.shape(operand).rows {
            1 => vec![self.take(operand)],
            rows => {
                let vector = self.take_repeatable(operand);
                (0..rows).map(|i| vector.component(i)).collect()
            }
        }
    }

    /// Applies `op` component by component. A scalar beside a vector counts for each component.
    fn each(&mut self, op: &str, operands: &[Operand], result: Shape) -> Code {
        let shape = result.with_scalar(self.shape(operands[0]).scalar);
        let widen = |&operand: &Operand| {
            let (own, code) = (self.shape(operand), self.take(operand));
            if own.rows < shape.rows { self.w.splat(shape.with_scalar(own.scalar), code) } else { code }
        };
        let operands: Vec<_> = operands.iter().map(widen).collect();
        match shape.columns {
            1 => self.w.apply(shape, op, &operands),
            _ => self.w.each_column(shape, op, &operands, result),
        }
    }

    /// Applies `op` to its operands as they are.
    fn whole(&mut self, op: &str, operands: &[Operand]) -> Code {
        let (shape, operands) = (self.shape(operands[0]), self.take_all(operands));
        self.w.apply(shape, op, &operands)
    }

    fn math(&mut self, handle: Operand, function: MathFunction, operands: &[Operand]) -> Code {
        use MathFunction as M;
        let (op, shape) = (math::function(function), self.shape(operands[0]));
        match function {
            M::Outer | M::Inverse => self.refuse(handle),
            M::Mix | M::Step | M::SmoothStep | M::ExtractBits | M::InsertBits => {
                self.each(op, operands, self.shape(handle))
            }
            M::Transpose | M::Determinant => {
                let matrix = self.take_all(operands);
                match function {
                    M::Transpose => self.w.transpose(shape, &matrix),
                    _ => self.w.determinant(shape, &matrix),
                }
            }
            M::Modf | M::Frexp => {
                let value = [self.take_repeatable(operands[0])];
                let parts = if function == M::Modf {
                    let whole = self.w.apply(shape, "trunc", &value);
                    vec![self.w.apply(shape, "sub", &[value[0].clone(), whole.clone()]), whole]
                } else {
                    vec![self.w.apply(shape, "mantissa", &value), self.w.apply(shape, "exponent", &value)]
                };
                match (self.ty(handle).handle(), self.inner(handle)) {
                    (Some(ty), TypeInner::Struct { .. }) => self.w.compose(ty, parts),
                    _ => self.refuse(handle),
                }
            }
            _ => self.whole(op, operands),
        }
    }

    fn bitcast(&mut self, operand: Operand, to: Shape) -> Code {
        let (from, op) = (self.shape(operand), format!("as_{}", Shape::from(to.scalar)));
        if from.rows == to.rows {
            return self.each(&op, &[operand], to);
        }
        // One side has an f64 for each two words of the other.
        let (pair, word) = (Shape::vector(2, Scalar::U32), Shape::from(Scalar::U32));
        let components = self.components(operand);
        let mut parts = Vec::new();
        if from.scalar == Scalar::F64 {
            for component in components {
                let words = self.w.apply(Scalar::F64.into(), "words", &[component]);
                if to == pair {
                    return words;
                }
                parts.extend([0, 1].map(|i| self.w.apply(word, &op, &[words.component(i)])));
            }
        } else {
            for halves in components.chunks(2) {
                let words =
                    halves.chunks(1).map(|half| self.w.apply(from.scalar.into(), "as_u32", half)).collect();
                let words = self.w.build(pair, words);
                parts.push(self.w.apply(pair, "join", &[words]));
            }
        }
        if to.rows == 1 { parts.swap_remove(0) } else { self.w.build(to, parts) }
    }
}
