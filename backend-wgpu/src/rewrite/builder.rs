//! Appends expressions and statements to a function.

use naga::{
    BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, LocalVariable, Range, Span,
    Statement, Type,
};

use super::Context;
use super::parameters::Field;

pub(super) type Value = Handle<Expression>;

pub(super) struct Builder<'a> {
    pub context: &'a Context<'a>,
    /// Its body is the innermost block that is being built.
    pub function: Function,
}

impl Builder<'_> {
    pub fn push(&mut self, statement: Statement) {
        self.function.body.push(statement, Span::UNDEFINED);
    }

    /// Adds an expression that a statement gives its value.
    pub fn result(&mut self, expression: Expression) -> Value {
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    /// Adds an expression that is evaluated here.
    pub fn add(&mut self, expression: Expression) -> Value {
        let needs_emit = !expression.needs_pre_emit();
        let value = self.result(expression);
        if needs_emit {
            self.push(Statement::Emit(Range::new_from_bounds(value, value)));
        }
        value
    }

    /// Gives a value a name in generated source.
    pub fn name(&mut self, value: Value, name: &str) -> Value {
        self.function.named_expressions.insert(value, name.into());
        value
    }

    pub fn literal(&mut self, value: u32) -> Value {
        self.add(Expression::Literal(Literal::U32(value)))
    }

    pub fn binary(&mut self, left: Value, op: BinaryOperator, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn with_literal(&mut self, left: Value, op: BinaryOperator, right: u32) -> Value {
        let right = self.literal(right);
        self.binary(left, op, right)
    }

    pub fn compose(&mut self, ty: Handle<Type>, components: impl Into<Vec<Value>>) -> Value {
        self.add(Expression::Compose { ty, components: components.into() })
    }

    pub fn member(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn element(&mut self, base: Value, index: Value) -> Value {
        self.add(Expression::Access { base, index })
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.add(Expression::Load { pointer })
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    pub fn global(&mut self, variable: Handle<GlobalVariable>) -> Value {
        self.add(Expression::GlobalVariable(variable))
    }

    /// A pointer to a new variable, which holds whatever its last use left.
    pub fn local(&mut self, name: &str, ty: Handle<Type>) -> Value {
        let variable = LocalVariable { name: Some(name.into()), ty, init: None };
        let variable = self.function.local_variables.append(variable, Span::UNDEFINED);
        self.add(Expression::LocalVariable(variable))
    }

    pub fn parameter_pointer(&mut self, field: Field) -> Value {
        let block = self.global(self.context.parameters);
        self.member(block, field.index)
    }

    pub fn parameter(&mut self, field: Field) -> Value {
        let pointer = self.parameter_pointer(field);
        self.load(pointer)
    }

    /// The statements that `build` adds, as a block of their own.
    fn block(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.function.body);
        build(self);
        std::mem::replace(&mut self.function.body, outer)
    }

    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let accept = self.block(then);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }

    /// `for (var i = start; i < end; i += step)`
    pub fn count(&mut self, start: Value, end: u32, step: u32, turn: impl FnOnce(&mut Self, Value)) {
        let counter = self.local("i", self.context.u32);
        self.store(counter, start);
        let body = self.block(|builder| {
            let i = builder.load(counter);
            let done = builder.with_literal(i, BinaryOperator::GreaterEqual, end);
            builder.when(done, |builder| builder.push(Statement::Break));
            turn(builder, i);
            let next = builder.with_literal(i, BinaryOperator::Add, step);
            builder.store(counter, next);
        });
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
    }

    /// Waits for the group, and orders its scratch in each space that the plan uses.
    pub fn barrier(&mut self) {
        self.push(Statement::ControlBarrier(self.widen(naga::Barrier::WORK_GROUP)));
    }

    /// The memory that a barrier must order once scratch may be in storage.
    pub fn widen(&self, barrier: naga::Barrier) -> naga::Barrier {
        let orders_spill = self.context.spill.is_some() && barrier.contains(naga::Barrier::WORK_GROUP);
        if orders_spill { barrier | naga::Barrier::STORAGE } else { barrier }
    }
}
