//! Copies a function into a new one, changing how it reaches memory.
//!
//! naga wants operands before their users, so nothing can be inserted: each expression is added anew.

use std::collections::HashMap;

use naga::proc::{IndexableLength, TypeResolution};
use naga::valid::FunctionInfo;
use naga::{
    AtomicFunction, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal,
    MathFunction, Scalar, Statement, SwitchCase, TypeInner,
};
use onchip_core::Result;

use super::builder::{Builder, Value};
use super::parameters::Field;
use super::{Context, refuse};

/// A function's signature and variables, without its code.
pub(super) fn header(old: &Function) -> Function {
    Function {
        name: old.name.clone(),
        arguments: old.arguments.clone(),
        result: old.result.clone(),
        local_variables: old.local_variables.clone(),
        diagnostic_filter_leaf: old.diagnostic_filter_leaf,
        ..Function::default()
    }
}

pub(super) fn rebuild_helper(context: &Context<'_>, old: &Function, info: &FunctionInfo) -> Result<Function> {
    let mut builder = Builder { context, function: header(old) };
    let arguments: Vec<_> =
        (0..old.arguments.len() as u32).map(|i| builder.add(Expression::FunctionArgument(i))).collect();
    rebuild(builder, old, info, &arguments)
}

/// Appends the code of `old`, whose arguments have these values.
pub(super) fn rebuild(
    builder: Builder<'_>,
    old: &Function,
    info: &FunctionInfo,
    arguments: &[Value],
) -> Result<Function> {
    let mut copier = Copier { builder, old, info, copies: vec![None; old.expressions.len()] };
    // These are in scope throughout the function, so what replaces them comes first.
    let mut variables = HashMap::new();
    for (handle, expression) in old.expressions.iter() {
        copier.copies[handle.index()] = match *expression {
            Expression::FunctionArgument(i) => Some(arguments[i as usize]),
            Expression::GlobalVariable(variable) => {
                Some(*variables.entry(variable).or_insert_with(|| copier.variable(variable)))
            }
            _ => None,
        };
    }
    copier.statements(&old.body)?;

    // An initial value is a constant, which no statement needs to evaluate.
    let body = std::mem::take(&mut copier.builder.function.body);
    for (handle, variable) in old.local_variables.iter() {
        copier.builder.function.local_variables[handle].init = copier.optional(variable.init)?;
    }
    let mut function = Function { body, ..copier.builder.function };
    for (handle, name) in &old.named_expressions {
        let copy = copier.copies[handle.index()].filter(|&copy| !function.expressions[copy].needs_pre_emit());
        function.named_expressions.extend(copy.map(|copy| (copy, name.clone())));
    }
    Ok(function)
}

struct Copier<'a> {
    builder: Builder<'a>,
    old: &'a Function,
    info: &'a FunctionInfo,
    /// What stands for each old expression in the new function.
    copies: Vec<Option<Value>>,
}

impl<'a> Copier<'a> {
    fn type_of(&self, old: Value) -> &'a TypeInner {
        self.info[old].ty.inner_with(&self.builder.context.module.types)
    }

    /// A pointer to wherever a variable now is.
    fn variable(&mut self, variable: Handle<GlobalVariable>) -> Value {
        let context = self.builder.context;
        if let Some(field) = context.binding_of(variable).and_then(|binding| context.layout.values[binding]) {
            return self.builder.parameter_pointer(field);
        }
        self.builder.kept(variable).0
    }

    /// The type behind an old pointer, if that points into scratch.
    fn scratch_type(&self, pointer: Value) -> Option<TypeResolution> {
        let scratch = self.builder.context.kernel.scratch_variables();
        self.old.originating_global(pointer).filter(|variable| scratch.contains(variable))?;
        self.type_of(pointer).pointer_base_type()
    }

    fn load(&mut self, old: Value) -> Result<Value> {
        let (pointer, types) = (self.value(old)?, &self.builder.context.module.types);
        Ok(match self.scratch_type(old) {
            Some(ty) => self.builder.load_scratch(pointer, ty.inner_with(types), ty.handle()),
            None => self.builder.load(pointer),
        })
    }

    fn store(&mut self, old: Value, value: Value) -> Result<()> {
        let (pointer, value, types) =
            (self.value(old)?, self.value(value)?, &self.builder.context.module.types);
        match self.scratch_type(old) {
            Some(ty) => self.builder.store_scratch(pointer, value, ty.inner_with(types), ty.handle()),
            None => self.builder.store(pointer, value),
        }
        Ok(())
    }

    /// The number of elements of an old array, vector or matrix, or of the one behind an old pointer.
    fn length(&self, old: Value) -> Option<IndexableLength> {
        self.type_of(old).indexable_length(self.builder.context.module).ok()
    }

    /// The skew and length of the runtime-sized array behind an old pointer.
    fn extent(&self, array: Value) -> Result<[Field; 2]> {
        let context = self.builder.context;
        let binding = self.old.originating_global(array).and_then(|variable| context.binding_of(variable));
        let extent = binding.and_then(|binding| context.layout.extents[binding]);
        extent.ok_or_else(|| refuse(context.kernel, "a function takes a pointer to a runtime-sized array"))
    }

    /// An element of the old `base`. An index out of range, or negative, gives the last.
    fn element(&mut self, base: Value, index: Value) -> Result<Value> {
        let copy = self.value(base)?;
        let min = |builder: &mut Builder<'_>, last| {
            builder.add(Expression::Math {
                fun: MathFunction::Min,
                arg: index,
                arg1: Some(last),
                arg2: None,
                arg3: None,
            })
        };
        let index = if let Some(IndexableLength::Known(len)) = self.length(base) {
            let last = self.builder.literal(len - 1);
            min(&mut self.builder, last)
        } else {
            let [skew, len] = self.extent(base)?.map(|field| self.builder.parameter(field));
            let last = self.builder.with_literal(len, BinaryOperator::Subtract, 1);
            let clamped = min(&mut self.builder, last);
            self.builder.binary(skew, BinaryOperator::Add, clamped)
        };
        Ok(self.builder.element(copy, index))
    }

    /// WGSL takes a shift count modulo the width, and SPIR-V leaves a larger one undefined.
    fn shift_count(&mut self, old: Value) -> Result<Value> {
        let count = self.value(old)?;
        if matches!(self.old.expressions[old], Expression::Literal(Literal::U32(..32))) {
            return Ok(count);
        }
        let mut mask = self.builder.literal(31);
        if let TypeInner::Vector { size, .. } = *self.type_of(old) {
            mask = self.builder.add(Expression::Splat { size, value: mask });
        }
        Ok(self.builder.binary(count, BinaryOperator::And, mask))
    }

    /// The copy of an old expression, which is made here if there is none yet.
    fn value(&mut self, old: Value) -> Result<Value> {
        let copy = self.copies[old.index()].map_or_else(|| self.expression(old), Ok)?;
        self.copies[old.index()] = Some(copy);
        Ok(copy)
    }

    fn optional(&mut self, old: Option<Value>) -> Result<Option<Value>> {
        old.map(|old| self.value(old)).transpose()
    }

    fn values(&mut self, old: &[Value]) -> Result<Vec<Value>> {
        old.iter().map(|&old| self.value(old)).collect()
    }

    fn expression(&mut self, old: Value) -> Result<Value> {
        use Expression as E;
        let copy = match self.old.expressions[old] {
            E::Load { pointer } => return self.load(pointer),
            E::ArrayLength(array) => return self.extent(array).map(|[_, len]| self.builder.parameter(len)),
            E::Access { base, index } => {
                let mut unsigned = self.value(index)?;
                if self.type_of(index).scalar() != Some(Scalar::U32) {
                    unsigned = self.builder.add(E::As { expr: unsigned, target: Scalar::U32 });
                }
                return self.element(base, unsigned);
            }
            E::AccessIndex { base, index } if matches!(self.length(base), Some(IndexableLength::Dynamic)) => {
                let index = self.builder.literal(index);
                return self.element(base, index);
            }
            E::Binary { op: op @ (BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight), left, right } => {
                E::Binary { op, left: self.value(left)?, right: self.shift_count(right)? }
            }
            ref result @ (E::CallResult(_) | E::AtomicResult { .. }) => {
                return Ok(self.builder.result(result.clone()));
            }

            ref leaf if leaf.needs_pre_emit() => leaf.clone(),
            E::AccessIndex { base, index } => E::AccessIndex { base: self.value(base)?, index },
            E::Compose { ty, ref components } => E::Compose { ty, components: self.values(components)? },
            E::Splat { size, value } => E::Splat { size, value: self.value(value)? },
            E::Swizzle { size, vector, pattern } => E::Swizzle { size, vector: self.value(vector)?, pattern },
            E::Unary { op, expr } => E::Unary { op, expr: self.value(expr)? },
            E::Binary { op, left, right } => {
                E::Binary { op, left: self.value(left)?, right: self.value(right)? }
            }
            E::Select { condition, accept, reject } => E::Select {
                condition: self.value(condition)?,
                accept: self.value(accept)?,
                reject: self.value(reject)?,
            },
            E::Relational { fun, argument } => E::Relational { fun, argument: self.value(argument)? },
            E::Math { fun, arg, arg1, arg2, arg3 } => E::Math {
                fun,
                arg: self.value(arg)?,
                arg1: self.optional(arg1)?,
                arg2: self.optional(arg2)?,
                arg3: self.optional(arg3)?,
            },
            E::As { expr, target } => E::As { expr: self.value(expr)?, target },
            E::Bitcast { expr, ty } => E::Bitcast { expr: self.value(expr)?, ty },
            ref other => return Err(refuse(self.builder.context.kernel, &format!("it uses {other:?}"))),
        };
        Ok(self.builder.add(copy))
    }

    fn block(&mut self, old: &Block) -> Result<Block> {
        let outer = std::mem::take(&mut self.builder.function.body);
        self.statements(old)?;
        Ok(std::mem::replace(&mut self.builder.function.body, outer))
    }

    fn statements(&mut self, old: &Block) -> Result<()> {
        old.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, old: &Statement) -> Result<()> {
        use Statement as S;
        let copy = match *old {
            S::Emit(ref range) => return range.clone().try_for_each(|old| self.value(old).map(drop)),
            S::Store { pointer, value } => return self.store(pointer, value),
            S::ControlBarrier(barrier) => S::ControlBarrier(self.builder.widen(barrier)),
            S::MemoryBarrier(barrier) => S::MemoryBarrier(self.builder.widen(barrier)),
            // Its barriers must order spilled variables too, even if the one that it loads is on chip.
            S::WorkGroupUniformLoad { pointer, result } => {
                self.builder.barrier();
                self.copies[result.index()] = Some(self.load(pointer)?);
                self.builder.barrier();
                return Ok(());
            }

            S::Atomic { pointer, mut fun, value, result } => {
                if let AtomicFunction::Exchange { compare } = &mut fun {
                    *compare = self.optional(*compare)?;
                }
                let (pointer, value) = (self.value(pointer)?, self.value(value)?);
                S::Atomic { pointer, fun, value, result: self.optional(result)? }
            }
            S::Call { function, ref arguments, result } => {
                let (arguments, result) = (self.values(arguments)?, self.optional(result)?);
                self.builder.call(function, arguments, result);
                return Ok(());
            }
            S::Block(ref block) => S::Block(self.block(block)?),
            S::If { condition, ref accept, ref reject } => S::If {
                condition: self.value(condition)?,
                accept: self.block(accept)?,
                reject: self.block(reject)?,
            },
            S::Switch { selector, ref cases } => {
                let selector = self.value(selector)?;
                let cases =
                    cases.iter().map(|case| Ok(SwitchCase { body: self.block(&case.body)?, ..*case }));
                S::Switch { selector, cases: cases.collect::<Result<_>>()? }
            }
            S::Loop { ref body, ref continuing, break_if } => S::Loop {
                body: self.block(body)?,
                continuing: self.block(continuing)?,
                break_if: self.optional(break_if)?,
            },
            S::Return { value } => S::Return { value: self.optional(value)? },
            S::Break => S::Break,
            S::Continue => S::Continue,
            ref other => return Err(refuse(self.builder.context.kernel, &format!("it uses {other:?}"))),
        };
        self.builder.push(copy);
        Ok(())
    }
}
