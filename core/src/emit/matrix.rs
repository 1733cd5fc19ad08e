//! Operations on matrices.

use super::Writer;
use super::code::Code;
use super::place::element;
use super::types::Shape;

fn column(matrix: &Code, shape: Shape, i: usize) -> Code {
    element(&matrix.member("at"), &Code::atom(i.to_string()), shape.column().is_padded())
}

/// The determinant of the last rows of these columns, expanded along the first of those rows.
fn minor(matrix: &Code, shape: Shape, columns: &[usize]) -> Code {
    let row = shape.rows - columns.len();
    let term = |&taken: &usize| {
        let entry = column(matrix, shape, taken).component(row);
        let others: Vec<_> = columns.iter().copied().filter(|&other| other != taken).collect();
        if others.is_empty() { entry } else { entry.binary("*", &minor(matrix, shape, &others)) }
    };
    let terms = columns[1..].iter().map(term).zip(["-", "+", "-"]);
    terms.fold(term(&columns[0]), |sum, (term, sign)| sum.binary(sign, &term))
}

impl Writer<'_> {
    /// Applies `op` column by column, to operands that all have this shape.
    pub(super) fn each_column(&mut self, shape: Shape, op: &str, operands: &[Code], result: Shape) -> Code {
        let name =
            self.define(format!("{shape}_{op}"), &vec![shape; operands.len()], result, |w, operands| {
                let columns = |i| operands.iter().map(|matrix| column(matrix, shape, i)).collect::<Vec<_>>();
                let parts = (0..shape.columns).map(|i| w.apply(shape.column(), op, &columns(i))).collect();
                w.build(result, parts)
            });
        Code::call(&name, operands)
    }

    /// The product of two operands, at least one of which is a matrix.
    pub(super) fn product(&mut self, [left, right]: [Shape; 2], [a, b]: [Code; 2]) -> Code {
        if left.rows == 1 {
            return self.product([right, left], [b, a]);
        }
        let result = match (left.columns, right.rows) {
            (_, 1) => left,
            (1, _) => Shape::vector(right.columns, left.scalar),
            _ => Shape { columns: right.columns, ..left },
        };
        let name = self.define(format!("{left}_mul_{right}"), &[left, right], result, |w, operands| {
            let (a, b) = (&operands[0], &operands[1]);
            let part = |i| match (left.columns, right.columns, right.rows) {
                (_, _, 1) => {
                    let factor = w.splat(left.column(), b.clone());
                    w.apply(left.column(), "mul", &[column(a, left, i), factor])
                }
                (1, ..) => w.apply(left, "dot", &[a.clone(), column(b, right, i)]),
                (columns, 1, _) => Code::fold(
                    "+",
                    (0..columns).map(|j| column(a, left, j).component(i).binary("*", &b.component(j))),
                ),
                _ => w.product([left, right.column()], [a.clone(), column(b, right, i)]),
            };
            let parts =
                (0..if result.columns == 1 { result.rows } else { result.columns }).map(part).collect();
            w.build(result, parts)
        });
        Code::call(&name, &[a, b])
    }

    pub(super) fn transpose(&mut self, shape: Shape, operands: &[Code]) -> Code {
        let result = Shape { rows: shape.columns, columns: shape.rows, ..shape };
        let name = self.define(format!("{shape}_transpose"), &[shape], result, |w, a| {
            let row = |i| (0..shape.columns).map(|j| column(&a[0], shape, j).component(i)).collect();
            let rows = (0..shape.rows).map(|i| w.build(result.column(), row(i))).collect();
            w.build(result, rows)
        });
        Code::call(&name, operands)
    }

    pub(super) fn determinant(&mut self, shape: Shape, operands: &[Code]) -> Code {
        let name = self.define(format!("{shape}_determinant"), &[shape], shape.scalar.into(), |_, a| {
            minor(&a[0], shape, &[0, 1, 2, 3][..shape.columns])
        });
        Code::call(&name, operands)
    }
}
