//! Sharing a stream and buffers with [`cudarc`] 0.19.
//!
//! [`device`] puts onchip's work on your stream, so that it is ordered with yours. [`borrow`] and
//! [`borrow_mut`] pass your memory to onchip, and [`view`] and [`view_mut`] pass onchip's to cudarc.
//! Nothing is copied. To launch kernels yourself with only a plan, see
//! [`cuda_declarations`](crate::emit::cuda_declarations).
//!
//! ```no_run
//! use onchip::interop::cudarc_0_19::{self as interop, cudarc::driver::CudaContext};
//!
//! let stream = CudaContext::new(0)?.default_stream();
//! let theirs = stream.clone_htod(&[1u32, 2, 3])?;
//! let device = interop::device(stream)?;
//! let numbers = interop::borrow(&device, &theirs)?;
//! assert_eq!(device.sum(&numbers).run()?.item()?, 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, LaunchArgs, PushKernelArg, SyncOnDrop,
};
use onchip_core::Engine;
pub use onchip_cuda::cudarc;
use onchip_cuda::{Cuda, Memory};

use crate::dispatch::AnyEngine;
use crate::{Buffer, Device, Error, Result, Slice, SliceMut};

/// A device that enqueues all its work on `stream`.
///
/// # Errors
/// [`Error::Unavailable`] without NVRTC, and [`Error::Invalid`] for CUDA's per-thread stream.
pub fn device(stream: Arc<CudaStream>) -> Result<Device> {
    Ok(Device::new(Engine::new(Cuda::on_stream(stream)?)))
}

/// The stream on which a CUDA device enqueues its work.
///
/// # Errors
/// [`Error::Invalid`] for a device of another backend.
pub fn stream(device: &Device) -> Result<&Arc<CudaStream>> {
    Ok(engine("stream", device)?.backend().stream())
}

fn engine<'a>(operation: &'static str, device: &'a Device) -> Result<&'a Engine<Cuda>> {
    match &*device.engine {
        AnyEngine::Cuda(engine) => Ok(engine),
        _ => Err(Error::invalid(operation, format!("{} is not a CUDA device", device.info()))),
    }
}

/// cudarc's memory as an input: `&Borrowed` converts into a [`Slice`].
pub struct Borrowed<'a, T> {
    /// Starts up to 255 bytes before the borrowed elements.
    buffer: Buffer<T>,
    offset: u64,
    /// Tells cudarc's event tracking, when it is dropped, of our work on the memory.
    _in_use: SyncOnDrop<'a>,
}

/// cudarc's memory as an output or an input: `&mut BorrowedMut` converts into a [`SliceMut`].
#[derive(Debug)]
pub struct BorrowedMut<'a, T>(Borrowed<'a, T>);

/// Borrows a `CudaSlice` or a view of one, for onchip to read.
///
/// It must belong to the device's [`stream`], on which cudarc then frees it after onchip's work.
///
/// # Errors
/// [`Error::Invalid`] for memory of another stream, and the error of [`stream`].
pub fn borrow<'a, T: Pod>(device: &'a Device, memory: &'a impl DevicePtr<T>) -> Result<Borrowed<'a, T>> {
    let stream = shared_stream("borrow", device, memory.stream())?;
    Borrowed::new(device, memory.num_bytes(), memory.device_ptr(stream))
}

/// As [`borrow`], for onchip to write.
///
/// # Errors
/// As [`borrow`].
pub fn borrow_mut<'a, T: Pod>(
    device: &'a Device,
    memory: &'a mut impl DevicePtrMut<T>,
) -> Result<BorrowedMut<'a, T>> {
    let stream = shared_stream("borrow_mut", device, memory.stream())?;
    Borrowed::new(device, memory.num_bytes(), memory.device_ptr_mut(stream)).map(BorrowedMut)
}

/// The device's stream, if it is also `theirs`. Across two streams, only a destructor could keep the memory
/// from being freed too early, and safe code may skip a destructor.
fn shared_stream<'a>(
    operation: &'static str,
    device: &'a Device,
    theirs: &Arc<CudaStream>,
) -> Result<&'a CudaStream> {
    let ours = engine(operation, device)?.backend().stream();
    if ours != theirs {
        return Err(Error::invalid(operation, "the memory belongs to another stream than the device's"));
    }
    Ok(ours)
}

/// Makes `stream` wait for what `other` holds now. An error shows at the next call to cudarc, as its own do.
fn follow(stream: &CudaStream, other: &CudaStream) {
    if stream != other {
        stream.context().record_err(stream.join(other));
    }
}

impl<'a, T> Borrowed<'a, T> {
    fn new(device: &Device, bytes: usize, (address, in_use): (CUdeviceptr, SyncOnDrop<'a>)) -> Result<Self> {
        // SAFETY: only the range from `offset` on is handed out, and only while the owner is borrowed.
        let (memory, offset) = unsafe { Memory::borrowed(address) };
        let allocation = engine("borrow", device)?.adopt(memory, offset + bytes as u64);
        Ok(Self { buffer: Buffer::new(allocation, device), offset, _in_use: in_use })
    }
}

impl<T> fmt::Debug for Borrowed<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Borrowed").field(&Slice::from(self)).finish()
    }
}

impl<'a, T> From<&'a Borrowed<'_, T>> for Slice<'a, T> {
    fn from(borrowed: &'a Borrowed<'_, T>) -> Self {
        let mut slice = Slice::from(&borrowed.buffer);
        slice.region = slice.region.slice(borrowed.offset, u64::MAX);
        slice
    }
}

impl<'a, T> From<&'a BorrowedMut<'_, T>> for Slice<'a, T> {
    fn from(borrowed: &'a BorrowedMut<'_, T>) -> Self {
        Slice::from(&borrowed.0)
    }
}

impl<'a, T> From<&'a mut BorrowedMut<'_, T>> for SliceMut<'a, T> {
    fn from(borrowed: &'a mut BorrowedMut<'_, T>) -> Self {
        SliceMut(Slice::from(&borrowed.0))
    }
}

/// onchip's memory for cudarc to read: a [`DevicePtr`], and as `&View` a kernel argument.
///
/// A kernel that takes it must be launched on the device's [`stream`]. cudarc's safe calls may use any
/// stream of the context; on another one they wait until they are done.
#[derive(Debug)]
pub struct View<'a, T> {
    slice: Slice<'a, T>,
    address: CUdeviceptr,
    stream: &'a Arc<CudaStream>,
}

/// As [`View`], for cudarc to write: a [`DevicePtrMut`], and as `&mut ViewMut` a kernel argument.
#[derive(Debug)]
pub struct ViewMut<'a, T>(View<'a, T>);

/// Lends a buffer, or a range of one, for cudarc to read.
///
/// # Errors
/// [`Error::Invalid`] for a buffer of another backend.
pub fn view<'a, T>(buffer: impl Into<Slice<'a, T>>) -> Result<View<'a, T>> {
    let slice = buffer.into();
    let engine = engine("view", slice.device)?;
    Ok(View {
        slice,
        address: Memory::address_of(engine.span(slice.region)?),
        stream: engine.backend().stream(),
    })
}

/// Lends a buffer, or a range of one, for cudarc to write.
///
/// # Errors
/// As [`view`].
pub fn view_mut<'a, T>(buffer: impl Into<SliceMut<'a, T>>) -> Result<ViewMut<'a, T>> {
    view(buffer.into().0).map(ViewMut)
}

impl<T> DeviceSlice<T> for View<'_, T> {
    fn len(&self) -> usize {
        self.slice.len()
    }

    fn stream(&self) -> &Arc<CudaStream> {
        self.stream
    }
}

impl<T> DeviceSlice<T> for ViewMut<'_, T> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn stream(&self) -> &Arc<CudaStream> {
        self.0.stream
    }
}

impl<T> DevicePtr<T> for View<'_, T> {
    fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        follow(stream, self.stream);
        (self.address, SyncOnDrop::Sync((stream != &**self.stream).then_some(stream)))
    }
}

impl<T> DevicePtr<T> for ViewMut<'_, T> {
    fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        self.0.device_ptr(stream)
    }
}

impl<T> DevicePtrMut<T> for ViewMut<'_, T> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        self.0.device_ptr(stream)
    }
}

// SAFETY: the argument is the device address, which stays borrowed until the launch.
unsafe impl<'a, 'b: 'a, T> PushKernelArg<&'b View<'_, T>> for LaunchArgs<'a> {
    fn arg(&mut self, view: &'b View<'_, T>) -> &mut Self {
        self.arg(&view.address)
    }
}

// SAFETY: as for `View`.
unsafe impl<'a, 'b: 'a, T> PushKernelArg<&'b mut ViewMut<'_, T>> for LaunchArgs<'a> {
    fn arg(&mut self, view: &'b mut ViewMut<'_, T>) -> &mut Self {
        self.arg(&view.0.address)
    }
}
