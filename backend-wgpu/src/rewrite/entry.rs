//! What the entry point does before the kernel's own code: find its group, and zero its scratch.

use naga::BinaryOperator::{Add, Divide, Greater, GreaterEqual, Less, Modulo, Multiply};
use naga::{
    ArraySize, Binding, BuiltIn, Expression, Function, FunctionArgument, Handle, Literal, Statement, Type,
    TypeInner,
};
use onchip_core::Result;

use super::builder::{Builder, Value};
use super::{Context, function, refuse};

/// The largest struct that one thread zeroes whole.
const WHOLE_STRUCT_BYTES: u32 = 64;

pub(super) fn rebuild(context: &Context<'_>) -> Result<Function> {
    let old = &context.kernel.entry_point().function;
    let argument = |name: &str, ty, built_in| FunctionArgument {
        name: Some(name.into()),
        ty,
        binding: Some(Binding::BuiltIn(built_in)),
    };
    let arguments = vec![
        argument("dispatched", context.vec3u, BuiltIn::WorkGroupId),
        argument("thread_id", context.vec3u, BuiltIn::LocalInvocationId),
        argument("thread", context.u32, BuiltIn::LocalInvocationIndex),
    ];
    let mut builder = Builder { context, function: Function { arguments, ..function::header(old) } };
    let [dispatched, thread_id, thread] = [0, 1, 2].map(|i| builder.add(Expression::FunctionArgument(i)));

    let slot = builder.find_slot(dispatched);
    let mut ids = Ids { slot, thread_id, thread, group: None };
    let arguments =
        old.arguments.iter().map(|argument| ids.value(&mut builder, argument.ty, &argument.binding));
    let arguments = arguments.collect::<Result<Vec<_>>>()?;
    if context.kernel.needs_zeroed_scratch() {
        builder.zero_scratch(thread);
    }
    function::rebuild(builder, old, context.kernel.info().get_entry_point(0), &arguments)
}

/// The values from which the kernel's built-in arguments are made.
struct Ids {
    slot: Value,
    thread_id: Value,
    thread: Value,
    /// The group's place in the kernel's grid, once something has needed it.
    group: Option<Value>,
}

impl Ids {
    fn value(
        &mut self,
        builder: &mut Builder<'_>,
        ty: Handle<Type>,
        binding: &Option<Binding>,
    ) -> Result<Value> {
        let context = builder.context;
        let mut group = || *self.group.get_or_insert_with(|| builder.find_group(self.slot));
        Ok(match (binding.as_ref().and_then(Binding::to_built_in), &context.module.types[ty].inner) {
            (Some(BuiltIn::LocalInvocationId), _) => self.thread_id,
            (Some(BuiltIn::LocalInvocationIndex), _) => self.thread,
            (Some(BuiltIn::NumWorkGroups), _) => builder.parameter(context.layout.grid),
            (Some(BuiltIn::WorkGroupId), _) => group(),
            (Some(BuiltIn::GlobalInvocationId), _) => {
                let group = group();
                let threads = context.kernel.threads().map(|side| builder.literal(side));
                let threads = builder.compose(context.vec3u, threads);
                let corner = builder.binary(group, Multiply, threads);
                builder.binary(corner, Add, self.thread_id)
            }
            (None, TypeInner::Struct { members, .. }) => {
                let members = members.iter().map(|member| self.value(builder, member.ty, &member.binding));
                let members = members.collect::<Result<Vec<_>>>()?;
                builder.compose(ty, members)
            }
            _ => return Err(refuse(context.kernel, "its entry point takes an unknown built-in value")),
        })
    }
}

/// One step from a pointer to a part of what it points at.
#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    /// Into any element of an array of this length.
    Element(u32),
}

impl Builder<'_> {
    /// The group's index in its wave. The spare groups of the dispatch's last row return here.
    fn find_slot(&mut self, dispatched: Value) -> Value {
        let layout = self.context.layout;
        let (column, row) = (self.member(dispatched, 0), self.member(dispatched, 1));
        let width = self.parameter(layout.width);
        let above = self.binary(row, Multiply, width);
        let slot = self.binary(above, Add, column);
        let groups = self.parameter(layout.groups);
        let spare = self.binary(slot, GreaterEqual, groups);
        self.when(spare, |builder| builder.push(Statement::Return { value: None }));
        if let Some(spill) = &self.context.spill {
            let variable = self.global(spill.slot);
            self.store(variable, slot);
        }
        self.name(slot, "in_wave")
    }

    /// The group's place in the kernel's grid. A grid of one row takes no division.
    fn find_group(&mut self, slot: Value) -> Value {
        let Context { layout, vec3u, .. } = *self.context;
        let first = self.parameter(layout.first);
        let linear = self.binary(first, Add, slot);
        self.name(linear, "in_grid");
        let (group, zero) = (self.local("group", vec3u), self.literal(0));
        let in_first_row = self.compose(vec3u, [linear, zero, zero]);
        self.store(group, in_first_row);

        let grid = self.parameter(layout.grid);
        let [width, height, depth] = [0, 1, 2].map(|axis| self.member(grid, axis));
        let rows = self.binary(height, Multiply, depth);
        let has_rows = self.with_literal(rows, Greater, 1);
        self.when(has_rows, |builder| {
            let (x, row) = (builder.binary(linear, Modulo, width), builder.binary(linear, Divide, width));
            let (y, z) = (builder.binary(row, Modulo, height), builder.binary(row, Divide, height));
            let place = builder.compose(vec3u, [x, y, z]);
            builder.store(group, place);
        });
        self.load(group)
    }

    fn zero_scratch(&mut self, thread: Value) {
        let kernel = self.context.kernel;
        for &variable in kernel.scratch_variables() {
            let (pointer, ty) = self.kept(variable);
            self.zero(pointer, &mut Vec::new(), ty, thread);
        }
        self.barrier();
    }

    /// Zeroes the parts of type `ty` that `path` leads to from `root`.
    fn zero(&mut self, root: Value, path: &mut Vec<Step>, ty: Handle<Type>, thread: Value) {
        let types = &self.context.module.types;
        let mut descend = |builder: &mut Self, step, ty| {
            path.push(step);
            builder.zero(root, path, ty, thread);
            path.pop();
        };
        let zero = match types[ty].inner {
            TypeInner::Array { base, size: ArraySize::Constant(len), .. } => {
                return descend(self, Step::Element(len.get()), base);
            }
            ref inner @ TypeInner::Struct { ref members, span }
                if span > WHOLE_STRUCT_BYTES || !inner.is_constructible(types) =>
            {
                return members
                    .iter()
                    .zip(0..)
                    .for_each(|(member, i)| descend(self, Step::Member(i), member.ty));
            }
            TypeInner::Atomic(scalar) => {
                Expression::Literal(Literal::zero(scalar).unwrap_or(Literal::U32(0)))
            }
            _ => Expression::ZeroValue(ty),
        };
        let zero = self.add(zero);
        self.fill(root, path, zero, thread);
    }

    /// Stores `value` wherever `path` leads. Neighbouring threads take neighbouring elements.
    fn fill(&mut self, root: Value, path: &[Step], value: Value, thread: Value) {
        let len = |step: &Step| if let Step::Element(len) = *step { len } else { 1 };
        let places: u32 = path.iter().map(len).product();
        let store = |builder: &mut Self, place: Value| {
            let (mut pointer, mut inner) = (root, places);
            for &step in path {
                pointer = match step {
                    Step::Member(index) => builder.member(pointer, index),
                    Step::Element(len) => {
                        let is_outermost = inner == places;
                        inner /= len;
                        let index =
                            if inner > 1 { builder.with_literal(place, Divide, inner) } else { place };
                        let index =
                            if is_outermost { index } else { builder.with_literal(index, Modulo, len) };
                        builder.element(pointer, index)
                    }
                };
            }
            builder.store(pointer, value);
        };
        let threads = self.context.kernel.threads().iter().product();
        if places > threads {
            self.count(thread, places, threads, store);
        } else {
            let has_place = self.with_literal(thread, Less, places);
            self.when(has_place, |builder| store(builder, thread));
        }
    }
}
