//! Estimates how often a kernel accesses each of its variables.

use naga::{Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement};

/// How many turns each loop is taken to make.
const TURNS_PER_LOOP: f64 = 16.0;
/// The share of all accesses to scratch under which an array is seldom used: less than one loop's worth.
pub(super) const SELDOM: f64 = 0.5 / TURNS_PER_LOOP;

/// Calls `visit` with each statement of `block`, its span and the number of loops around it.
pub(super) fn for_each_statement(block: &Block, loops: i32, visit: &mut dyn FnMut(&Statement, Span, i32)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span, loops);
        match statement {
            Statement::Block(inner) => for_each_statement(inner, loops, visit),
            Statement::If { accept, reject, .. } => {
                for_each_statement(accept, loops, visit);
                for_each_statement(reject, loops, visit);
            }
            Statement::Switch { cases, .. } => {
                cases.iter().for_each(|case| for_each_statement(&case.body, loops, visit))
            }
            Statement::Loop { body, continuing, .. } => {
                for_each_statement(body, loops + 1, visit);
                for_each_statement(continuing, loops + 1, visit);
            }
            _ => {}
        }
    }
}

/// The estimated accesses of one thread to each global variable, by index.
pub(super) fn accesses(module: &Module) -> Vec<f64> {
    let mut accesses = vec![0.0; module.global_variables.len()];
    let mut calls = vec![0.0; module.functions.len()];
    for entry in &module.entry_points {
        count(&entry.function, 1.0, &mut accesses, &mut calls);
    }
    // A function comes after those that it calls, so its callers have all been counted.
    for (handle, function) in module.functions.iter().rev() {
        count(function, calls[handle.index()], &mut accesses, &mut calls);
    }
    accesses
}

fn count(function: &Function, times: f64, accesses: &mut [f64], calls: &mut [f64]) {
    for_each_statement(&function.body, 0, &mut |statement, _, loops| {
        let times = times * TURNS_PER_LOOP.powi(loops);
        let mut access =
            |pointer| root(function, pointer).into_iter().for_each(|root| accesses[root.index()] += times);
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|handle| {
                if let Expression::Load { pointer } = function.expressions[handle] {
                    access(pointer);
                }
            }),
            Statement::Store { pointer, .. }
            | Statement::Atomic { pointer, .. }
            | Statement::WorkGroupUniformLoad { pointer, .. } => access(pointer),
            Statement::Call { function, .. } => calls[function.index()] += times,
            _ => {}
        }
    });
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
