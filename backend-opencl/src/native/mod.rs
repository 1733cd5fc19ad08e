//! Gives an OpenCL C kernel its scratch arrays, and pointers that start at any element.
//!
//! The entry point gains parameters after its own: the on-chip block if it has one, the spill memory and
//! the slice stride if the plan spills, the offset of each array, and the offset of each of its own
//! pointers. Its body gains a pointer to each array, and moves its own pointers by their offsets.

use ocl::ffi;
use onchip_core::backend::{Argument, Launch};
use onchip_core::native::{Dialect, NativeKernel, declared_arrays};
use onchip_core::{ElementType, Error, Placement, Plan, Result, Space};

use crate::Memory;
use crate::kernel::{Failure, Kernel};
use crate::program::Compiler;
use crate::queue::Queue;

const HEADER: &str = include_str!("onchip.cl");
const WAVES: &str = include_str!("waves.cl");

/// The alignment of the on-chip block, which is a parameter of type `uint4*`.
const BLOCK_ALIGN: u64 = 16;
/// In waves, the grid's y and z share one word of the launch's offset.
const MAX_GRID_SIDE: u32 = 0xffff;

/// One of the kernel's own parameters.
struct Parameter {
    name: String,
    /// The address space that it points to, if it is a pointer.
    space: Option<&'static str>,
}

/// What a launch needs to know of a native kernel.
pub(crate) struct Interface {
    own: Vec<Parameter>,
    /// The local memory that it takes beside the planned arrays.
    pub static_bytes: u64,
}

impl Interface {
    /// Builds a variant of the kernel.
    ///
    /// Only the compiler knows the names of the kernel's pointers, which may come from macros. So it is
    /// built once to ask, and again to give them their offsets.
    pub fn build(compiler: &Compiler, kernel: &NativeKernel, plan: &Plan) -> Result<(Kernel, Self), Failure> {
        for array in declared_arrays(plan).filter(|array| array.space() == Space::Global) {
            let what = "bytes of alignment for a spilled array";
            Error::check_limit("launch", what, array.scratch().align(), compiler.buffer_align)?;
        }
        let build = |own: &[Parameter]| {
            let source = source(kernel, plan, own)?;
            let built = Kernel::build(compiler, &source, kernel.entry(), "-cl-kernel-arg-info");
            built.map_err(|failure| match failure {
                Failure::Source(log) => Failure::Source(relocate(&log, &source)),
                other => other,
            })
        };
        let mut own = build(&[])?.parameters()?;
        own.truncate(own.len().saturating_sub(scratch_parameters(plan).len()));
        let own = own.into_iter().map(|(name, space)| match space {
            ffi::CL_KERNEL_ARG_ADDRESS_GLOBAL => Ok(Parameter { name, space: Some("__global") }),
            ffi::CL_KERNEL_ARG_ADDRESS_CONSTANT => Ok(Parameter { name, space: Some("__constant") }),
            ffi::CL_KERNEL_ARG_ADDRESS_LOCAL => Err(Failure::Source(format!(
                "its parameter `{name}` is `__local`; remove it, and declare a scratch array of that name"
            ))),
            _ => Ok(Parameter { name, space: None }),
        });
        let own = own.collect::<Result<Vec<_>, _>>()?;
        let built = build(&own)?;

        let declared = built.property(ffi::CL_KERNEL_LOCAL_MEM_SIZE)?;
        // The device's limits already leave room for the driver's own few bytes.
        let declared = if declared <= compiler.reserved_bytes / 4 { 0 } else { declared };
        Ok((
            built,
            Self { own, static_bytes: declared.next_multiple_of(BLOCK_ALIGN) + alignment_slack(plan) },
        ))
    }

    fn check_arguments(&self, arguments: &[Argument<'_, Memory>]) -> Result<()> {
        let (wanted, given) = (self.own.len(), arguments.len());
        if wanted != given {
            let reason = format!("the kernel has {wanted} parameters, but was given {given} arguments");
            return Err(Error::invalid("launch", reason));
        }
        for (Parameter { name, space }, argument) in self.own.iter().zip(arguments) {
            let fault = match (space, argument) {
                (Some(_), Argument::Value(_)) => "is a pointer, but was given a value",
                (None, Argument::Memory(_)) => "is a value, but was given a buffer",
                _ => continue,
            };
            return Err(Error::invalid("launch", format!("parameter `{name}` {fault}")));
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Backend::launch`](onchip_core::Backend::launch).
    pub unsafe fn launch(
        &self,
        kernel: &mut Kernel,
        queue: &Queue,
        launch: &Launch<'_, Memory>,
    ) -> Result<()> {
        self.check_arguments(launch.arguments)?;
        let (plan, mut call) = (launch.plan, kernel.call());
        launch.arguments.iter().try_for_each(|argument| match argument {
            Argument::Memory(span) => call.buffer(span.memory),
            Argument::Value(bytes) => call.value(bytes),
        })?;
        if block_align(plan).is_some() {
            call.local(plan.on_chip_bytes() + alignment_slack(plan))?;
        }
        if let Some(spill) = launch.spill {
            call.buffer(spill.memory)?;
            call.value(&plan.slice_stride().to_ne_bytes())?;
        }
        // A slice is at most 1 GiB.
        declared_arrays(plan).try_for_each(|array| call.value(&(array.offset() as u32).to_ne_bytes()))?;
        launch.arguments.iter().try_for_each(|argument| match argument {
            Argument::Memory(span) => call.value(&span.offset.to_ne_bytes()),
            Argument::Value(_) => Ok(()),
        })?;

        if launch.spill.is_none() {
            // SAFETY: the caller vouches for the kernel and its arguments.
            return unsafe { call.enqueue(queue, launch.grid, launch.threads, [0; 3]) };
        }
        let [x, y, z] = launch.grid;
        let what = "groups along y or z, in an OpenCL C kernel that spills,";
        Error::check_limit("launch", what, y.max(z).into(), MAX_GRID_SIDE.into())?;
        launch.waves().try_for_each(|wave| {
            // SAFETY: as above, and the spill memory has a slice for each group of a wave.
            unsafe { call.enqueue(queue, [wave.groups, 1, 1], launch.threads, [wave.first, x, y | z << 16]) }
        })
    }
}

/// The alignment that the on-chip arrays need, if there are any.
fn block_align(plan: &Plan) -> Option<u64> {
    let on_chip = declared_arrays(plan).filter(|array| array.space() == Space::OnChip);
    on_chip.map(|array| array.scratch().align()).max()
}

/// The bytes that may be skipped to align the on-chip block.
fn alignment_slack(plan: &Plan) -> u64 {
    block_align(plan).map_or(0, |align| align.saturating_sub(BLOCK_ALIGN))
}

fn scratch_parameters(plan: &Plan) -> Vec<String> {
    let mut parameters = Vec::new();
    parameters.extend(block_align(plan).map(|_| "__local uint4* onchip_block".into()));
    if plan.spills() {
        parameters.extend(["__global uchar* onchip_spill", "ulong onchip_stride"].map(String::from));
    }
    parameters.extend((0..declared_arrays(plan).count()).map(|i| format!("uint onchip_offset_{i}")));
    parameters
}

/// The whole source of one variant of a kernel, with offsets for the pointers among `own`.
fn source(kernel: &NativeKernel, plan: &Plan, own: &[Parameter]) -> Result<String> {
    let (mut parameters, mut prologue) = (scratch_parameters(plan), Vec::new());
    for (i, Parameter { name, space }) in own.iter().enumerate() {
        if let Some(space) = space {
            parameters.push(format!("ulong onchip_start_{i}"));
            prologue.push(format!("*({space} uchar**)&{name} += onchip_start_{i};"));
        }
    }
    if let Some(align) = block_align(plan).filter(|&align| align > BLOCK_ALIGN) {
        prologue.push(format!("onchip_block += (0 - (size_t)onchip_block) % {align} / {BLOCK_ALIGN};"));
    }
    let mut ahead = format!("#line 1 \"onchip.cl\"\n{HEADER}{}", if plan.spills() { WAVES } else { "" });
    for (i, array) in declared_arrays(plan).enumerate() {
        ahead += &format!("#define ONCHIP_SPACE_{} {}\n", array.name(), qualifier(array));
        prologue.push(declare(array, plan, i));
    }
    Ok(ahead + &kernel.instrument(&parameters.join(", "), &prologue.join(" "))?)
}

/// Applies the `#line` directive before the user's source to the log of a compiler that ignores it.
fn relocate(log: &str, source: &str) -> String {
    let directives =
        source.lines().zip(1usize..).filter_map(|(line, at)| Some((line.strip_prefix("#line 1 ")?, at)));
    // The first is the header's.
    let Some((file, ahead)) = directives.take(2).last() else { return log.into() };
    let relocated = |message: &str| {
        // What NVIDIA's driver and Oclgrind call the source.
        let place = ["<kernel>:", "input.cl:"].iter().find_map(|name| message.strip_prefix(name))?;
        let (line, rest) = place.split_once(':')?;
        let line = line.parse::<usize>().ok().filter(|&line| line > ahead)? - ahead;
        Some(format!("{}:{line}:{rest}", file.trim_matches('"')))
    };
    log.split_inclusive('\n').map(|message| relocated(message).unwrap_or_else(|| message.into())).collect()
}

fn qualifier(array: &Placement) -> &'static str {
    if array.space() == Space::OnChip { "__local" } else { "__global" }
}

/// OpenCL's own vectors of three have the size of four, as WGSL's do. The packed ones are in the header.
fn type_name(element: &ElementType) -> &str {
    match (element.name(), element.bytes()) {
        ("f16", _) => "half",
        ("vec2f", _) => "float2",
        ("vec3f", _) => "float3",
        ("vec4f", _) => "float4",
        ("vec2i", _) => "int2",
        ("vec3i", _) => "int3",
        ("vec4i", _) => "int4",
        ("vec2u", _) => "uint2",
        ("vec3u", _) => "uint3",
        ("vec4u", _) => "uint4",
        ("float3", 12) => "onchip_float3",
        ("int3", 12) => "onchip_int3",
        ("uint3", 12) => "onchip_uint3",
        ("double3", 24) => "onchip_double3",
        _ => Dialect::OpenCl.type_name(element),
    }
}

/// Checks the array's type, and declares a pointer to its first element or row.
fn declare(array: &Placement, plan: &Plan, index: usize) -> String {
    let (scratch, name, space) = (array.scratch(), array.name(), qualifier(array));
    let (ty, bytes, align) = (type_name(scratch.element()), scratch.element().bytes(), scratch.align());
    let address = match array.space() {
        Space::OnChip => format!("(__local uchar*)onchip_block + onchip_offset_{index}"),
        _ if plan.spills() => {
            format!("onchip_spill + onchip_slice() * onchip_stride + onchip_offset_{index}")
        }
        // The array is empty.
        _ => "0".into(),
    };
    let inner: String = scratch.dimensions().skip(1).map(|len| format!("[{len}]")).collect();
    format!(
        "typedef char scratch_array_{name}_is_planned_with_elements_of_{bytes}_bytes_aligned_to_{align}\
         [(sizeof({ty}) == {bytes}) & (__alignof__({ty}) <= {align}) ? 1 : -1]; \
         {space} {ty} (*const {name}){inner} = ({space} {ty} (*){inner})({address});"
    )
}
