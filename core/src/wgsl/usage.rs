//! Estimates how often a kernel accesses each of its variables.

use naga::{BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, Module, Statement};

/// How many turns a loop is taken to make if its bound or its step is not a constant.
const LIKELY_TURNS: f64 = 16.0;
/// The share of all accesses to scratch under which an array is seldom used.
const SELDOM: f64 = 1.0 / 32.0;

/// How much one thread uses a variable.
pub(super) struct Usage {
    pub accesses: f64,
    /// Whether it has a small share of the accesses, however long any loop of unknown length runs.
    pub seldom: bool,
    /// Whether it is ever loaded or stored whole, or a pointer into it is passed to a function.
    pub as_a_whole: bool,
}

/// The usage of each of `variables`.
pub(super) fn estimate(module: &Module, variables: &[Handle<GlobalVariable>]) -> Vec<Usage> {
    let [least, likely, most] = [1.0, LIKELY_TURNS, f64::INFINITY].map(|turns| Tally::of(module, turns));
    let total: f64 = variables.iter().map(|variable| least.accesses[variable.index()]).sum();
    let usage = |index: usize| Usage {
        accesses: likely.accesses[index],
        seldom: most.accesses[index] < total * SELDOM,
        as_a_whole: likely.as_a_whole[index],
    };
    variables.iter().map(|variable| usage(variable.index())).collect()
}

/// The accesses to each global variable, and the calls of each function, by index.
struct Tally<'a> {
    module: &'a Module,
    unknown_turns: f64,
    accesses: Vec<f64>,
    as_a_whole: Vec<bool>,
    calls: Vec<f64>,
}

impl<'a> Tally<'a> {
    fn of(module: &'a Module, unknown_turns: f64) -> Self {
        let (accesses, calls) = (vec![0.0; module.global_variables.len()], vec![0.0; module.functions.len()]);
        let as_a_whole = vec![false; accesses.len()];
        let mut tally = Self { module, unknown_turns, accesses, as_a_whole, calls };
        for entry in &module.entry_points {
            tally.count(&entry.function, &entry.function.body, 1.0);
        }
        // A function comes after those that it calls, so its callers have all been counted.
        for (handle, function) in module.functions.iter().rev() {
            tally.count(function, &function.body, tally.calls[handle.index()]);
        }
        tally
    }

    fn count(&mut self, function: &Function, block: &Block, times: f64) {
        for statement in block {
            let mut access = |pointer| {
                if let Some(root) = root(function, pointer) {
                    self.accesses[root.index()] += times;
                    self.as_a_whole[root.index()] |=
                        function.expressions[pointer] == Expression::GlobalVariable(root);
                }
            };
            match *statement {
                Statement::Emit(ref range) => range.clone().for_each(|handle| {
                    if let Expression::Load { pointer } = function.expressions[handle] {
                        access(pointer);
                    }
                }),
                Statement::Store { pointer, .. }
                | Statement::Atomic { pointer, .. }
                | Statement::WorkGroupUniformLoad { pointer, .. } => access(pointer),
                Statement::Call { function: callee, ref arguments, .. } => {
                    self.calls[callee.index()] += times;
                    let roots = arguments.iter().filter_map(|&argument| root(function, argument));
                    roots.for_each(|root| self.as_a_whole[root.index()] = true);
                }
                Statement::Block(ref inner) => self.count(function, inner, times),
                Statement::If { ref accept, ref reject, .. } => {
                    [accept, reject].into_iter().for_each(|inner| self.count(function, inner, times));
                }
                Statement::Switch { ref cases, .. } => {
                    cases.iter().for_each(|case| self.count(function, &case.body, times));
                }
                Statement::Loop { ref body, ref continuing, .. } => {
                    let turns = self.turns(function, body, continuing).unwrap_or(self.unknown_turns);
                    [body, continuing]
                        .into_iter()
                        .for_each(|inner| self.count(function, inner, times * turns));
                }
                _ => {}
            }
        }
    }

    /// The turns of `for (..; i < BOUND; i += STEP)` from 0, if both numbers are constants.
    fn turns(&self, function: &Function, body: &Block, continuing: &Block) -> Option<f64> {
        use BinaryOperator::{Add, Less, LessEqual};
        let expressions = &function.expressions;
        // The operator, the variable and the constant of `variable op constant`.
        let parts = |handle: Handle<Expression>| {
            let Expression::Binary { op, left, right } = expressions[handle] else { return None };
            let Expression::Load { pointer } = expressions[left] else { return None };
            Some((op, &expressions[pointer], self.constant(&expressions[right])?))
        };
        let mut statements = body.iter().filter(|statement| !matches!(statement, Statement::Emit(_)));
        let Statement::If { condition, reject, .. } = statements.next()? else { return None };
        let ([Statement::Break], &Statement::Store { value, .. }) = (&reject[..], continuing.last()?) else {
            return None;
        };
        let ((Less | LessEqual, counter, bound), (Add, stepped, step)) = (parts(*condition)?, parts(value)?)
        else {
            return None;
        };
        (counter == stepped && step > 0.0).then(|| (bound / step).ceil().max(1.0))
    }

    fn constant(&self, expression: &Expression) -> Option<f64> {
        match *expression {
            Expression::Literal(Literal::U32(value)) => Some(value.into()),
            Expression::Literal(Literal::I32(value)) => Some(value.into()),
            Expression::Constant(constant) => {
                self.constant(&self.module.global_expressions[self.module.constants[constant].init])
            }
            _ => None,
        }
    }
}

/// The global variable that a pointer points into.
fn root(function: &Function, mut pointer: Handle<Expression>) -> Option<Handle<GlobalVariable>> {
    loop {
        match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
            Expression::GlobalVariable(variable) => return Some(variable),
            _ => return None,
        }
    }
}
