//! How a call is timed. The peers in `tests/peers` follow the same rule.

use onchip::{Device, Result};

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median microseconds of a warm call, by the device's clock.
///
/// Short calls are timed eight in a row, so that the device does not wait for the host; long ones less often.
pub fn device_time(device: &Device, call: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
    let mut time = |calls: u32| -> Result<f64> {
        Ok(1e6 * device.time(|| (0..calls).try_for_each(|_| call()))?.as_secs_f64() / f64::from(calls))
    };
    time(1)?;
    let (samples, calls) = match time(1)? {
        ..2e3 => (9, 8),
        ..2e4 => (9, 1),
        ..2e5 => (3, 1),
        _ => (1, 1),
    };
    Ok(median((0..samples).map(|_| time(calls)).collect::<Result<_>>()?))
}
