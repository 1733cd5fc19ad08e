//! Statements.

use naga::{AtomicFunction, Block, Expression, Function, Handle, Scalar, Statement, SwitchCase, SwitchValue};

use super::Compiler;
use super::value::{Number, Value};
use crate::program::{Action, Barrier, Instruction, Label, preset};

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    on_break: Option<Label>,
    on_continue: Option<Label>,
}

impl Compiler<'_> {
    pub(super) fn label(&mut self) -> Label {
        self.program.labels.push(0);
        self.program.labels.len() - 1
    }

    /// Puts a label at the next instruction.
    pub(super) fn put(&mut self, label: Label) {
        self.program.labels[label] = self.program.code.len();
    }

    fn jump(&mut self, label: Label) {
        self.program.code.push(Instruction::Jump(label));
    }

    fn jump_unless(&mut self, condition: Number, otherwise: Label) {
        self.program.code.push(Instruction::Branch { condition: condition.register, otherwise });
    }

    pub(super) fn block(&mut self, block: &Block, exits: Exits) -> Option<()> {
        block.span_iter().try_for_each(|(statement, span)| {
            self.span = *span;
            self.statement(statement, exits)
        })
    }

    fn statement(&mut self, statement: &Statement, exits: Exits) -> Option<()> {
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().try_for_each(|handle| self.value(handle).map(drop))?
            }
            Statement::Block(ref block) => self.block(block, exits)?,
            Statement::If { condition, ref accept, ref reject } => {
                let (condition, otherwise, end) = (self.number(condition)?, self.label(), self.label());
                self.jump_unless(condition, otherwise);
                self.block(accept, exits)?;
                self.jump(end);
                self.put(otherwise);
                self.block(reject, exits)?;
                self.put(end);
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases, exits)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(body, continuing, break_if)?
            }
            Statement::Break => self.jump(exits.on_break?),
            Statement::Continue => self.jump(exits.on_continue?),
            Statement::Return { value } => {
                if let Some(value) = self.optional_value(value)? {
                    self.assign(self.scope.result, &value)?;
                }
                self.jump(self.scope.end);
            }
            Statement::ControlBarrier(orders) => self.barrier(orders, false),
            Statement::Store { pointer, value } => {
                let (place, value) = (self.place(pointer)?, self.value(value)?);
                self.store(place, &value)?;
            }
            Statement::Atomic { pointer, fun, value, result } => self.atomic(pointer, fun, value, result)?,
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let place = self.place(pointer)?;
                self.barrier(naga::Barrier::WORK_GROUP, true);
                self.scope.values[result.index()] = Some(self.load(place));
                self.barrier(naga::Barrier::WORK_GROUP, true);
            }
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result)?,
            _ => return None,
        }
        Some(())
    }

    fn barrier(&mut self, orders: naga::Barrier, implied: bool) {
        self.program.code.push(Instruction::Barrier(self.program.barriers.len()));
        self.program.barriers.push(Barrier { orders, implied, span: self.span });
    }

    /// Marks the start of a loop or a call, and gives the instruction that counts its steps.
    fn begin(&mut self) -> Instruction {
        let repeat = self.program.repeats.len();
        self.program.repeats.push(self.span);
        self.program.code.push(Instruction::Begin(repeat));
        Instruction::Step(repeat)
    }

    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
    ) -> Option<()> {
        let [start, next, again, end] = [(); 4].map(|()| self.label());
        let step = self.begin();
        self.put(start);
        self.block(body, Exits { on_break: Some(end), on_continue: Some(next) })?;
        self.put(next);
        self.block(continuing, Exits::default())?;
        if let Some(condition) = break_if {
            let condition = self.number(condition)?;
            self.jump_unless(condition, again);
            self.jump(end);
        }
        self.put(again);
        self.program.code.push(step);
        self.jump(start);
        self.put(end);
        Some(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &[SwitchCase], exits: Exits) -> Option<()> {
        let (selector, end) = (self.number(selector)?, self.label());
        let labels: Vec<_> = cases.iter().map(|_| self.label()).collect();
        let mut default = end;
        for (case, &label) in cases.iter().zip(&labels) {
            let value = match case.value {
                SwitchValue::I32(value) => value.cast_unsigned(),
                SwitchValue::U32(value) => value,
                SwitchValue::Default => {
                    default = label;
                    continue;
                }
            };
            let differs = self.map([selector], move |[selector]: [u32; 1]| selector != value);
            self.jump_unless(differs, label);
        }
        self.jump(default);
        for (case, label) in cases.iter().zip(labels) {
            self.put(label);
            self.block(&case.body, Exits { on_break: Some(end), ..exits })?;
            if !case.fall_through {
                self.jump(end);
            }
        }
        self.put(end);
        Some(())
    }

    fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        function: AtomicFunction,
        operand: Handle<Expression>,
        result: Option<Handle<Expression>>,
    ) -> Option<()> {
        let (place, operand) = (self.place(pointer)?, self.number(operand)?);
        let expected = match function {
            AtomicFunction::Exchange { compare: Some(expected) } => self.number(expected)?.register,
            _ => preset::ZERO,
        };
        let mut registers = None;
        if let Some(result) = result {
            let Expression::AtomicResult { ty, .. } = self.scope.expressions[result] else { return None };
            let first = self.allocate(2);
            self.scope.values[result.index()] = Some(Value::at(first, self.shape(ty)));
            registers =
                Some(first).filter(|_| self.scope.info.is_some_and(|info| info[result].ref_count > 0));
        }
        let signed = operand.scalar == Scalar::I32;
        self.access(
            Action::Update { function, signed, expected, result: registers },
            place,
            operand.register,
        );
        Some(())
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) -> Option<()> {
        let callee = self.functions.get(function.index())?.clone();
        for (&argument, parameter) in arguments.iter().zip(callee.parameters) {
            let value = match self.value(argument)? {
                Value::Pointer(place) => self.borrow(place).into(),
                value => value,
            };
            self.assign(parameter, &value)?;
        }
        let step = self.begin();
        self.program.code.extend([Instruction::Call { entry: callee.entry, link: callee.link }, step]);
        if let Some((result, (returned, shape))) = result.zip(callee.result) {
            // The next call would overwrite it.
            let first = self.allocate(shape.words());
            self.copy(first, returned, shape.words());
            self.scope.values[result.index()] = Some(Value::at(first, shape));
        }
        Some(())
    }
}
