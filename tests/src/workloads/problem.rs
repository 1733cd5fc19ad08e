//! One job on fixed data, and how its output is judged.

use crate::rig::Outcome;
use onchip::{Buffer, Device, Pod};
use rayon::prelude::*;

/// An input or an output, as the bits of its `f32` or `u32` elements.
pub type Words = Vec<u32>;

/// Calls what it is given at least once, and may time it.
pub type Timer<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> onchip::Result<()>) -> onchip::Result<()>;

/// Uploads a problem's inputs, gives the call to the timer, and downloads the output.
pub type Solver = fn(&Problem, &Device, Timer<'_>) -> Outcome<Words>;

/// All that onchip or a peer needs to do a job.
pub struct Problem {
    /// What the peers call the job.
    pub job: &'static str,
    /// The inputs, by the names of their files: `x.f32`, `cell.u32`.
    pub inputs: Vec<(&'static str, Words)>,
    pub numbers: Vec<(&'static str, f64)>,
    /// The bytes that the job must read and write beyond one reading of its inputs.
    pub extra_bytes: usize,
    pub check: Check,
    pub solve: Solver,
    /// The expected output, where the CPU backend would be too slow to give it.
    pub reference: Option<fn(&Problem) -> Words>,
}

impl Problem {
    pub fn new(job: &'static str, check: Check, solve: Solver) -> Self {
        Self { job, inputs: Vec::new(), numbers: Vec::new(), extra_bytes: 0, check, solve, reference: None }
    }

    pub fn with_input<T: Pod>(mut self, file: &'static str, values: Vec<T>) -> Self {
        self.inputs.push((file, bytemuck::cast_vec(values)));
        self
    }

    pub fn with_count(self, name: &'static str, count: usize) -> Self {
        self.with_number(name, count as f64)
    }

    pub fn with_number(mut self, name: &'static str, number: f64) -> Self {
        self.numbers.push((name, number));
        self
    }

    /// Counts `words` more towards the floor.
    pub fn moving(self, words: usize) -> Self {
        Self { extra_bytes: 4 * words, ..self }
    }

    pub fn input<T: Pod>(&self, file: &str) -> &[T] {
        bytemuck::cast_slice(named(&self.inputs, file).as_slice())
    }

    pub fn upload<T: Pod>(&self, device: &Device, file: &str) -> onchip::Result<Buffer<T>> {
        device.upload(self.input(file))
    }

    pub fn number(&self, name: &str) -> f64 {
        *named(&self.numbers, name)
    }

    pub fn count(&self, name: &str) -> usize {
        self.number(name) as usize
    }

    /// The bytes that any implementation must move.
    pub fn bytes(&self) -> usize {
        self.inputs.iter().map(|(_, words)| 4 * words.len()).sum::<usize>() + self.extra_bytes
    }

    pub fn expected(&self) -> Outcome<Words> {
        match self.reference {
            Some(reference) => Ok(reference(self)),
            None => (self.solve)(self, &Device::cpu(), &mut |call| call()),
        }
    }
}

fn named<'a, T>(pairs: &'a [(&str, T)], name: &str) -> &'a T {
    &pairs.iter().find(|(own, _)| *own == name).unwrap_or_else(|| panic!("the problem has no `{name}`")).1
}

pub fn download<T: Pod>(buffer: &Buffer<T>) -> Outcome<Words> {
    Ok(bytemuck::cast_vec(buffer.to_vec()?))
}

/// How close an output must come to the oracle's.
#[derive(Debug, Clone, Copy)]
pub enum Check {
    Exact,
    /// Floats within `tolerance * (|expected| + slack)`, which bounds the sum of their terms' magnitudes.
    Close {
        tolerance: f32,
        slack: f32,
    },
    /// Exact counts. A peer has its own rule for samples within rounding of an edge, so its running total
    /// may be out by the samples of a uniform distribution that lie so near.
    Counts,
}

impl Check {
    /// The tolerance that onchip promises for sums.
    pub const fn sum(slack: f32) -> Self {
        Self::Close { tolerance: 1e-5, slack }
    }

    /// Judges onchip's output.
    pub fn ours(self, found: &[u32], expected: &[u32]) -> Result<(), String> {
        if found.len() != expected.len() {
            return Err(format!("wrong output: {} elements, expected {}", found.len(), expected.len()));
        }
        let wrong = |(&found, &expected): (&u32, &u32)| match self {
            Self::Exact | Self::Counts => found != expected,
            Self::Close { tolerance, slack } => {
                let (found, expected) = (f32::from_bits(found), f32::from_bits(expected));
                found.is_nan() || (found - expected).abs() > tolerance * (expected.abs() + slack)
            }
        };
        let Some(i) = found.par_iter().zip(expected).position_first(wrong) else { return Ok(()) };
        let show = |word: u32| match self {
            Self::Close { .. } => f32::from_bits(word).to_string(),
            _ => word.to_string(),
        };
        Err(format!("wrong output: element {i} is {}, expected {}", show(found[i]), show(expected[i])))
    }

    /// Judges a peer's output, which is not bound by onchip's promises.
    pub fn peer(self, found: &[u32], expected: &[u32]) -> Result<(), String> {
        match self {
            Self::Close { tolerance, slack } => {
                Self::Close { tolerance: 10.0 * tolerance, slack }.ours(found, expected)
            }
            Self::Counts if found.len() == expected.len() => {
                let allowed = 4 + (expected.iter().map(|&count| i64::from(count)).sum::<i64>() >> 20);
                let mut surplus = 0;
                let strays = |(&found, &expected): (&u32, &u32)| {
                    surplus += i64::from(found) - i64::from(expected);
                    surplus.abs() > allowed
                };
                let Some(bin) = found.iter().zip(expected).position(strays) else { return Ok(()) };
                Err(format!("wrong output: the counts up to bin {bin} are out by {surplus}"))
            }
            _ => self.ours(found, expected),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Check;

    #[test]
    fn floats_outside_the_tolerance_are_wrong() {
        let bits = |x: f32| [x.to_bits()];
        let check = Check::sum(0.0);
        assert_eq!(check.ours(&bits(1.000_005), &bits(1.0)), Ok(()));
        assert!(check.ours(&bits(1.000_05), &bits(1.0)).is_err());
        assert_eq!(check.peer(&bits(1.000_05), &bits(1.0)), Ok(()));
        for found in [1.000_5, f32::NAN, f32::INFINITY] {
            assert!(check.peer(&bits(found), &bits(1.0)).is_err());
        }
        assert!(check.peer(&[], &bits(1.0)).is_err());
    }

    #[test]
    fn only_a_peer_may_move_a_few_samples_across_an_edge() {
        assert!(Check::Counts.ours(&[99, 101], &[100, 100]).is_err());
        assert_eq!(Check::Counts.peer(&[99, 101], &[100, 100]), Ok(()));
        assert!(Check::Counts.peer(&[90, 110], &[100, 100]).is_err());
        assert!(Check::Exact.peer(&[99, 101], &[100, 100]).is_err());
    }
}
