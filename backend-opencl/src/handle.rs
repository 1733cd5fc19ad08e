//! OpenCL's objects, status codes and queries, without panics.

use std::ffi::c_void;
use std::ptr::null_mut;

use ocl::core::Status;
use ocl::ffi::{CL_SUCCESS, cl_int};
use onchip_core::Result;

use crate::refused;

type Release = unsafe extern "system" fn(*mut c_void) -> cl_int;

/// One reference to an OpenCL object.
#[derive(Debug)]
pub(crate) struct Handle {
    raw: *mut c_void,
    release: Release,
}

// SAFETY: OpenCL's calls are thread-safe, but for setting a kernel's arguments, which takes a lock.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    /// Takes over a reference.
    ///
    /// # Safety
    /// `raw` must be an object that `release` releases.
    pub unsafe fn new(raw: *mut c_void, release: Release) -> Self {
        Self { raw, release }
    }

    /// Takes over the object that `create` makes, or gives the status that it sets.
    ///
    /// # Safety
    /// As for [`Handle::new`], whenever the status is success.
    pub unsafe fn create(
        release: Release,
        create: impl FnOnce(&mut cl_int) -> *mut c_void,
    ) -> Result<Self, cl_int> {
        let mut status = CL_SUCCESS;
        let raw = create(&mut status);
        if status == CL_SUCCESS { Ok(Self { raw, release }) } else { Err(status) }
    }

    pub fn raw(&self) -> *mut c_void {
        self.raw
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the reference is ours. OpenCL keeps a buffer for as long as enqueued work uses it, and a
        // `Program` waits for its kernel's launches.
        unsafe { (self.release)(self.raw) };
    }
}

/// A failed call and its status, for a message.
pub(crate) fn describe(call: &str, status: cl_int) -> String {
    match <Status as num_traits::FromPrimitive>::from_i32(status) {
        Some(name) => format!("{call} gave {name:?}"),
        None => format!("{call} gave status {status}"),
    }
}

/// The result of a call that does not involve the queue.
pub(crate) fn check(call: &str, status: cl_int) -> Result<()> {
    if status == CL_SUCCESS { Ok(()) } else { Err(refused(describe(call, status))) }
}

/// The answer to one of the `clGet...Info` calls, given the call with only its last three parameters open.
pub(crate) fn query(call: &str, get: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Result<Vec<u8>> {
    let mut size = 0;
    check(call, get(0, null_mut(), &mut size))?;
    let mut bytes = vec![0u8; size];
    check(call, get(size, bytes.as_mut_ptr().cast(), null_mut()))?;
    Ok(bytes)
}

/// The unsigned integer of 32 or 64 bits in an answer.
pub(crate) fn number(bytes: &[u8]) -> u64 {
    match (bytes.try_into(), bytes.try_into()) {
        (Ok(wide), _) => u64::from_ne_bytes(wide),
        (_, Ok(narrow)) => u32::from_ne_bytes(narrow).into(),
        _ => 0,
    }
}

/// The string in an answer.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').trim().into()
}
