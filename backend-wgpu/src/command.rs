//! Work that waits to be encoded.

use wgpu::{BindGroup, Buffer, CommandEncoder, ComputePipeline};

/// One wave of a kernel.
pub(crate) struct Dispatch {
    /// Empty if the parameters are in a uniform buffer. The wave must then be submitted with the write that fills it.
    pub immediates: Vec<u8>,
    pub groups: (u32, u32),
}

pub(crate) enum Command {
    Launch { pipeline: ComputePipeline, bind_group: BindGroup, waves: Vec<Dispatch> },
    Copy { from: Buffer, from_offset: u64, to: Buffer, to_offset: u64, bytes: u64 },
    Zero { to: Buffer, offset: u64, bytes: u64 },
}

/// Dispatches that follow one another share a pass, since each pass costs the driver several command buffers.
/// wgpu still puts a barrier between two of them wherever one writes a buffer that the other binds.
pub(crate) fn encode(commands: &[Command], encoder: &mut CommandEncoder) {
    let mut open = None;
    for command in commands {
        match command {
            Command::Launch { pipeline, bind_group, waves } => {
                let pass = open
                    .get_or_insert_with(|| encoder.begin_compute_pass(&Default::default()).forget_lifetime());
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bind_group, &[]);
                for Dispatch { immediates, groups: (width, rows) } in waves {
                    if !immediates.is_empty() {
                        pass.set_immediates(0, immediates);
                    }
                    pass.dispatch_workgroups(*width, *rows, 1);
                }
            }
            Command::Copy { from, from_offset, to, to_offset, bytes } => {
                drop(open.take());
                encoder.copy_buffer_to_buffer(from, *from_offset, to, *to_offset, *bytes);
            }
            Command::Zero { to, offset, bytes } => {
                drop(open.take());
                encoder.clear_buffer(to, *offset, Some(*bytes));
            }
        }
    }
}
