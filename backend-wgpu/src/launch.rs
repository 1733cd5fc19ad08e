//! Binds the arguments of a launch and submits its waves.

use onchip_core::backend::{Argument, Launch, Span, Wave};
use onchip_core::wgsl::{Access, Binding};
use onchip_core::{Error, Result};
use wgpu::Buffer;

use crate::Program;
use crate::command::{self, Command, Dispatch};
use crate::queue::Queue;
use crate::rewrite::Parameters;
use crate::transfer::USAGES;

/// Keeps a command small, however many waves a launch has.
const WAVES_PER_COMMAND: usize = 64;

/// The bytes of a buffer that are bound for one argument.
struct Window {
    buffer: Buffer,
    offset: u64,
    bytes: u64,
    /// The elements between the start of the window and the start of the argument.
    skew: u64,
}

impl Window {
    fn exactly(span: Span<'_, Buffer>) -> Self {
        Self { buffer: span.memory.clone(), offset: span.offset, bytes: span.bytes & !3, skew: 0 }
    }

    fn whole(buffer: &Buffer) -> Self {
        Self::exactly(Span { memory: buffer, offset: 0, bytes: buffer.size() })
    }

    /// Widens an array that starts at any element, back to an element at which it can be bound.
    fn around(span: Span<'_, Buffer>, binding: &Binding, alignment: u64) -> Self {
        let exact = Self::exactly(span);
        let Some(stride) = binding.stride().filter(|_| !span.offset.is_multiple_of(alignment)) else {
            return exact;
        };
        // The least common multiple, as the alignment is a power of two.
        let period = stride << alignment.trailing_zeros().saturating_sub(stride.trailing_zeros());
        let before = span.offset % period;
        Self { offset: exact.offset - before, bytes: exact.bytes + before, skew: before / stride, ..exact }
    }

    fn entry(&self, binding: u32) -> wgpu::BindGroupEntry<'_> {
        let size = wgpu::BufferSize::new(self.bytes);
        let range = wgpu::BufferBinding { buffer: &self.buffer, offset: self.offset, size };
        wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
    }
}

impl Program {
    pub(crate) fn launch(&self, queue: &Queue, launch: &Launch<'_, Buffer>) -> Result<()> {
        self.check_aliasing(launch)?;
        let layout = &self.interface.parameters;
        let mut parameters = Parameters::new(layout, launch.grid);
        let (mut windows, mut staged) = (Vec::new(), Vec::new());
        for (index, (binding, argument)) in self.kernel.bindings().iter().zip(launch.arguments).enumerate() {
            let span = match *argument {
                Argument::Memory(span) => span,
                Argument::Value(bytes) => {
                    parameters.set_value(index, bytes);
                    continue;
                }
            };
            let mut window =
                Window::around(span, binding, queue.limits.min_storage_buffer_offset_alignment.into());
            // An array of nearly the largest size leaves no room for a skew, so a copy stands in for it.
            if window.bytes > queue.limits.max_storage_buffer_binding_size {
                let copy = queue.alloc(span.bytes, USAGES)?;
                queue.copy(span, Span { memory: &copy, offset: 0, ..span })?;
                window = Window::whole(&copy);
                staged.extend((binding.access() == Access::ReadWrite).then_some((copy, span)));
            }
            if let Some(stride) = binding.stride() {
                let len = span.bytes.saturating_sub(binding.bytes_for(0)) / stride;
                parameters.set_extent(index, window.skew as u32, len as u32);
            }
            windows.push((index as u32, window));
        }
        windows.extend(launch.spill.map(|spill| (self.interface.spill_binding, Window::exactly(spill))));
        self.submit_waves(queue, launch, windows, parameters)?;
        staged
            .iter()
            .try_for_each(|(copy, span)| queue.copy(Span { memory: copy, offset: 0, ..*span }, *span))
    }

    /// wgpu tracks whole buffers, and refuses one that a dispatch both writes and takes as read-only.
    fn check_aliasing(&self, launch: &Launch<'_, Buffer>) -> Result<()> {
        let buffers = |written: bool| {
            self.kernel.bindings().iter().zip(launch.arguments).filter_map(move |(binding, argument)| {
                let Argument::Memory(span) = argument else { return None };
                ((binding.access() == Access::ReadWrite) == written).then_some((binding.name(), span.memory))
            })
        };
        for (output, buffer) in buffers(true) {
            if let Some((input, _)) = buffers(false).find(|&(_, other)| other == buffer) {
                let reason =
                    format!("`{input}` and `{output}` are in one buffer, so wgpu needs both `read_write`");
                return Err(Error::invalid("launch", reason));
            }
        }
        Ok(())
    }

    fn submit_waves(
        &self,
        queue: &Queue,
        launch: &Launch<'_, Buffer>,
        mut windows: Vec<(u32, Window)>,
        mut parameters: Parameters<'_>,
    ) -> Result<()> {
        let uniform = self.parameters.as_ref().map(|buffer| buffer.lock());
        windows
            .extend(uniform.iter().map(|buffer| (self.interface.parameters_binding, Window::whole(buffer))));
        let entries: Vec<_> = windows.iter().map(|(binding, window)| window.entry(*binding)).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        let bind_group = queue.guard(0, || Ok(queue.device.create_bind_group(&descriptor)))?;

        let command = |waves| Command::Launch {
            pipeline: self.pipeline.clone(),
            bind_group: bind_group.clone(),
            waves,
        };
        let widest = queue.limits.max_compute_workgroups_per_dimension;
        let mut waves = launch.waves().map(|wave| (wave, fold(wave, widest))).peekable();
        if let Some(buffer) = &uniform {
            // A write through the queue lands before the whole of the next submission, so it serves one wave.
            return waves.try_for_each(|(wave, groups)| {
                queue.submit(0, |encoder| {
                    queue.raw.write_buffer(buffer, 0, parameters.for_wave(wave, groups.0));
                    command::encode(&[command(vec![Dispatch { immediates: Vec::new(), groups }])], encoder);
                })
            });
        }
        while waves.peek().is_some() {
            let some = waves.by_ref().take(WAVES_PER_COMMAND).map(|(wave, groups)| Dispatch {
                immediates: parameters.for_wave(wave, groups.0).to_vec(),
                groups,
            });
            queue.hold(command(some.collect()))?;
        }
        Ok(())
    }
}

/// The width and rows of a dispatch that covers a wave, with fewer spare groups than rows.
fn fold(wave: Wave, widest: u32) -> (u32, u32) {
    let rows = wave.groups.div_ceil(widest.max(1));
    (wave.groups.div_ceil(rows), rows)
}
