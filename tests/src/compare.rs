//! Element-by-element comparisons that name the first difference.

use std::fmt::Debug;

use bytemuck::Pod;
use onchip::Number;

/// Asserts that two arrays have the same bits.
#[track_caller]
pub fn assert_same<T: Pod + Debug>(found: &[T], expected: &[T], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}: lengths differ");
    let differs = |&i: &usize| bytemuck::bytes_of(&found[i]) != bytemuck::bytes_of(&expected[i]);
    if let Some(i) = (0..found.len()).find(differs) {
        let count = (i..found.len()).filter(differs).count();
        panic!(
            "{what}: element {i} is {:?}, expected {:?} ({count} of {} differ)",
            found[i],
            expected[i],
            found.len()
        );
    }
}

/// Asserts that element `i` is within `tolerance(i)` of what is expected. NaN and infinities must match.
#[track_caller]
pub fn assert_close<T: Number>(found: &[T], expected: &[T], tolerance: impl Fn(usize) -> f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}: lengths differ");
    for (i, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (found, expected) = (found.as_f64(), expected.as_f64());
        let close = if expected.is_finite() {
            (found - expected).abs() <= tolerance(i)
        } else {
            found == expected || (found.is_nan() && expected.is_nan())
        };
        assert!(close, "{what}: element {i} is {found:e}, expected {expected:e} within {:e}", tolerance(i));
    }
}

/// Asserts that a call was refused with a message that holds each of `parts`.
#[track_caller]
pub fn assert_refused<T>(result: onchip::Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("the call succeeded; expected an error with {parts:?}") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "expected {parts:?} in: {message}");
}
