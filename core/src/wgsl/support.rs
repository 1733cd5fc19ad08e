//! Refuses, once for all backends, the parts of WGSL that onchip does not run.

use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Function, Literal, Module, Scalar, Span, Statement, TypeInner,
};

use super::SourceFile;
use crate::Result;

/// How deep types and expressions may nest. Backends recurse over both.
const MAX_TYPE_DEPTH: u32 = 32;
/// How many scalar and array members one type may have when its structs are expanded.
const MAX_TYPE_NODES: u64 = 1 << 16;

/// Checks a module that holds only what its one entry point uses.
pub(super) fn check(module: &Module, file: &SourceFile) -> Result<()> {
    match first_unsupported(module).or_else(|| lost_alignment(module, file)) {
        Some((span, what)) => Err(file.error(span, format!("onchip does not support {what}"))),
        None => Ok(()),
    }
}

fn first_unsupported(module: &Module) -> Option<(Span, &'static str)> {
    // The depth and expanded size of each type. A type comes after the types that it is made of.
    let mut sizes: Vec<(u32, u64)> = Vec::new();
    let mut faults: Vec<Option<&'static str>> = Vec::new();
    for (_, ty) in module.types.iter() {
        let parts: Vec<usize> = match &ty.inner {
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => vec![base.index()],
            TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty.index()).collect(),
            _ => Vec::new(),
        };
        let depth = parts.iter().map(|&part| sizes[part].0 + 1).max().unwrap_or(0);
        let nodes = parts.iter().fold(1u64, |nodes, &part| nodes.saturating_add(sizes[part].1));
        let too_complex = (depth > MAX_TYPE_DEPTH || nodes > MAX_TYPE_NODES)
            .then_some("types nested more than 32 deep or with more than 65,536 members");
        sizes.push((depth, nodes));
        faults.push(
            unsupported_type(&ty.inner).or(too_complex).or(parts.iter().find_map(|&part| faults[part])),
        );
    }

    let in_globals = module.global_variables.iter().find_map(|(handle, global)| {
        let decorated = (!global.memory_decorations.is_empty()).then_some("`@coherent` and `@volatile`");
        let what = faults[global.ty.index()].or(unsupported_space(global.space)).or(decorated)?;
        Some((module.global_variables.get_span(handle), what))
    });
    let functions = module.functions.iter().map(|(_, function)| function);
    let mut functions = functions.chain(module.entry_points.iter().map(|entry| &entry.function));
    in_globals.or_else(|| functions.find_map(|function| in_function(function, &faults))).or_else(|| {
        module
            .types
            .iter()
            .find_map(|(handle, _)| Some((module.types.get_span(handle), faults[handle.index()]?)))
    })
}

/// naga forgets a member's `@align` when it lays out a struct around the member's own. Where that moves
/// anything, the kernel would silently disagree with a host that follows the specification.
fn lost_alignment(module: &Module, file: &SourceFile) -> Option<(Span, &'static str)> {
    let mut asked: Vec<u32> = Vec::new();
    module.types.iter().find_map(|(handle, ty)| {
        let at = module.types.get_span(handle);
        let (align, sound) = match &ty.inner {
            TypeInner::Array { base, .. } => (asked[base.index()], true),
            TypeInner::Struct { members, span } => {
                let text = at.to_range().and_then(|range| file.text().get(range)).unwrap_or_default();
                let literal =
                    |rest: &str| rest.split(')').next()?.trim().trim_end_matches(['u', 'i']).parse().ok();
                let inherited = members.iter().map(|member| asked[member.ty.index()]).max().unwrap_or(1);
                let placed =
                    members.iter().all(|member| member.offset.is_multiple_of(asked[member.ty.index()]));
                (
                    text.split("@align(").skip(1).filter_map(literal).fold(inherited, u32::max),
                    placed && span.is_multiple_of(inherited),
                )
            }
            _ => (1, true),
        };
        asked.push(align);
        (!sound).then_some((
            at,
            "inheriting `@align` from a nested struct; repeat it on the member that holds that struct",
        ))
    })
}

fn unsupported_scalar(scalar: Scalar) -> Option<&'static str> {
    match scalar {
        Scalar::F16 => Some("f16"),
        Scalar::I64 | Scalar::U64 => Some("64-bit integers"),
        Scalar::I16 | Scalar::U16 => Some("16-bit integers"),
        _ => None,
    }
}

fn unsupported_type(ty: &TypeInner) -> Option<&'static str> {
    match *ty {
        TypeInner::Atomic(Scalar::F32) => Some("atomic<f32>"),
        TypeInner::Scalar(scalar)
        | TypeInner::Atomic(scalar)
        | TypeInner::Vector { scalar, .. }
        | TypeInner::Matrix { scalar, .. }
        | TypeInner::ValuePointer { scalar, .. } => unsupported_scalar(scalar),
        TypeInner::Pointer { .. } | TypeInner::Array { .. } | TypeInner::Struct { .. } => None,
        TypeInner::Image { .. } | TypeInner::Sampler { .. } => Some("textures and samplers"),
        TypeInner::BindingArray { .. } => Some("binding arrays"),
        TypeInner::CooperativeMatrix { .. } => Some("cooperative matrices"),
        _ => Some("ray tracing"),
    }
}

fn unsupported_space(space: AddressSpace) -> Option<&'static str> {
    use AddressSpace::{Private, Storage, Uniform, WorkGroup};
    (!matches!(space, Private | WorkGroup | Uniform | Storage { .. }))
        .then_some("address spaces other than private, workgroup, uniform and storage")
}

fn in_function(function: &Function, faults: &[Option<&'static str>]) -> Option<(Span, &'static str)> {
    let in_expressions = function.expressions.iter().find_map(|(handle, expression)| {
        let what = match *expression {
            Expression::FunctionArgument(i) => {
                let argument = &function.arguments[i as usize];
                match argument.binding {
                    Some(Binding::BuiltIn(
                        BuiltIn::NumSubgroups
                        | BuiltIn::SubgroupId
                        | BuiltIn::SubgroupSize
                        | BuiltIn::SubgroupInvocationId,
                    )) => Some("subgroups"),
                    _ => faults[argument.ty.index()],
                }
            }
            Expression::LocalVariable(local) => faults[function.local_variables[local].ty.index()],
            Expression::Compose { ty, .. } | Expression::Bitcast { ty, .. } | Expression::ZeroValue(ty) => {
                faults[ty.index()]
            }
            Expression::Literal(
                literal @ (Literal::F16(_)
                | Literal::I64(_)
                | Literal::U64(_)
                | Literal::I16(_)
                | Literal::U16(_)),
            ) => unsupported_scalar(literal.scalar()),
            Expression::As { target, .. } => unsupported_scalar(target),
            _ => None,
        }?;
        Some((function.expressions.get_span(handle), what))
    });
    let mut in_statements = None;
    for_each_statement(&function.body, &mut |statement, span| {
        let subgroups = match statement {
            Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. } => true,
            Statement::ControlBarrier(barrier) => barrier.contains(naga::Barrier::SUB_GROUP),
            _ => false,
        };
        if subgroups {
            in_statements.get_or_insert((span, "subgroups"));
        }
    });
    in_expressions.or(in_statements)
}

/// Calls `visit` with each statement of `block`, however deep, and its span.
fn for_each_statement(block: &naga::Block, visit: &mut dyn FnMut(&Statement, Span)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span);
        match statement {
            Statement::Block(inner) => for_each_statement(inner, visit),
            Statement::If { accept, reject, .. } => {
                for_each_statement(accept, visit);
                for_each_statement(reject, visit);
            }
            Statement::Switch { cases, .. } => {
                cases.iter().for_each(|case| for_each_statement(&case.body, visit))
            }
            Statement::Loop { body, continuing, .. } => {
                for_each_statement(body, visit);
                for_each_statement(continuing, visit);
            }
            _ => {}
        }
    }
}
