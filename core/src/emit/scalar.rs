//! The operations on scalars that are one C expression. The rest are in `helpers.h`.

use naga::{Scalar, ScalarKind};

use super::Writer;
use super::code::Code;
use super::constant::{literal, number};
use super::dialect::MATH;
use super::types::Shape;

/// The types of an operation's operands and of its result, when its first operand is a `scalar`.
pub(super) fn signature(op: &str, scalar: Scalar) -> (Vec<Scalar>, Scalar) {
    let operands = match op {
        "eq" | "ne" | "lt" | "le" | "gt" | "ge" => return (vec![scalar; 2], Scalar::BOOL),
        "exponent" => return (vec![scalar], Scalar::I32),
        "add" | "sub" | "mul" | "div" | "rem" | "and" | "or" | "xor" | "min" | "max" | "step" | "pow"
        | "atan2" => {
            vec![scalar; 2]
        }
        "clamp" | "fma" | "mix" | "smoothstep" => vec![scalar; 3],
        "shl" | "shr" => vec![scalar, Scalar::U32],
        "ldexp" => vec![scalar, Scalar::I32],
        "select" => vec![scalar, scalar, Scalar::BOOL],
        "extract_bits" => vec![scalar, Scalar::U32, Scalar::U32],
        "insert_bits" => vec![scalar, scalar, Scalar::U32, Scalar::U32],
        _ => vec![scalar],
    };
    (operands, target(op, "to_").or(target(op, "as_")).unwrap_or(scalar))
}

/// The type that a conversion (`to_f32`) or a bit cast (`as_f32`) gives.
fn target(op: &str, prefix: &str) -> Option<Scalar> {
    op.strip_prefix(prefix).and_then(Shape::named).map(|shape| shape.scalar)
}

/// The C operator that means what `op` means in WGSL, for this type and this right operand.
fn operator(op: &str, kind: ScalarKind, right: &Code) -> Option<&'static str> {
    let divides_safely = right.integer().is_some_and(|divisor| divisor != 0 && divisor != -1);
    Some(match (op, kind) {
        ("add" | "sub" | "mul", ScalarKind::Sint) => return None,
        ("add", _) => "+",
        ("sub", _) => "-",
        ("mul", _) => "*",
        ("div", _) if kind == ScalarKind::Float || divides_safely => "/",
        ("rem", _) if divides_safely => "%",
        ("and", ScalarKind::Bool) => "&&",
        ("or", ScalarKind::Bool) => "||",
        ("xor", ScalarKind::Bool) | ("ne", _) => "!=",
        ("and", _) => "&",
        ("or", _) => "|",
        ("xor", _) => "^",
        ("eq", _) => "==",
        ("lt", _) => "<",
        ("le", _) => "<=",
        ("gt", _) => ">",
        ("ge", _) => ">=",
        _ => return None,
    })
}

fn shift_count(count: &Code) -> Code {
    if matches!(count.integer(), Some(0..32)) { count.clone() } else { count.binary("&", &Code::uint(31)) }
}

impl Writer<'_> {
    /// `op` as an expression that mentions each operand once, if there is one.
    pub(super) fn inline(&mut self, scalar: Scalar, op: &str, operands: &[Code]) -> Option<Code> {
        use ScalarKind::{Float, Sint, Uint};
        if let [a, b] = operands
            && let Some(operator) = operator(op, scalar.kind, b)
        {
            return Some(a.binary(operator, b));
        }
        let (dialect, double) = (self.dialect, scalar == Scalar::F64);
        let math = |function: &str| Code::call(&dialect.math(function, double), operands);
        let real =
            |x: f64| literal(if double { naga::Literal::F64(x) } else { naga::Literal::F32(x as f32) });
        let (zero, one) = (number(0, scalar), number(1, scalar));
        Some(match (op, scalar.kind, operands) {
            ("shl", Uint, [a, count]) => a.binary("<<", &shift_count(count)),
            ("shr", _, [a, count]) => a.binary(">>", &shift_count(count)),
            ("neg", Float | Uint, [a]) => a.prefix("-"),
            ("not", _, [a]) => a.not(),
            ("complement", _, [a]) => a.prefix("~"),
            ("select", _, [reject, accept, condition]) => condition.choose(accept, reject),
            ("abs", Uint, [a]) => a.clone(),
            ("abs" | "min" | "max", Float, _) => math(&format!("f{op}")),
            ("min" | "max", Sint | Uint, _) => Code::call(op, operands),
            ("rem", Float, _) => math("fmod"),
            ("clamp", _, [a, low, high]) => {
                let raised = self.inline(scalar, "max", &[a.clone(), low.clone()])?;
                self.inline(scalar, "min", &[raised, high.clone()])?
            }
            ("saturate", _, [a]) => self.inline(scalar, "clamp", &[a.clone(), zero, one])?,
            ("step", _, [edge, a]) => edge.binary("<=", a).choose(&one, &zero),
            ("radians", _, [a]) => a.binary("*", &real(1f64.to_radians())),
            ("degrees", _, [a]) => a.binary("*", &real(1f64.to_degrees())),
            ("count_ones" | "leading_zeros", _, [a]) => {
                let (cuda, opencl) =
                    if op == "count_ones" { ("__popc", "popcount") } else { ("__clz", "clz") };
                Code::call(dialect.pick(cuda, opencl), std::slice::from_ref(a))
                    .cast(&self.shape_name(scalar.into()))
            }
            ("reverse_bits", Uint, _) if dialect.pick(true, false) => Code::call("__brev", operands),
            _ if MATH.contains(&op) => math(op),
            (_, _, [a]) => match (target(op, "to_"), target(op, "as_")) {
                (Some(to), _) => self.convert(a, scalar, to)?,
                (_, to) => self.reinterpret(a, scalar, to?),
            },
            _ => return None,
        })
    }

    fn convert(&mut self, value: &Code, from: Scalar, to: Scalar) -> Option<Code> {
        match (from.kind, to.kind) {
            _ if from == to => Some(value.clone()),
            (_, ScalarKind::Bool) => Some(value.binary("!=", &number(0, from))),
            (ScalarKind::Float, ScalarKind::Sint | ScalarKind::Uint) => None,
            _ => Some(value.cast(&self.shape_name(to.into()))),
        }
    }

    /// The same bits as another scalar of the same size.
    fn reinterpret(&mut self, value: &Code, from: Scalar, to: Scalar) -> Code {
        let call = |cuda, opencl, value: Code| Code::call(self.dialect.pick(cuda, opencl), &[value]);
        match (from, to) {
            _ if from == to => value.clone(),
            (Scalar::F32, Scalar::U32) => call("__float_as_uint", "as_uint", value.clone()),
            (Scalar::F32, _) => call("__float_as_uint", "as_uint", value.clone()).cast("int"),
            (Scalar::U32, Scalar::F32) => call("__uint_as_float", "as_float", value.clone()),
            (_, Scalar::F32) => call("__uint_as_float", "as_float", value.cast("uint")),
            _ => value.cast(&self.shape_name(to.into())),
        }
    }
}
