//! The built-in operations.
//!
//! Each is checked on the literal cases of its contract, and on seeded data against a plain loop or the
//! oracle. The oracle is a device too, so the plain loops also judge it.

use onchip::{DType, Number, Outline};

use super::{Case, Scope};
use crate::rig::{Outcome, Rig};

/// Runs a builder into a poisoned, guarded output of `len` elements, after asserting its placement.
macro_rules! computed {
    ($rig:expr, $len:expr, $builder:expr) => {{
        let (builder, mut output) = ($builder, $rig.poisoned($len)?);
        $rig.assert_placed(&builder.plan()?);
        builder.run_into(output.output())?;
        output.read()?
    }};
}

/// As `computed!`, and asserts that the other placement gives the same bits.
macro_rules! repeatable {
    ($rig:expr, $len:expr, |$device:ident| $builder:expr) => {{
        let ($device, other) = (&$rig.device, $rig.otherwise_placed());
        let found = computed!($rig, $len, $builder);
        let $device = &other;
        crate::compare::assert_same(&$builder.run()?.to_vec()?, &found, "a run in another placement");
        found
    }};
}

/// One case for each of the listed types, from a generic function of this module.
macro_rules! typed {
    ($function:ident: $($ty:ident)*) => {
        vec![$(super::case::<$ty>(module_path!(), stringify!($function), $function::<$ty>)),*]
    };
}

mod cells;
mod elements;
mod histogram;
mod interp;
mod points;
mod products;
mod radial;
mod reduce;
mod scan;
mod slots;
mod solve;
mod sort;

pub fn cases() -> Vec<Case> {
    let modules = [
        cells::cases,
        elements::cases,
        histogram::cases,
        interp::cases,
        points::cases,
        products::cases,
        radial::cases,
        reduce::cases,
        scan::cases,
        slots::cases,
        solve::cases,
        sort::cases,
    ];
    modules.into_iter().flat_map(|cases| cases().concat()).collect()
}

fn case<T: Number>(module: &str, function: &str, run: fn(&Rig) -> Outcome) -> Case {
    let module = module.rsplit("::").next().unwrap_or(module);
    let case = Case::new(format!("{module}::{function}::{}", T::DTYPE), Scope::Builtin, run);
    if T::DTYPE == DType::F64 { case.needs_f64() } else { case }
}

/// Marks cases with `mark`, such as [`Case::heavy`].
fn marked(cases: Vec<Case>, mark: fn(Case) -> Case) -> Vec<Case> {
    cases.into_iter().map(mark).collect()
}

/// Whether a sort or a cell list goes in parts. The oracle, which launches nothing, has no need to.
fn is_in_parts(outline: &Outline) -> bool {
    outline.passes().is_empty() || outline.passes().iter().any(|pass| pass.kernel() == "take_part")
}

/// Numbers as the type `T`.
fn of<T: Number>(numbers: &[f64]) -> Vec<T> {
    numbers.iter().map(|&x| T::of_f64(x)).collect()
}

fn widened<T: Number>(numbers: &[T]) -> Vec<f64> {
    numbers.iter().map(|&x| x.as_f64()).collect()
}

/// Floats from -1 to 1, or integers over their whole range.
fn noise<T: Number>(rig: &Rig, len: usize) -> Vec<T> {
    rig.random(len, |rng| match T::DTYPE {
        DType::U32 => T::of_f64(rng.u32(..).into()),
        DType::I32 => T::of_f64(rng.i32(..).into()),
        _ => T::of_f64(rng.f64() * 2.0 - 1.0),
    })
}

/// The error that a sum may have, as a share of the sum of its terms' magnitudes.
fn sum_tolerance<T: Number>() -> f64 {
    if T::DTYPE == DType::F64 { 1e-13 } else { 1e-5 }
}

fn epsilon<T: Number>() -> f64 {
    if T::DTYPE == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() }
}

/// The sum of the terms, with compensation, and the sum of their magnitudes.
fn exact_sum(terms: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let (sum, _, magnitude) =
        terms.into_iter().fold((0.0, 0.0, 0.0), |(sum, lost, magnitude): (f64, f64, f64), term| {
            let next = sum + (term - lost);
            (next, (next - sum) - (term - lost), magnitude + term.abs())
        });
    (sum, magnitude)
}

/// Asserts that each sum is within the tolerance of its (exact sum, magnitude).
#[track_caller]
fn assert_sums<T: Number>(found: &[T], exact: &[(f64, f64)], what: &str) {
    let sums: Vec<f64> = exact.iter().map(|&(sum, _)| sum).collect();
    crate::compare::assert_close(&widened(found), &sums, |i| sum_tolerance::<T>() * exact[i].1, what);
}

/// Asserts that the values are these numbers, with any NaN matching any other.
#[track_caller]
fn assert_values<T: Number>(found: &[T], expected: &[f64], what: &str) {
    crate::compare::assert_close(found, &of(expected), |_| 0.0, what);
}

/// The value of `T` next to `x`, upwards if `step` is positive and downwards if it is negative.
fn neighbour<T: Number>(x: T, step: i32) -> T {
    let x: f64 = x.as_f64();
    T::of_f64(match (T::DTYPE, step.signum()) {
        (DType::F32, 1) => (x as f32).next_up().into(),
        (DType::F32, -1) => (x as f32).next_down().into(),
        (DType::F64, 1) => x.next_up(),
        (DType::F64, -1) => x.next_down(),
        _ => x + f64::from(step),
    })
}

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;
