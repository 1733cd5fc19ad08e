//! Expressions.

use naga::{BinaryOperator, Expression, Handle, Literal, RelationalFunction, Scalar};

use super::Compiler;
use super::value::{Number, Value};
use crate::program::{Home, Place};
use crate::shape::words_of;

impl Compiler<'_> {
    /// The value of an expression, which is compiled the first time that it is asked for.
    pub(super) fn value(&mut self, handle: Handle<Expression>) -> Option<Value> {
        if self.scope.values[handle.index()].is_none() {
            let outer = std::mem::replace(&mut self.span, self.scope.expressions.get_span(handle));
            self.scope.values[handle.index()] = Some(self.expression(handle)?);
            self.span = outer;
            if self.is_fixed(handle) {
                self.scope.fixed.insert(handle);
            }
        }
        self.scope.values[handle.index()].clone()
    }

    /// Whether an expression, whose operands have been compiled, is made of constants alone.
    fn is_fixed(&self, handle: Handle<Expression>) -> bool {
        match &self.scope.expressions[handle] {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
            Expression::Splat { value, .. } => self.scope.fixed.contains(value),
            Expression::Compose { components, .. } => {
                components.iter().all(|part| self.scope.fixed.contains(part))
            }
            _ => false,
        }
    }

    pub(super) fn optional_value(&mut self, handle: Option<Handle<Expression>>) -> Option<Option<Value>> {
        handle.map_or(Some(None), |handle| self.value(handle).map(Some))
    }

    fn numbers(&mut self, handle: Handle<Expression>) -> Option<Vec<Number>> {
        self.value(handle)?.numbers().map(Vec::from)
    }

    pub(super) fn number(&mut self, handle: Handle<Expression>) -> Option<Number> {
        self.numbers(handle)?.pop()
    }

    pub(super) fn place(&mut self, handle: Handle<Expression>) -> Option<Place> {
        if let Value::Pointer(place) = self.value(handle)? { Some(place) } else { None }
    }

    fn values(&mut self, handles: impl IntoIterator<Item = Handle<Expression>>) -> Option<Vec<Value>> {
        handles.into_iter().map(|handle| self.value(handle)).collect()
    }

    fn expression(&mut self, handle: Handle<Expression>) -> Option<Value> {
        Some(match self.scope.expressions[handle] {
            Expression::Literal(literal) => self.literal(literal)?.into(),
            Expression::Constant(constant) => {
                self.constants.get(self.module.constants[constant].init.index())?.clone()
            }
            Expression::ZeroValue(ty) => Value::at(self.allocate(self.shape(ty).words()), self.shape(ty)),
            Expression::Compose { ty, ref components } => {
                let parts = self.values(components.iter().copied())?;
                let compose = |compiler: &mut Self| compiler.compose(compiler.shape(ty), &parts);
                // naga writes a table out where it is used, which may be in a loop.
                if self.is_fixed(handle) { self.once(compose)? } else { compose(self)? }
            }
            Expression::Splat { size, value } => Value::Numbers(vec![self.number(value)?; size as usize]),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.numbers(vector)?;
                let picked =
                    pattern[..size as usize].iter().map(|&component| vector.get(component as usize).copied());
                Value::Numbers(picked.collect::<Option<_>>()?)
            }
            Expression::AccessIndex { base, index } => match self.value(base)? {
                Value::Pointer(place) => Value::Pointer(self.part_of(place, index)?),
                value => value.part(index)?,
            },
            Expression::Access { base, index } => self.subscript(base, index)?,
            Expression::FunctionArgument(index) => self.scope.arguments.get(index as usize)?.clone(),
            Expression::GlobalVariable(variable) => {
                Value::Pointer(self.globals.get(variable.index())?.clone())
            }
            Expression::LocalVariable(variable) => {
                Value::Pointer(self.scope.locals.get(variable.index())?.clone())
            }
            Expression::Load { pointer } => self.place(pointer).map(|place| self.load(place))?,
            Expression::ArrayLength(array) => self.place(array).and_then(|place| self.len_of(&place))?.into(),
            Expression::Unary { op, expr } => {
                self.each(expr, |compiler, number| compiler.unary(op, number))?
            }
            Expression::As { expr, target } => {
                self.each(expr, |compiler, number| compiler.convert(number, target))?
            }
            Expression::Bitcast { expr, ty } => {
                let scalar = self.module.types[ty].inner.scalar()?;
                let words: Vec<_> = self.numbers(expr)?.into_iter().flat_map(Number::words).collect();
                let numbers = words.chunks(words_of(scalar) as usize).map(|words| self.join(words, scalar));
                Value::Numbers(numbers.collect::<Option<_>>()?)
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.combine(op, &left, &right)?
            }
            Expression::Select { condition, accept, reject } => {
                let [condition, accept, reject] =
                    [condition, accept, reject].map(|handle| self.numbers(handle));
                Value::Numbers(self.zip([&condition?, &accept?, &reject?], Self::select)?)
            }
            Expression::Relational { fun, argument } => {
                let op = match fun {
                    RelationalFunction::All => BinaryOperator::And,
                    RelationalFunction::Any => BinaryOperator::InclusiveOr,
                    RelationalFunction::IsNan | RelationalFunction::IsInf => return None,
                };
                self.numbers(argument).and_then(|numbers| self.fold(op, &numbers))?.into()
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let operands = self.values([Some(arg), arg1, arg2, arg3].into_iter().flatten())?;
                let result =
                    self.scope.info.and_then(|info| info[handle].ty.handle()).map(|ty| self.shape(ty));
                self.math(fun, &operands, result)?
            }
            _ => return None,
        })
    }

    fn literal(&mut self, literal: Literal) -> Option<Number> {
        let word = match literal {
            Literal::U32(value) => value,
            Literal::I32(value) => value.cast_unsigned(),
            Literal::F32(value) => value.to_bits(),
            Literal::Bool(value) => value.into(),
            Literal::F64(value) => {
                let words = [0, 32].map(|shift| self.constant((value.to_bits() >> shift) as u32));
                return self.once(|compiler| compiler.join(&words, Scalar::F64));
            }
            _ => return None,
        };
        Some(self.constant(word).cast(literal.scalar()))
    }

    fn subscript(&mut self, base: Handle<Expression>, index: Handle<Expression>) -> Option<Value> {
        let index = self.number(index)?;
        match self.value(base)? {
            Value::Pointer(place) => self.element_of(place, index).map(Value::Pointer),
            value => {
                let name = match self.scope.expressions[base] {
                    Expression::Constant(constant) => self.module.constants[constant].name.as_deref(),
                    _ => self.scope.names.and_then(|names| names.get(&base)).map(String::as_str),
                };
                let first = self.lay_out(&value)?;
                let whole = self.declare(name, Home::Registers, first, value.shape()?);
                self.element_of(whole, index).map(|element| self.load(element))
            }
        }
    }

    /// Applies `f` to each scalar of a scalar, vector or matrix.
    fn each(
        &mut self,
        handle: Handle<Expression>,
        f: impl Fn(&mut Self, Number) -> Option<Number>,
    ) -> Option<Value> {
        let columns = self.value(handle)?.columns()?;
        let columns =
            columns.iter().map(|column| self.zip([column], |compiler, [number]| f(compiler, number)));
        let columns = columns.collect::<Option<_>>()?;
        self.compose_columns(columns)
    }
}
