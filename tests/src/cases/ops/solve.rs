use onchip::ops::{Csr, Dense};
use onchip::solve::{Convergence, Stop};
use onchip::{Buffer, Float};

use super::{Case, NAN, assert_values, noise, of, widened};
use crate::compare::assert_refused;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(converges_to_the_reported_residual: f32 f64),
        typed!(reads_back_once_for_each_batch: f32),
        typed!(exact_and_trivial_systems: f32 f64),
        typed!(breakdowns_are_reported: f32 f64),
    ]
}

/// A symmetric, diagonally dominant matrix with an uneven diagonal, as triplets.
fn chain<T: Float>(len: u32, dominance: f64) -> Vec<(u32, u32, T)> {
    let diagonal = (0..len).map(|i| (i, i, 2.0 + dominance * f64::from(1 + i % 7)));
    let beside = (1..len).flat_map(|i| [(i, i - 1, -1.0), (i - 1, i, -1.0)]);
    diagonal.chain(beside).map(|(row, column, value)| (row, column, T::of_f64(value))).collect()
}

fn true_residual<T: Float>(triplets: &[(u32, u32, T)], x: &Buffer<T>, b: &[T]) -> Outcome<f64> {
    let (x, mut r) = (widened(&x.to_vec()?), widened(b));
    triplets.iter().for_each(|&(row, column, value)| r[row as usize] -= value.into() * x[column as usize]);
    let norm = |v: &[f64]| v.iter().fold(0.0, |norm: f64, &x| norm.hypot(x));
    Ok(norm(&r) / norm(&widened(b)))
}

fn converges_to_the_reported_residual<T: Float>(rig: &Rig) -> Outcome {
    let (device, len) = (&rig.device, 40);
    let triplets = chain::<T>(len as u32, 3.0);
    let mut entries = vec![T::zeroed(); len * len];
    triplets.iter().for_each(|&(row, column, value)| entries[row as usize * len + column as usize] = value);
    let (sparse, entries) = (Csr::from_triplets(device, len, len, triplets.clone())?, rig.guarded(&entries)?);
    let dense = Dense::new(entries.input(), len, len)?;
    let tolerance = if size_of::<T>() == 4 { 1e-4 } else { 1e-8 };
    // The squares of such numbers are beyond `f32`.
    for scale in rig.sizes(&[1e-25], &[1.0, 1e25]) {
        let b: Vec<T> = noise::<T>(rig, len).iter().map(|&b| T::of_f64(b.into() * scale)).collect();
        let on_b = rig.guarded(&b)?;
        for (x, convergence) in [
            device.cg(&sparse, on_b.input()).tolerance(tolerance).check_every(4).run()?,
            device.cg(dense, on_b.input()).tolerance(tolerance).check_every(4).preconditioned(true).run()?,
            device.jacobi(&sparse, on_b.input()).tolerance(tolerance).check_every(4).run()?,
        ] {
            let residual = true_residual(&triplets, &x, &b)?;
            assert!(convergence.converged() && convergence.residual <= tolerance, "{convergence}");
            assert!(
                (residual - convergence.residual).abs() <= tolerance / 100.0,
                "{convergence}, but it is {residual:e}"
            );
            assert!((4..=32).contains(&convergence.iterations), "{convergence}");
        }
    }
    Ok(())
}

fn reads_back_once_for_each_batch<T: Float>(rig: &Rig) -> Outcome {
    // A device of its own, whose counters no other case moves.
    let device = rig.private_device()?;
    let a = Csr::from_triplets(&device, 200, 200, chain::<T>(200, 0.0))?;
    let b = device.upload(&noise::<T>(rig, 200))?;
    let waits = |iterations| -> Outcome<(u64, u64)> {
        let (before, mut reports) = (device.stats(), Vec::new());
        let solver = device.cg(&a, &b).tolerance(0.0).check_every(5).max_iterations(iterations);
        let (_, convergence) = solver.on_progress(|so_far, _| reports.push(so_far)).run()?;
        assert_eq!((convergence.stop, convergence.iterations), (Stop::IterationLimit, iterations));
        assert_eq!(reports, (5..=iterations).step_by(5).collect::<Vec<_>>());
        Ok((device.stats().waits - before.waits, device.stats().bytes_downloaded - before.bytes_downloaded))
    };
    let (few, more) = (waits(5)?, waits(20)?);
    assert_eq!(more.0 - few.0, 3);
    assert!(more.1 < 200 * size_of::<T>() as u64 / 2, "{} bytes were read back", more.1);
    Ok(())
}

/// Solves a 2 x 2 system from a first guess of `[1, 1]`, by CG, preconditioned CG or Jacobi.
fn solve<T: Float>(rig: &Rig, method: &str, a: [f64; 4], b: [f64; 2]) -> Outcome<(Vec<T>, Convergence)> {
    let (a, b, mut x) =
        (rig.guarded(&of::<T>(&a))?, rig.guarded(&of::<T>(&b))?, rig.guarded(&of(&[1.0, 1.0]))?);
    let a = Dense::new(a.input(), 2, 2)?;
    let solver =
        if method == "jacobi" { rig.device.jacobi(a, b.input()) } else { rig.device.cg(a, b.input()) };
    let convergence = solver.preconditioned(method == "pcg").check_every(6).run_into(x.output())?;
    let x = x.read()?;
    assert!(x.iter().all(|&x| x.into().is_finite()), "{method} {convergence} left {x:?}");
    Ok((x, convergence))
}

fn exact_and_trivial_systems<T: Float>(rig: &Rig) -> Outcome {
    for method in ["cg", "pcg", "jacobi"] {
        let (x, convergence) = solve::<T>(rig, method, [2.0, 0.0, 0.0, 2.0], [0.0, 0.0])?;
        assert_values(&x, &[0.0, 0.0], "b = 0");
        assert_eq!(
            (convergence.stop, convergence.iterations, convergence.residual),
            (Stop::Converged, 0, 0.0)
        );
        // One iteration is exact, and the rest of the batch must not divide 0 by 0.
        let (x, convergence) = solve::<T>(rig, method, [2.0, 0.0, 0.0, 2.0], [6.0, 6.0])?;
        assert_values(&x, &[3.0, 3.0], method);
        assert_eq!((convergence.stop, convergence.residual), (Stop::Converged, 0.0));
        assert_eq!(solve::<T>(rig, method, [2.0, 0.0, 0.0, 2.0], [2.0, 2.0])?.1.iterations, 0);
    }
    let nothing = rig.device.zeros::<T>(0)?;
    assert!(rig.device.cg(Dense::new(&nothing, 0, 0)?, &nothing).run()?.1.converged());
    Ok(())
}

fn breakdowns_are_reported<T: Float>(rig: &Rig) -> Outcome {
    for (method, a, b, stop) in [
        ("cg", [1.0, 0.0, 0.0, -1.0], [2.0, 0.0], Stop::Indefinite),
        ("cg", [1.0, 2.0, 2.0, 1.0], [4.0, 3.0], Stop::Indefinite),
        ("pcg", [0.0, 1.0, 1.0, 2.0], [3.0, 1.0], Stop::ZeroDiagonal),
        ("jacobi", [2.0, 1.0, 1.0, 0.0], [1.0, 3.0], Stop::ZeroDiagonal),
        ("jacobi", [1.0, 1e9, 1e9, 1.0], [1.0, 3.0], Stop::Diverged),
        ("cg", [1.0, NAN, NAN, 1.0], [1.0, 3.0], Stop::NotFinite),
        ("jacobi", [1.0, 0.0, 0.0, 1.0], [NAN, 3.0], Stop::NotFinite),
    ] {
        assert_eq!(solve::<T>(rig, method, a, b)?.1.stop, stop, "{method} on {a:?}");
    }

    let device = &rig.device;
    let (a, b) =
        (Csr::from_triplets(device, 12, 12, chain::<T>(12, 1.0))?, device.upload(&noise::<T>(rig, 12))?);
    let (_, convergence) = device.cg(&a, &b).tolerance(1e-30).max_iterations(1000).check_every(8).run()?;
    assert!(convergence.stop == Stop::Stalled && convergence.residual < 1e-6, "{convergence}");
    assert_refused(device.cg(Dense::new(&b, 3, 4)?, &b).run(), &["3 x 4", "square"]);
    assert_refused(device.cg(&a, b.slice(1..)?).run(), &["`b` has 11 elements, expected 12"]);
    assert_refused(device.jacobi(&a, &b).tolerance(NAN).run(), &["tolerance"]);
    Ok(())
}
