//! Calls that pass a pointer to part of a variable, which SPIR-V cannot do.
//!
//! The part is copied to a variable of its own for the call, and copied back. WGSL forbids the aliasing
//! that could tell the difference.

use std::collections::HashMap;

use naga::{AddressSpace, Expression, Function, GlobalVariable, Handle, Module, Statement, TypeInner};

use super::add_global;
use super::builder::{Builder, Value};

/// A private variable for each `ptr<private>` argument of each function. Nothing recurses, so one is enough.
pub(super) type StandIns = HashMap<(Handle<Function>, usize), Handle<GlobalVariable>>;

pub(super) fn declare_stand_ins(module: &mut Module, original: &Module) -> StandIns {
    let mut stand_ins = StandIns::new();
    for (handle, function) in original.functions.iter() {
        for (index, argument) in function.arguments.iter().enumerate() {
            if let TypeInner::Pointer { base, space: space @ AddressSpace::Private } =
                original.types[argument.ty].inner
            {
                stand_ins.insert((handle, index), add_global(module, "part", base, space, None));
            }
        }
    }
    stand_ins
}

impl Builder<'_> {
    pub fn call(&mut self, function: Handle<Function>, mut arguments: Vec<Value>, result: Option<Value>) {
        let module = self.context.module;
        let mut lent = Vec::new();
        for (index, argument) in arguments.iter_mut().enumerate() {
            let declared = &module.types[module.functions[function].arguments[index].ty].inner;
            if let TypeInner::Pointer { base, .. } = *declared
                && let Expression::Access { .. } | Expression::AccessIndex { .. } =
                    self.function.expressions[*argument]
            {
                let stand_in = match self.context.stand_ins.get(&(function, index)) {
                    Some(&private) => self.global(private),
                    None => self.local("part", base),
                };
                let part = std::mem::replace(argument, stand_in);
                self.assign(stand_in, part);
                lent.push((part, stand_in));
            }
        }
        self.push(Statement::Call { function, arguments, result });
        lent.into_iter().for_each(|(part, stand_in)| self.assign(part, stand_in));
    }

    fn assign(&mut self, to: Value, from: Value) {
        let value = self.load(from);
        self.store(to, value);
    }
}
