//! Translates statements, and recovers the loops and conditions that naga took apart.

use naga::{
    AtomicFunction, Barrier, Block, Expression, Function, Handle, Literal, Statement, SwitchCase, SwitchValue,
};

use super::code::{Code, Line};
use super::constant::literal;
use super::function::Body;
use super::math;

type Operand = Handle<Expression>;

/// Whether a statement may go on to the next turn of the loop around it.
fn continues(statement: &Statement) -> bool {
    match statement {
        Statement::Continue => true,
        Statement::Block(block) => block.iter().any(continues),
        Statement::If { accept, reject, .. } => accept.iter().chain(reject).any(continues),
        Statement::Switch { cases, .. } => cases.iter().flat_map(|case| &case.body).any(continues),
        _ => false,
    }
}

/// The body of a `for` or `while` loop is: what its condition needs, the condition, and one block.
fn split_condition(body: &[Statement]) -> Option<(&[Statement], Operand, &[Statement])> {
    let [head @ .., Statement::If { condition, accept, reject }, Statement::Block(_)] = body else {
        return None;
    };
    let exits = accept.is_empty() && matches!(reject[..], [Statement::Break]);
    (exits && !head.iter().any(continues)).then(|| (head, *condition, &body[body.len() - 1..]))
}

fn jump(text: &str) -> Line {
    Line::Text(format!("{text};"))
}

impl Body<'_, '_> {
    pub fn block(&mut self, statements: &[Statement]) -> Vec<Line> {
        self.nested(|body| body.statements(statements)).0
    }

    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    /// Adds a statement, after the pending expressions that it does not use itself.
    fn push(&mut self, line: Line) {
        self.flush();
        self.lines.push(line);
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match *statement {
            Statement::Emit(ref range) => return range.clone().for_each(|handle| self.emit(handle)),
            // Names are unique within a function, so a block needs no scope of its own.
            Statement::Block(ref block) => return self.statements(block),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, accept, reject);
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases),
            Statement::Loop { ref body, ref continuing, break_if } => self.repeat(body, continuing, break_if),
            Statement::Break => jump("break"),
            Statement::Continue => jump(&self.next_turn),
            Statement::Return { value: Some(value) } => jump(&format!("return {}", self.take(value))),
            Statement::Return { value: None } => match &self.function.result {
                Some(result) => jump(&format!("return {}", self.w.zero(result.ty))),
                None => jump("return"),
            },
            Statement::ControlBarrier(barrier) => self.barrier(barrier),
            Statement::Store { pointer, value } => self.store(pointer, value),
            Statement::Atomic { pointer, fun, value, result } => {
                return self.atomic(pointer, fun, value, result);
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                // Other threads may change what the pointer's indices read.
                self.push(self.barrier(Barrier::WORK_GROUP));
                let value = self.load(pointer);
                self.set_result(result, value);
                self.barrier(Barrier::WORK_GROUP)
            }
            Statement::Call { function, ref arguments, result } => {
                return self.call(function, arguments, result);
            }
            _ => Line::Effect(self.w.refuse(naga::Span::UNDEFINED, "this statement").text),
        };
        self.push(line);
    }

    fn barrier(&self, barrier: Barrier) -> Line {
        Line::Effect(self.w.dialect.barrier(barrier.contains(Barrier::STORAGE) || self.w.plan.spills()))
    }

    /// Evaluates `code` for its effect, and keeps its value if that is used.
    fn effect(&mut self, code: Code, result: Option<Operand>) {
        self.flush();
        match result.filter(|&result| self.is_used(result)) {
            Some(result) => self.set_result(result, code),
            None => self.lines.push(Line::Effect(code.text)),
        }
    }

    fn call(&mut self, function: Handle<Function>, arguments: &[Operand], result: Option<Operand>) {
        let mut arguments = self.take_all(arguments);
        let callee = &self.w.callees[function.index()];
        arguments.extend(callee.globals.iter().flat_map(|global| self.w.globals[global.index()].arguments()));
        self.globals.extend(&callee.globals);
        self.effect(Code::call(&callee.name, &arguments), result);
    }

    fn atomic(
        &mut self,
        pointer: Operand,
        function: AtomicFunction,
        value: Operand,
        result: Option<Operand>,
    ) {
        let (cuda, opencl) = math::atomic(function);
        let (name, address, value) =
            (self.w.dialect.pick(cuda, opencl), self.take(pointer), self.take(value));
        let AtomicFunction::Exchange { compare: Some(compare) } = function else {
            return self.effect(Code::call(name, &[address, value]), result);
        };
        let expected = self.take(compare);
        let expected = if expected.integer().is_some() { expected } else { self.save(compare, expected) };
        let exchange = Code::call(name, &[address, expected.clone(), value]);
        self.flush();
        let ty = self.w.resolved_name(self.ty(compare));
        let old = Code::atom(self.names.claim("old"));
        self.lines.push(Line::Text(format!("const {ty} {old} = {exchange};")));
        if let Some((result, ty)) = result.and_then(|result| Some((result, self.ty(result).handle()?))) {
            let outcome = self.w.compose(ty, vec![old.clone(), old.binary("==", &expected)]);
            self.set_result(result, outcome);
        }
    }

    fn branch(&mut self, condition: Operand, accept: &Block, reject: &Block) {
        let condition = self.take(condition);
        if self.short_circuit(&condition, accept, reject) {
            return;
        }
        let (accept, reject) = (self.block(accept), self.block(reject));
        self.push(match accept.is_empty() {
            true => Line::If(condition.not(), reject, accept),
            false => Line::If(condition, accept, reject),
        });
    }

    /// Translates the `if` that naga makes of `&&` or `||`, or says that this is not one.
    fn short_circuit(&mut self, condition: &Code, accept: &Block, reject: &Block) -> bool {
        let expressions = &self.function.expressions;
        let ([before @ .., Statement::Store { value: right, .. }], &[Statement::Store { pointer, value }]) =
            (&accept[..], &reject[..])
        else {
            return false;
        };
        let (&Expression::LocalVariable(local), &Expression::Literal(Literal::Bool(is_or))) =
            (&expressions[pointer], &expressions[value])
        else {
            return false;
        };
        if self.function.local_variables[local].name.is_some() {
            return false;
        }
        let (mut lines, right) = self.nested(|body| {
            body.statements(before);
            body.take(*right)
        });
        if lines.is_empty() {
            let both =
                if is_or { condition.not().binary("||", &right) } else { condition.binary("&&", &right) };
            self.conditions.insert(local, both);
        } else {
            let variable = self.take_place(pointer).code;
            lines.push(Line::Effect(format!("{variable} = {right}")));
            self.push(Line::If(
                condition.clone(),
                lines,
                vec![Line::Effect(format!("{variable} = {is_or}"))],
            ));
        }
        true
    }

    fn switch(&mut self, selector: Operand, cases: &[SwitchCase]) -> Line {
        let head = format!("switch ({})", self.take(selector));
        let mut lines = Vec::new();
        for case in cases {
            let label = match case.value {
                SwitchValue::I32(value) => format!("case {}:", literal(Literal::I32(value))),
                SwitchValue::U32(value) => format!("case {value}u:"),
                SwitchValue::Default => "default:".into(),
            };
            let mut body = self.block(&case.body);
            if !case.fall_through && !case.body.last().is_some_and(Statement::is_terminator) {
                body.push(jump("break"));
            }
            lines.push(if body.is_empty() { Line::Text(label) } else { Line::Block(label, body) });
        }
        Line::Block(head, lines)
    }

    fn repeat(&mut self, body: &[Statement], continuing: &[Statement], break_if: Option<Operand>) -> Line {
        let outer = std::mem::replace(&mut self.next_turn, "continue".into());
        let (lines, (condition, step)) = self.nested(|this| {
            let (condition, rest) = this.loop_condition(body);
            // A step that needs nothing of the body can go in the loop's head, if it has no declaration.
            let independent =
                this.lines.is_empty() && matches!(rest, [Statement::Block(_)]) && break_if.is_none();
            let step =
                (independent || continuing.is_empty() && break_if.is_none()).then(|| this.block(continuing));
            let effect = |line: &Line| if let Line::Effect(text) = line { Some(text.clone()) } else { None };
            if let Some(step) =
                step.as_ref().and_then(|step| step.iter().map(effect).collect::<Option<Vec<_>>>())
            {
                this.statements(rest);
                return (condition, step.join(", "));
            }
            this.body_before_step(rest);
            match step {
                Some(step) => this.lines.extend(step),
                None => this.statements(continuing),
            }
            if let Some(condition) = break_if {
                let condition = this.take(condition);
                this.push(Line::If(condition, vec![jump("break")], Vec::new()));
            }
            (condition, String::new())
        });
        self.next_turn = outer;
        Line::Block(self.loop_head(condition, &step), lines)
    }

    /// The condition for the loop's head if it can go there, and the statements that are left.
    fn loop_condition<'s>(&mut self, body: &'s [Statement]) -> (Option<Code>, &'s [Statement]) {
        let Some((head, condition, rest)) = split_condition(body) else { return (None, body) };
        self.statements(head);
        let condition = self.take(condition);
        self.flush();
        if self.lines.is_empty() {
            return (Some(condition), rest);
        }
        self.push(Line::If(condition.not(), vec![jump("break")], Vec::new()));
        (None, rest)
    }

    /// Translates a loop's body so that `continue` reaches whatever is written next.
    ///
    /// C++ cannot jump past a declaration in scope, and WGSL lets the step use only those before the
    /// first `continue`. So the rest goes in braces.
    fn body_before_step(&mut self, body: &[Statement]) {
        let (before, rest) = body.split_at(body.iter().position(continues).unwrap_or(body.len()));
        self.statements(before);
        if !rest.is_empty() {
            let label = self.names.claim("next_turn");
            self.next_turn = format!("goto {label}");
            let rest = self.block(rest);
            self.lines.extend([Line::Block(String::new(), rest), Line::Text(format!("{label}:;"))]);
        }
    }

    /// Takes in the assignment before the loop, if it is to the variable that the step changes.
    fn loop_head(&mut self, condition: Option<Code>, step: &str) -> String {
        let Some(counter) = step.split(' ').next().filter(|counter| !counter.is_empty()) else {
            return condition.map_or("for (;;)".into(), |condition| format!("while ({condition})"));
        };
        let assignment = format!("{counter} = ");
        let sets_counter = |line: &mut Line| matches!(line, Line::Effect(it) if it.starts_with(&assignment));
        let start =
            if let Some(Line::Effect(text)) = self.lines.pop_if(sets_counter) { text } else { "".into() };
        format!("for ({start}; {}; {step})", condition.map_or(String::new(), |condition| condition.text))
    }
}
