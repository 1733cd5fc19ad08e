//! Gives the built-ins a bitcast between `f64` and two words, which naga's IR has and its parser lacks.

use naga::{Arena, Block, Expression, Module, Span, Statement};

/// Replaces the body of each function whose name starts with `bitcast_` with a bitcast of its argument.
pub(super) fn supply(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        let is_intrinsic = function.name.as_deref().is_some_and(|name| name.starts_with("bitcast_"));
        let Some(result) = function.result.as_ref().filter(|_| is_intrinsic) else { continue };
        let mut expressions = Arena::new();
        let expr = expressions.append(Expression::FunctionArgument(0), Span::UNDEFINED);
        let value = expressions.append(Expression::Bitcast { expr, ty: result.ty }, Span::UNDEFINED);
        function.body = Block::from_vec(vec![
            Statement::Emit(expressions.range_from(1)),
            Statement::Return { value: Some(value) },
        ]);
        function.expressions = expressions;
        function.named_expressions.clear();
    }
}
