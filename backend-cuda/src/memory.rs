//! Device memory, allocated and freed in stream order.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUdeviceptr, CUresult, CUstream};
use cudarc::driver::{DriverError, result};
use onchip_core::backend::Span;
use onchip_core::{Error, Result};

use crate::queue::Queue;

/// Where a device's memory comes from.
#[derive(Debug)]
pub(crate) struct Heap {
    queue: Arc<Queue>,
    /// A pool of our own, which leaves the settings of the device's default pool to the rest of the
    /// program. Some virtual GPUs have no pools.
    pool: Option<sys::CUmemoryPool>,
    device_bytes: u64,
}

// SAFETY: a pool is a handle that the driver lets any thread use.
unsafe impl Send for Heap {}
// SAFETY: as above.
unsafe impl Sync for Heap {}

impl Heap {
    pub fn new(queue: Arc<Queue>, device_bytes: u64) -> Result<Self> {
        let mut heap = Self { queue, pool: None, device_bytes };
        let context = heap.queue.stream().context();
        if context.has_async_alloc() {
            // SAFETY: all zeros is the default of every property.
            let mut properties: sys::CUmemPoolProps = unsafe { std::mem::zeroed() };
            properties.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            properties.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            properties.location.id = context.ordinal() as i32;
            // Past this threshold a pool hands freed memory back at each wait, and mapping it again is slow.
            let mut kept_bytes = device_bytes / 4;
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            // SAFETY: the properties are complete, and the threshold is a `u64`.
            heap.queue.call("create a memory pool", |_| unsafe {
                let pool = *heap.pool.insert(result::mem_pool::create(&properties)?);
                result::mem_pool::set_attribute(pool, threshold, (&raw mut kept_bytes).cast())
            })?;
        }
        Ok(heap)
    }

    pub fn alloc(self: &Arc<Self>, bytes: u64) -> Result<Memory> {
        self.queue.check()?;
        if bytes == 0 {
            return Ok(Memory::foreign(0));
        }
        let size = usize::try_from(bytes).ok().filter(|_| bytes <= self.device_bytes);
        let size = size.ok_or(Error::out_of_memory(bytes))?;
        let address = self.queue.call("allocate memory", |stream| {
            let first = self.try_alloc(size, stream)?;
            let (None, Some(pool)) = (first, self.pool) else { return Ok(first) };
            // Pending frees, and what the pool keeps, may make room.
            // SAFETY: the stream and the pool are alive.
            unsafe {
                result::stream::synchronize(stream)?;
                result::mem_pool::trim_to(pool, 0)?;
            }
            self.try_alloc(size, stream)
        })?;
        Ok(Memory { address: address.ok_or(Error::out_of_memory(bytes))?, heap: Some(self.clone()) })
    }

    /// Gives nothing if the device is full.
    fn try_alloc(&self, size: usize, stream: CUstream) -> Result<Option<CUdeviceptr>, DriverError> {
        // SAFETY: the stream and the pool are alive, and the memory is used on this stream only.
        let address = unsafe {
            match self.pool {
                Some(pool) => result::mem_pool::alloc_async(pool, size, stream),
                None => result::malloc_sync(size),
            }
        };
        match address {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            other => other.map(Some),
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        let Some(pool) = self.pool else { return };
        // SAFETY: every allocation held the heap, so all have been freed, and the wait completes that.
        self.queue.release("destroy a memory pool", |stream| unsafe {
            result::stream::synchronize(stream)?;
            result::mem_pool::destroy(pool)
        });
    }
}

/// An allocation on a CUDA device.
#[derive(Debug)]
pub struct Memory {
    address: CUdeviceptr,
    /// Nothing if the memory is not ours to free.
    heap: Option<Arc<Heap>>,
}

impl Memory {
    fn foreign(address: CUdeviceptr) -> Self {
        Self { address, heap: None }
    }

    /// Stands for memory that its owner frees. The engine takes every allocation to be aligned to 256
    /// bytes, so this one starts at such an address, and comes with the offset of `address` in it.
    ///
    /// # Safety
    /// Only ranges that the owner has allocated on the backend's device may be used, and only until the
    /// owner frees them.
    pub unsafe fn borrowed(address: CUdeviceptr) -> (Self, u64) {
        let offset = address % 256;
        (Self::foreign(address - offset), offset)
    }

    /// The device address at which a span starts.
    pub fn address_of(span: Span<'_, Self>) -> CUdeviceptr {
        span.memory.address + span.offset
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Some(heap) = &self.heap else { return };
        // SAFETY: the memory is freed once, in the way that it was allocated, after the work that uses it.
        heap.queue.release("free memory", |stream| unsafe {
            if heap.pool.is_some() {
                return result::free_async(self.address, stream);
            }
            result::stream::synchronize(stream)?;
            result::free_sync(self.address)
        });
    }
}
