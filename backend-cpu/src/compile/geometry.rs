//! The built-in functions of whole vectors and matrices.

use naga::BinaryOperator::{Add, Divide, Less, Multiply, Subtract};
use naga::{MathFunction as F, UnaryOperator};

use super::Compiler;
use super::value::{Number, Value};
use crate::program::preset;

fn transpose(columns: &[Vec<Number>]) -> Vec<Vec<Number>> {
    let rows = columns.first().map_or(0, Vec::len);
    (0..rows).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

impl Compiler<'_> {
    pub(super) fn geometry(&mut self, function: F, operands: &[&[Number]]) -> Option<Vec<Number>> {
        match (function, operands) {
            (F::Dot, &[a, b]) => Some(vec![self.dot(a, b)?]),
            (F::Length, &[a]) => Some(vec![self.length(a)?]),
            (F::Distance, &[a, b]) => {
                let difference = self.pairwise(Subtract, a, b)?;
                Some(vec![self.length(&difference)?])
            }
            (F::Normalize, &[a]) => self.length(a).and_then(|length| self.pairwise(Divide, a, &[length])),
            (F::Cross, &[&[ax, ay, az], &[bx, by, bz]]) => {
                let forward = self.pairwise(Multiply, &[ay, az, ax], &[bz, bx, by])?;
                let backward = self.pairwise(Multiply, &[az, ax, ay], &[by, bz, bx])?;
                self.pairwise(Subtract, &forward, &backward)
            }
            (F::FaceForward, &[normal, incident, reference]) => {
                let cosine = self.dot(incident, reference)?;
                let faces = self.is_negative(cosine)?;
                self.zip([normal], |compiler, [x]| {
                    let flipped = compiler.unary(UnaryOperator::Negate, x)?;
                    compiler.select([faces, x, flipped])
                })
            }
            (F::Reflect, &[incident, normal]) => {
                let cosine = self.dot(normal, incident)?;
                let twice = self.binary(Add, cosine, cosine)?;
                self.subtract_scaled(incident, twice, normal)
            }
            (F::Refract, &[incident, normal, &[ratio]]) => self.refract(incident, normal, ratio),
            _ => None,
        }
    }

    pub(super) fn of_matrix(&mut self, function: F, columns: &[Vec<Number>]) -> Option<Value> {
        match function {
            F::Transpose => self.compose_columns(transpose(columns)),
            _ => self.determinant(columns).map(Value::from),
        }
    }

    /// The columns of a product of matrices. A vector is a row on the left and a column on the right.
    pub(super) fn product(
        &mut self,
        left: &[Vec<Number>],
        right: &[Vec<Number>],
    ) -> Option<Vec<Vec<Number>>> {
        if let [row] = left {
            return Some(vec![right.iter().map(|column| self.dot(row, column)).collect::<Option<_>>()?]);
        }
        let rows = transpose(left);
        right.iter().map(|column| rows.iter().map(|row| self.dot(row, column)).collect()).collect()
    }

    fn dot(&mut self, a: &[Number], b: &[Number]) -> Option<Number> {
        self.pairwise(Multiply, a, b).and_then(|products| self.fold(Add, &products))
    }

    fn length(&mut self, a: &[Number]) -> Option<Number> {
        match *a {
            [x] => self.real([x], |[x]| x.abs()),
            _ => self.dot(a, a).and_then(|square| self.real([square], |[x]| x.sqrt())),
        }
    }

    fn zero_like(&mut self, x: Number) -> Option<Number> {
        self.convert(Number { register: preset::ZERO, scalar: naga::Scalar::U32 }, x.scalar)
    }

    fn is_negative(&mut self, x: Number) -> Option<Number> {
        self.zero_like(x).and_then(|zero| self.binary(Less, x, zero))
    }

    /// `a - scale * b`
    fn subtract_scaled(&mut self, a: &[Number], scale: Number, b: &[Number]) -> Option<Vec<Number>> {
        self.pairwise(Multiply, &[scale], b).and_then(|scaled| self.pairwise(Subtract, a, &scaled))
    }

    fn refract(&mut self, incident: &[Number], normal: &[Number], ratio: Number) -> Option<Vec<Number>> {
        let cosine = self.dot(normal, incident)?;
        let k =
            self.real([ratio, cosine], |[ratio, cosine]| 1.0 - ratio * ratio * (1.0 - cosine * cosine))?;
        let scale = self.real([ratio, cosine, k], |[ratio, cosine, k]| ratio * cosine + k.sqrt())?;
        let bent = self.pairwise(Multiply, &[ratio], incident)?;
        let bent = self.subtract_scaled(&bent, scale, normal)?;
        let (reflects, zero) = (self.is_negative(k)?, self.zero_like(k)?);
        self.zip([&[reflects], &[zero], &bent], Self::select)
    }

    /// Expands along the first row.
    fn determinant(&mut self, columns: &[Vec<Number>]) -> Option<Number> {
        if let [column] = columns {
            return column.first().copied();
        }
        let mut sum = None;
        for (i, column) in columns.iter().enumerate() {
            let others = columns.iter().enumerate().filter(|&(j, _)| j != i);
            let minor: Vec<_> = others.map(|(_, other)| other[1..].to_vec()).collect();
            let term = self.determinant(&minor).and_then(|minor| self.binary(Multiply, column[0], minor))?;
            sum = sum.map_or(Some(term), |sum| self.binary([Add, Subtract][i % 2], sum, term));
        }
        sum
    }
}
