//! Many expressions in one shader, each evaluated on operands that are known only at run time.

use std::fmt::Write;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use onchip::{Kernel, Number};

use super::apply;
use super::interval::Interval;
use crate::rig::{Outcome, Rig};

const THREADS: usize = 32;

type Expect<T> = Box<dyn Fn(&[T], &[T], &[T]) -> Vec<Interval>>;

/// An expression of `a`, `b` and `c`, which have `width` components.
struct Row<T> {
    wgsl: String,
    width: usize,
    expect: Expect<T>,
}

/// Expressions whose operands are made of `T`, and whose results are converted to `O`.
///
/// In an expression, `$u32` and the like stand for the scalar or vector type of the operands' width.
pub struct Table<T, O> {
    rows: Vec<Row<T>>,
    output: PhantomData<O>,
}

fn type_of(scalar: &str, width: usize) -> String {
    if width == 1 { scalar.into() } else { format!("vec{width}<{scalar}>") }
}

impl<T: Number, O: Number> Table<T, O> {
    pub fn new() -> Self {
        Self { rows: Vec::new(), output: PhantomData }
    }

    /// Adds a component-wise expression, on scalars and on vectors of each width.
    pub fn each<R: Into<Interval>>(&mut self, wgsl: &str, expect: impl Fn(T, T, T) -> R + Copy + 'static) {
        self.whole(1..=4, wgsl, move |a, b, c| (0..a.len()).map(|i| expect(a[i], b[i], c[i])).collect());
    }

    /// Adds an expression of whole operands. Its result has as many components as `expect` gives.
    pub fn whole<R: Into<Interval>>(
        &mut self,
        widths: RangeInclusive<usize>,
        wgsl: &str,
        expect: impl Fn(&[T], &[T], &[T]) -> Vec<R> + Copy + 'static,
    ) {
        for width in widths {
            let typed = |wgsl: String, scalar| wgsl.replace(&format!("${scalar}"), &type_of(scalar, width));
            let wgsl = ["u32", "i32", "f32", "f64", "bool"].into_iter().fold(wgsl.into(), typed);
            let expect: Expect<T> =
                Box::new(move |a, b, c| expect(a, b, c).into_iter().map(Into::into).collect());
            self.rows.push(Row { wgsl, width, expect });
        }
    }

    /// Evaluates every row on each triple of `operands`, and reports all rows that are wrong.
    pub fn check(&self, rig: &Rig, operands: &[[T; 3]]) -> Outcome {
        // Thread `i` has triples `i..i + 4` as its components, so each triple takes each position.
        let threads = operands.len().next_multiple_of(THREADS);
        let vector = |i: usize, k: usize| [0, 1, 2, 3].map(|lane| operands[(i + lane) % operands.len()][k]);
        let input: Vec<[T; 4]> = (0..threads).flat_map(|i| [0, 1, 2].map(|k| vector(i, k))).collect();
        let of = |row: &Row<T>, i: usize| [0, 1, 2].map(|k| &input[3 * i + k][..row.width]);
        let expected = |row: &Row<T>, i: usize| {
            let [a, b, c] = of(row, i);
            (row.expect)(a, b, c)
        };
        let components: Vec<_> = self.rows.iter().map(|row| expected(row, 0).len()).collect();
        let kernel = Kernel::wgsl(self.source(&components)).named("table.wgsl").build()?;
        let found: Vec<[O; 4]> =
            apply(rig, &kernel, (threads / THREADS) as u32, &input, threads * self.rows.len())?;

        let mut faults = String::new();
        for (r, row) in self.rows.iter().enumerate() {
            let bounded = (0..threads).filter(|&i| expected(row, i)[0] != Interval::ANY).count();
            assert!(bounded * 4 >= threads, "too few operands are in the domain of `{}`", row.wgsl);
            let found = |i: usize| &found[i * self.rows.len() + r][..components[r]];
            let right = |i| expected(row, i).iter().zip(found(i)).all(|(e, &f)| e.allows(f.as_f64()));
            if let Some(i) = (0..threads).find(|&i| !right(i)) {
                let allowed: Vec<_> = expected(row, i).into_iter().map(Interval::range).collect();
                let (wgsl, operands, found) = (&row.wgsl, of(row, i), found(i));
                write!(faults, "\n`{wgsl}` of {operands:?} is {found:?}, expected {allowed:?}")?;
            }
        }
        assert!(faults.is_empty(), "{faults}");
        Ok(())
    }

    fn source(&self, components: &[usize]) -> String {
        let (input, output, rows) = (T::DTYPE.name(), O::DTYPE.name(), self.rows.len());
        let mut body = String::new();
        for (width, swizzle) in (1..).zip(["x", "xy", "xyz", "xyzw"]) {
            body += &format!("{{\nlet a = a4.{swizzle}; let b = b4.{swizzle}; let c = c4.{swizzle};\n");
            for (r, row) in self.rows.iter().enumerate().filter(|(_, row)| row.width == width) {
                let (ty, padding) = (type_of(output, components[r]), ", 0".repeat(4 - components[r]));
                body += &format!("output[at + {r}] = vec4<{output}>({ty}({}){padding});\n", row.wgsl);
            }
            body += "}\n";
        }
        let enable = if input == "f64" || output == "f64" { "enable wgpu_f64;" } else { "" };
        format!(
            "{enable}
            @group(0) @binding(0) var<storage> input: array<vec4<{input}>>;
            @group(0) @binding(1) var<storage, read_write> output: array<vec4<{output}>>;
            @compute @workgroup_size({THREADS})
            fn main(@builtin(global_invocation_id) id: vec3u) {{
                let a4 = input[3 * id.x]; let b4 = input[3 * id.x + 1]; let c4 = input[3 * id.x + 2];
                let at = id.x * {rows};
                {body}
            }}"
        )
    }
}

/// Every pair of `edges` with a third drawn from them, and then some triples drawn by `draw`.
pub fn operands<T: Copy>(rig: &Rig, edges: &[T], draw: impl Fn(&mut fastrand::Rng) -> T) -> Vec<[T; 3]> {
    let mut all = rig.random(if rig.small { 8 } else { 256 }, |rng| [(); 3].map(|()| draw(rng)));
    for &a in edges {
        all.extend(edges.iter().map(|&b| [a, b, edges[rig.rng().usize(..edges.len())]]));
    }
    rig.rng().shuffle(&mut all);
    all
}
