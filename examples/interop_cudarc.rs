//! A kernel launched through cudarc and onchip's operations, on one stream and the same buffers.
//!
//! It needs an NVIDIA GPU.

use onchip::interop::cudarc_0_19::{self as interop, cudarc};
use onchip::{BackendKind, Device};

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

const TRIPLE: &str = r#"
extern "C" __global__ void triple(float* data, unsigned len) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) data[i] *= 3.0f;
}"#;
const LEN: u32 = 10_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // cudarc panics without a driver or NVRTC, where this gives an error.
    Device::open(BackendKind::Cuda, 0)?;

    // What a cudarc program has already.
    let context = CudaContext::new(0)?;
    let stream = context.new_stream()?;
    let triple = context.load_module(cudarc::nvrtc::compile_ptx(TRIPLE)?)?.load_function("triple")?;
    let mut theirs = stream.clone_htod(&vec![1.0f32; LEN as usize])?;

    // Their kernel, then our sum of their buffer.
    let device = interop::device(stream.clone())?;
    let mut launch = stream.launch_builder(&triple);
    // SAFETY: the arguments match, and the kernel stays below `len`.
    unsafe { launch.arg(&mut theirs).arg(&LEN).launch(LaunchConfig::for_num_elems(LEN)) }?;
    let mut sum = device.sum(&interop::borrow(&device, &theirs)?).run()?;

    // Their kernel on our buffer. The stream orders all three, and only the read waits.
    let mut ours = interop::view_mut(&mut sum)?;
    let mut launch = stream.launch_builder(&triple);
    // SAFETY: as above.
    unsafe { launch.arg(&mut ours).arg(&1u32).launch(LaunchConfig::for_num_elems(1)) }?;

    let result = sum.item()?;
    assert_eq!(result, 9.0 * LEN as f32);
    println!("3 x the sum of {LEN} threes is {result}, on {}", device.info());
    Ok(())
}
