//! The one error type.

use crate::BackendKind;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. After any error but [`Error::DeviceLost`] the device stays usable.
///
/// Variants and their fields may be added, so match with `..`. The wording of messages may change.
///
/// ```
/// # use onchip_core::{ElementType, Error, Limits, Planner, Scratch, Space};
/// let row = Scratch::array("row", ElementType::F32, 20_000).pinned(Space::OnChip);
/// let plan = Planner::new(Limits::T4).plan(&[row]);
/// assert!(matches!(plan, Err(Error::DoesNotFit { wanted: 80_000, available: 65_536, .. })));
/// ```
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A backend has no driver, no compiler or no such device, or was left out of this build.
    #[error("the {backend} backend is unavailable: {reason}")]
    #[non_exhaustive]
    Unavailable {
        /// The backend that was asked for.
        backend: BackendKind,
        /// What is missing.
        reason: String,
    },
    /// The device could not allocate memory.
    #[error("out of device memory: could not allocate {bytes} bytes")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size of the allocation that failed.
        bytes: u64,
    },
    /// A kernel is not valid, or does not match the overrides or arguments it was given.
    #[error("{message}")]
    #[non_exhaustive]
    Kernel {
        /// The kernel's file or entry point.
        kernel: String,
        /// The diagnostic, with the kernel's own line numbers.
        message: String,
    },
    /// A buffer's length does not match the other arguments.
    #[error("{operation}: `{argument}` has {found} elements, expected {expected}")]
    #[non_exhaustive]
    Shape {
        /// The call that was refused.
        operation: &'static str,
        /// The buffer at fault.
        argument: String,
        /// The length that the other arguments imply.
        expected: u64,
        /// The buffer's length.
        found: u64,
    },
    /// An argument has a value that makes no sense.
    #[error("{operation}: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The call that was refused.
        operation: &'static str,
        /// What is wrong, with the values.
        reason: String,
    },
    /// A buffer belongs to another device.
    #[error("{operation}: `{argument}` belongs to another device")]
    #[non_exhaustive]
    WrongDevice {
        /// The call that was refused.
        operation: &'static str,
        /// The buffer at fault.
        argument: String,
    },
    /// The device lacks a feature, such as `f64`.
    #[error("{operation}: this device does not support {feature}")]
    #[non_exhaustive]
    Unsupported {
        /// The call that was refused.
        operation: &'static str,
        /// The missing feature.
        feature: String,
    },
    /// A size is past a limit of the device or of the operation.
    #[error("{operation}: {wanted} {what} is past the limit of {limit}")]
    #[non_exhaustive]
    Limit {
        /// The call that was refused.
        operation: &'static str,
        /// What was counted, such as "threads per group".
        what: &'static str,
        /// The size that was asked for.
        wanted: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// A scratch array must be on chip, by its pin or by the policy, and does not fit.
    #[error("scratch array `{array}` must be on chip: {wanted} bytes wanted, {available} available")]
    #[non_exhaustive]
    DoesNotFit {
        /// The first array that does not fit.
        array: String,
        /// The on-chip bytes needed with this array and those placed before it.
        wanted: u64,
        /// The on-chip bytes that a group may have.
        available: u64,
    },
    /// The driver refused a request.
    #[error("{backend}: {reason}")]
    #[non_exhaustive]
    Driver {
        /// The backend whose driver answered.
        backend: BackendKind,
        /// The driver's answer.
        reason: String,
    },
    /// A kernel faulted or the device went away. Every later call on the device gives this error.
    #[error("the {backend} device is lost: {reason}")]
    #[non_exhaustive]
    DeviceLost {
        /// The backend of the device.
        backend: BackendKind,
        /// The first fault that was seen.
        reason: String,
    },
    /// A failure in code of yours that onchip called, such as a solver's operator. See [`Error::other`].
    #[error("{reason}")]
    #[non_exhaustive]
    Other {
        /// The failure's message.
        reason: String,
    },
}

impl Error {
    /// Wraps a failure of your own, so that a callback can return it.
    pub fn other(reason: impl std::fmt::Display) -> Self {
        Self::Other { reason: reason.to_string() }
    }
}

/// The variants are not exhaustive, so our other crates make them through these.
#[doc(hidden)]
impl Error {
    pub fn unavailable(backend: BackendKind, reason: impl Into<String>) -> Self {
        Self::Unavailable { backend, reason: reason.into() }
    }

    pub fn out_of_memory(bytes: u64) -> Self {
        Self::OutOfMemory { bytes }
    }

    pub fn kernel(kernel: &str, message: String) -> Self {
        Self::Kernel { kernel: kernel.into(), message }
    }

    pub fn wrong_device(operation: &'static str, argument: &str) -> Self {
        Self::WrongDevice { operation, argument: argument.into() }
    }

    pub fn unsupported(operation: &'static str, feature: &str) -> Self {
        Self::Unsupported { operation, feature: feature.into() }
    }

    pub fn driver(backend: BackendKind, reason: impl Into<String>) -> Self {
        Self::Driver { backend, reason: reason.into() }
    }

    pub fn device_lost(backend: BackendKind, reason: impl Into<String>) -> Self {
        Self::DeviceLost { backend, reason: reason.into() }
    }

    pub fn invalid(operation: &'static str, reason: impl Into<String>) -> Self {
        Self::Invalid { operation, reason: reason.into() }
    }

    /// Refuses a size above `limit`.
    pub fn check_limit(operation: &'static str, what: &'static str, wanted: u64, limit: u64) -> Result<()> {
        if wanted > limit { Err(Self::Limit { operation, what, wanted, limit }) } else { Ok(()) }
    }

    /// Refuses a length other than `expected`.
    pub fn check_len(
        operation: &'static str,
        argument: &'static str,
        found: u64,
        expected: u64,
    ) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(Self::Shape { operation, argument: argument.into(), expected, found })
    }
}
