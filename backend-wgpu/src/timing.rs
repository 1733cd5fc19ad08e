//! Timing enqueued work on the device's own clock.

use std::time::{Duration, Instant};

use onchip_core::Result;
use onchip_core::backend::Span;
use wgpu::BufferUsages;

use crate::queue::Queue;
use crate::transfer::Reader;

/// The time between timestamps before and after `work`, or on the host's clock if the device gives none.
pub(crate) fn time(queue: &Queue, reader: &Reader, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
    let has_timestamps = queue.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let stamps = has_timestamps.then(|| Stamps::new(queue)).transpose()?;
    let stamp = |index| stamps.as_ref().map_or(Ok(()), |stamps| stamps.write(index));
    queue.wait()?;
    let start = Instant::now();
    stamp(0)?;
    work()?;
    stamp(1)?;
    queue.wait()?;
    let on_host = start.elapsed();
    let on_device = stamps.map(|stamps| stamps.elapsed(reader)).transpose()?;
    Ok(on_device.flatten().unwrap_or(on_host))
}

/// A pair of timestamps.
struct Stamps<'a> {
    queue: &'a Queue,
    set: wgpu::QuerySet,
}

impl<'a> Stamps<'a> {
    fn new(queue: &'a Queue) -> Result<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        Ok(Self { queue, set: queue.guard(0, || Ok(queue.device.create_query_set(&descriptor)))? })
    }

    fn write(&self, index: u32) -> Result<()> {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.set,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        });
        self.queue.submit(0, |encoder| {
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        })
    }

    /// `None` if the clock wrapped, or if the driver does not stamp an empty pass.
    fn elapsed(&self, reader: &Reader) -> Result<Option<Duration>> {
        let mut ticks = [0u64; 2];
        let bytes = size_of_val(&ticks) as u64;
        let resolved = self.queue.alloc(bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
        self.queue.submit(0, |encoder| encoder.resolve_query_set(&self.set, 0..2, &resolved, 0))?;
        let span = Span { memory: &resolved, offset: 0, bytes };
        reader.read(self.queue, span, bytemuck::cast_slice_mut(&mut ticks))?;
        let [start, end] = ticks;
        let period = f64::from(self.queue.raw.get_timestamp_period());
        Ok((0 < start && start < end).then(|| Duration::from_nanos(((end - start) as f64 * period) as u64)))
    }
}
