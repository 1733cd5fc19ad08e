//! How a translated kernel is launched.

use crate::backend::{Argument, Launch, Span, Wave};
use crate::wgsl::Kernel;

/// The most groups along y and z that every device launches.
const MAX_GRID_SIDE: u32 = 65_535;

/// One parameter of a translated kernel.
#[derive(Debug)]
pub enum Parameter<'a, M> {
    /// In CUDA a pointer. In OpenCL two parameters: the buffer, and the byte offset as a `ulong`.
    Memory(Span<'a, M>),
    /// A uniform, by value.
    Bytes(&'a [u8]),
    /// A `uint`.
    Word(u32),
}

/// The runtime-sized array that a binding is or ends in.
#[derive(Debug, Clone, Copy)]
struct Tail {
    offset: u64,
    stride: u64,
}

/// Turns a [`Launch`] into the parameters and the grid of a translated kernel.
#[derive(Debug, Clone)]
pub struct Signature {
    tails: Vec<Option<Tail>>,
}

impl Signature {
    pub(super) fn new(kernel: &Kernel) -> Self {
        let tails = kernel.bindings().iter();
        let tails =
            tails.map(|binding| Some(Tail { stride: binding.stride()?, offset: binding.bytes_for(0) }));
        Self { tails: tails.collect() }
    }

    /// Every parameter of one wave, in order: each binding, followed by its length if it has one; the
    /// spill memory if there is any; the wave's first group; and the grid.
    pub fn parameters<'a, M>(
        &'a self,
        launch: &'a Launch<'a, M>,
        wave: Wave,
    ) -> impl Iterator<Item = Parameter<'a, M>> {
        let bindings =
            launch.arguments.iter().zip(&self.tails).flat_map(|(argument, tail)| match *argument {
                Argument::Value(bytes) => [Some(Parameter::Bytes(bytes)), None],
                Argument::Memory(span) => {
                    let len = tail.map(|tail| ((span.bytes - tail.offset) / tail.stride) as u32);
                    [Some(Parameter::Memory(span)), len.map(Parameter::Word)]
                }
            });
        let [x, y, z] = launch.grid;
        let words = [wave.first, x, y, z].map(Parameter::Word);
        bindings.flatten().chain(launch.spill.map(Parameter::Memory)).chain(words)
    }

    /// The groups, and the threads per group, to launch a wave with.
    ///
    /// Groups are flat, since devices limit their sides. So are waves, except that a whole grid keeps its
    /// shape where it can, which spares each thread the divisions that rebuild its group's position.
    pub fn geometry<M>(&self, launch: &Launch<'_, M>, wave: Wave) -> ([u32; 3], [u32; 3]) {
        let [x, y, z] = launch.grid;
        let keeps_shape = launch.spill.is_none() && wave.groups == x * y * z && y.max(z) <= MAX_GRID_SIDE;
        let grid = if keeps_shape { launch.grid } else { [wave.groups, 1, 1] };
        (grid, [launch.threads.iter().product(), 1, 1])
    }
}
