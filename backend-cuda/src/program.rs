//! A loaded kernel, and its launch.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::result::{self, function, module};
use cudarc::driver::sys::{self, CUfunction_attribute as Attribute};
use onchip_core::backend::{Argument, Launch};
use onchip_core::emit::{self, Signature};
use onchip_core::native::declared_arrays;
use onchip_core::{Error, Result};

use crate::compiler::Image;
use crate::memory::Memory;
use crate::queue::Queue;

/// CUDA's bounds on a grid.
const GRID_LIMITS: [(&str, u64); 3] =
    [("groups along x", i32::MAX as u64), ("groups along y", 65_535), ("groups along z", 65_535)];
const THREADS_ALONG_Z: u64 = 64;
/// The parameters that say where a wave and its spill memory are.
const MOST_WAVE_PARAMETERS: usize = 5;

/// One kernel parameter, where the driver can copy it from.
enum Parameter<'a> {
    Long(u64),
    Word(u32),
    Bytes(&'a [u8]),
}

impl Parameter<'_> {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Long(long) => bytemuck::bytes_of(long),
            Self::Word(word) => bytemuck::bytes_of(word),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl<'a> From<emit::Parameter<'a, Memory>> for Parameter<'a> {
    fn from(parameter: emit::Parameter<'a, Memory>) -> Self {
        match parameter {
            emit::Parameter::Memory(span) => Self::Long(Memory::address_of(span)),
            emit::Parameter::Word(word) => Self::Word(word),
            emit::Parameter::Bytes(bytes) => Self::Bytes(bytes),
        }
    }
}

/// How a program takes its arguments.
#[derive(Debug)]
pub(crate) enum Interface {
    /// As [`crate::native`] says. The sizes are those of all its parameters, if they are known.
    Native { entry: String, sizes: Option<Vec<usize>> },
    /// As the C emitter says.
    Wgsl(Signature),
}

/// One variant of a kernel, loaded on a device.
#[derive(Debug)]
pub struct Program {
    module: Module,
    function: sys::CUfunction,
    interface: Interface,
    static_bytes: u64,
    /// Registers or launch bounds may hold this below the device's limit.
    most_threads: u64,
}

// SAFETY: modules and functions are handles that the driver lets any thread use.
unsafe impl Send for Program {}
// SAFETY: as above.
unsafe impl Sync for Program {}

impl Program {
    /// Loads a kernel, and lets it have all of the device's `on_chip_bytes`.
    pub(crate) fn load(queue: &Arc<Queue>, image: Image, on_chip_bytes: u64) -> Result<Self> {
        let Image { code, symbol, interface, .. } = image;
        // SAFETY: the code is a whole cubin, or PTX that ends in a zero byte.
        let raw = queue.call("load a kernel", |_| unsafe { module::load_data(code.as_ptr().cast()) })?;
        let module = Module { queue: queue.clone(), raw };
        // SAFETY: the module is loaded, and keeps its function alive.
        queue.call("prepare a kernel", |_| unsafe {
            let function = module::get_function(raw, symbol)?;
            let get = |attribute| function::get_function_attribute(function, attribute).map(|n| n as u64);
            let static_bytes = get(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
            let most_threads = get(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
            // The opt-in is only a permission: occupancy follows what each launch asks for.
            let opt_in = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            function::set_function_attribute(
                function,
                opt_in,
                on_chip_bytes.saturating_sub(static_bytes) as i32,
            )?;
            Ok(Self { module, function, interface, static_bytes, most_threads })
        })
    }

    pub(crate) fn static_bytes(&self) -> u64 {
        self.static_bytes
    }

    /// Enqueues every wave.
    ///
    /// # Safety
    /// As [`onchip_core::Backend::launch`].
    pub(crate) unsafe fn launch(&self, launch: &Launch<'_, Memory>) -> Result<()> {
        let threads = launch.threads.iter().map(|&side| u64::from(side)).product();
        Error::check_limit("launch", "threads per group of this kernel", threads, self.most_threads)?;
        match &self.interface {
            Interface::Wgsl(signature) => launch.waves().try_for_each(|wave| {
                let mut parameters = Vec::with_capacity(2 * launch.arguments.len() + MOST_WAVE_PARAMETERS);
                signature.parameters(launch, wave).for_each(|parameter| parameters.push(parameter.into()));
                // SAFETY: the emitter made the kernel for these parameters, and checks its indices.
                unsafe { self.enqueue(launch, signature.geometry(launch, wave), &parameters) }
            }),
            Interface::Native { entry, sizes } => {
                check_geometry(launch)?;
                let mut parameters = native_parameters(launch);
                if let Some(sizes) = sizes {
                    let added = parameters.len() - launch.arguments.len();
                    check_arguments(entry, &sizes[..sizes.len().saturating_sub(added)], launch.arguments)?;
                }
                if launch.spill.is_none() {
                    // SAFETY: the caller vouches for the arguments, and the rest were made for this variant.
                    return unsafe { self.enqueue(launch, (launch.grid, launch.threads), &parameters) };
                }
                let first = parameters.len() - 2;
                launch.waves().try_for_each(|wave| {
                    parameters[first] = Parameter::Word(wave.first);
                    // SAFETY: as above, and the spill memory has a slice for each group of the wave.
                    unsafe { self.enqueue(launch, ([wave.groups, 1, 1], launch.threads), &parameters) }
                })
            }
        }
    }

    /// # Safety
    /// The parameters must be the kernel's, and the kernel must stay within its memory.
    unsafe fn enqueue(
        &self,
        launch: &Launch<'_, Memory>,
        (grid, threads): ([u32; 3], [u32; 3]),
        parameters: &[Parameter<'_>],
    ) -> Result<()> {
        let mut pointers: Vec<*mut c_void> =
            parameters.iter().map(|parameter| parameter.bytes().as_ptr().cast_mut().cast()).collect();
        let on_chip_bytes = launch.plan.on_chip_bytes() as u32;
        // SAFETY: the driver only reads the parameters, and does so before it returns.
        self.module.queue.call("launch a kernel", |stream| unsafe {
            result::launch_kernel(
                self.function,
                grid.into(),
                threads.into(),
                on_chip_bytes,
                stream,
                &mut pointers,
            )
        })
    }
}

/// A grid that spills is launched flat, but a change of placement should not change what is allowed.
fn check_geometry(launch: &Launch<'_, Memory>) -> Result<()> {
    for ((what, limit), side) in GRID_LIMITS.into_iter().zip(launch.grid) {
        Error::check_limit("launch", what, side.into(), limit)?;
    }
    Error::check_limit("launch", "threads along z", launch.threads[2].into(), THREADS_ALONG_Z)
}

/// The parameters of a native kernel's first wave.
fn native_parameters<'a>(launch: &'a Launch<'_, Memory>) -> Vec<Parameter<'a>> {
    let own = launch.arguments.iter().map(|argument| match argument {
        Argument::Memory(span) => Parameter::Long(Memory::address_of(*span)),
        Argument::Value(bytes) => Parameter::Bytes(bytes),
    });
    // The schedule keeps a slice under 4 GiB.
    let offsets = declared_arrays(launch.plan).map(|array| Parameter::Word(array.offset() as u32));
    let mut parameters =
        Vec::with_capacity(launch.arguments.len() + launch.plan.arrays().len() + MOST_WAVE_PARAMETERS);
    parameters.extend(own);
    parameters.extend(offsets);
    if let Some(spill) = launch.spill {
        parameters.extend([
            Parameter::Long(Memory::address_of(spill)),
            Parameter::Long(launch.plan.slice_stride()),
            Parameter::Word(0),
            Parameter::Bytes(bytemuck::bytes_of(&launch.grid)),
        ]);
    }
    parameters
}

/// Refuses arguments that differ in number or size from the kernel's own parameters.
fn check_arguments(entry: &str, sizes: &[usize], arguments: &[Argument<'_, Memory>]) -> Result<()> {
    let mismatch = |why| Err(Error::kernel(entry, format!("kernel `{entry}` {why}")));
    if sizes.len() != arguments.len() {
        return mismatch(format!("has {} parameters, and was given {}", sizes.len(), arguments.len()));
    }
    for (position, (&size, argument)) in (1..).zip(sizes.iter().zip(arguments)) {
        let (given, kind) = match argument {
            Argument::Memory(_) => (size_of::<sys::CUdeviceptr>(), "a pointer"),
            Argument::Value(bytes) => (bytes.len(), "a value"),
        };
        if given != size {
            return mismatch(format!(
                "takes {size} bytes as parameter {position}, and was given {kind} of {given} bytes"
            ));
        }
    }
    Ok(())
}

#[derive(Debug)]
struct Module {
    queue: Arc<Queue>,
    raw: sys::CUmodule,
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is unloaded once, after the wait has ended every launch of it.
        self.queue.release("unload a kernel", |stream| unsafe {
            result::stream::synchronize(stream)?;
            module::unload(self.raw)
        });
    }
}
