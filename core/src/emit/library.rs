//! Operations on scalars and vectors, and the helpers that carry them out.
//!
//! An operation is a name such as `add`. On the type `vec3f` its helper is `vec3f_add`, which is copied
//! from `helpers.h` if it is there, and otherwise applies the scalar operation to each component.

use std::sync::LazyLock;

use naga::{Scalar, Span};
use rustc_hash::FxHashMap;

use super::Writer;
use super::code::{Code, list};
use super::dialect::{INLINE, MATH};
use super::scalar::signature;
use super::types::Shape;

/// The comment and the definition of each helper in `helpers.h`, by name.
static TEMPLATES: LazyLock<FxHashMap<&str, (&str, &str)>> = LazyLock::new(|| {
    let (text, mut templates) = (include_str!("helpers.h"), FxHashMap::default());
    let blank_line = if text.contains('\r') { "\r\n\r\n" } else { "\n\n" };
    for paragraph in text.split(blank_line).skip(1) {
        let comment = paragraph.split_inclusive('\n').take_while(|line| line.starts_with("//"));
        let (comment, definition) = paragraph.split_at(comment.map(str::len).sum());
        templates
            .extend(definition.split([' ', '(']).nth(1).map(|name| (name, (comment, definition.trim_end()))));
    }
    templates
});

impl Writer<'_> {
    /// Applies `op` to operands, the first of which has this shape.
    pub(super) fn apply(&mut self, shape: Shape, op: &str, operands: &[Code]) -> Code {
        let inline = if shape.rows == 1 { self.inline(shape.scalar, op, operands) } else { None };
        inline.unwrap_or_else(|| Code::call(&self.helper(shape, op), operands))
    }

    /// A vector whose components all equal `value`.
    pub(super) fn splat(&mut self, shape: Shape, value: Code) -> Code {
        self.apply(shape, "splat", &[value])
    }

    /// Writes a helper that returns one expression, unless that has been done, and gives its name.
    pub(super) fn define(
        &mut self,
        name: String,
        parameters: &[Shape],
        result: Shape,
        body: impl FnOnce(&mut Self, &[Code]) -> Code,
    ) -> String {
        if self.defined.insert(name.clone()) {
            let operands: Vec<_> =
                ["a", "b", "c", "d"][..parameters.len()].iter().copied().map(Code::atom).collect();
            let body = body(self, &operands);
            let result = self.shape_name(result);
            let declare = |(&shape, name)| format!("{} {name}", self.shape_name(shape));
            let parameters = list(parameters.iter().zip(&operands).map(declare));
            self.helpers += &format!("{INLINE} {result} {name}({parameters}) {{\n    return {body};\n}}\n\n");
        }
        name
    }

    fn helper(&mut self, shape: Shape, op: &str) -> String {
        let name = format!("{shape}_{op}");
        if self.defined.contains(&name) {
            return name;
        }
        let generic = format!("{}_{op}", if shape.rows == 1 { "real" } else { "vec" });
        let Some((comment, definition)) = TEMPLATES.get(&*name).or_else(|| TEMPLATES.get(&*generic)) else {
            return self.generate(name, shape, op);
        };
        self.defined.insert(name.clone());
        let definition = self.instantiate(definition, shape);
        self.helpers += &format!("{comment}{INLINE} {definition}\n\n");
        name
    }

    /// Spells a definition from `helpers.h` for this shape and dialect, and writes all that it uses.
    fn instantiate(&mut self, definition: &str, shape: Shape) -> String {
        let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mut text = String::new();
        for piece in definition.split_inclusive(|c| !in_word(c)) {
            let word = piece.trim_end_matches(|c| !in_word(c));
            let (subject, op) = word.split_once('_').unwrap_or((word, ""));
            let subject = match subject {
                "real" => Some(shape.scalar.into()),
                "vec" => Some(shape),
                name if name.len() >= 3 => Shape::named(name),
                _ => None,
            };
            text += &match (subject, word) {
                (Some(subject), _) if op.is_empty() => self.shape_name(subject),
                (Some(subject), _) => self.helper(subject, op),
                (_, "wide") => self.dialect.pick("unsigned long long", "ulong").into(),
                (_, "double_as_wide") => self.dialect.pick("__double_as_longlong", "as_ulong").into(),
                (_, "wide_as_double") => self.dialect.pick("__longlong_as_double", "as_double").into(),
                _ if MATH.contains(&word) => self.dialect.math(word, shape.scalar == Scalar::F64),
                _ => word.into(),
            };
            text += &piece[word.len()..];
        }
        text
    }

    /// Writes a helper that works component by component.
    fn generate(&mut self, name: String, shape: Shape, op: &str) -> String {
        let (scalar, rows) = (Shape::from(shape.scalar), shape.rows);
        let components = |operands: &[Code], i| operands.iter().map(|v| v.component(i)).collect::<Vec<_>>();
        match op {
            "splat" => self.define(name, &[scalar], shape, |w, a| w.build(shape, vec![a[0].clone(); rows])),
            "all" | "any" => self.define(name, &[shape], scalar, |_, a| {
                Code::fold(if op == "all" { "&&" } else { "||" }, (0..rows).map(|i| a[0].component(i)))
            }),
            "dot" => self.define(name, &[shape; 2], scalar, |w, operands| {
                let first = w.apply(scalar, "mul", &components(operands, 0));
                (1..rows).fold(first, |sum, i| {
                    let product = w.apply(scalar, "mul", &components(operands, i));
                    w.apply(scalar, "add", &[sum, product])
                })
            }),
            _ => {
                let (parameters, result) = signature(op, shape.scalar);
                let parameters: Vec<_> = parameters.into_iter().map(|of| shape.with_scalar(of)).collect();
                let result = shape.with_scalar(result);
                self.define(name, &parameters, result, |w, operands| {
                    if rows == 1 {
                        return w
                            .inline(shape.scalar, op, operands)
                            .unwrap_or_else(|| w.refuse(Span::UNDEFINED, op));
                    }
                    let parts = (0..rows).map(|i| w.apply(scalar, op, &components(operands, i))).collect();
                    w.build(result, parts)
                })
            }
        }
    }
}
