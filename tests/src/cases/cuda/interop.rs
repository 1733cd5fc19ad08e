//! Sharing a stream and buffers with cudarc, and launching through it from a plan alone.

use onchip::interop::cudarc_0_19::cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use onchip::interop::cudarc_0_19::{self as interop, cudarc};
use onchip::{Slice, SliceMut};

use super::{Case, Scope, case, words};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        case("cudarc_memory_is_borrowed", Scope::Device, cudarc_memory_is_borrowed),
        case("buffers_are_lent_to_cudarc", Scope::Device, buffers_are_lent_to_cudarc),
        case("cudarc_refusals", Scope::Device, cudarc_refusals),
        case("a_plan_alone_is_enough", Scope::Kernel, a_plan_alone_is_enough),
    ]
}

fn cudarc_memory_is_borrowed(_: &Rig) -> Outcome {
    let context = CudaContext::new(0)?;
    for theirs in [context.new_stream()?, context.default_stream()] {
        let device = interop::device(theirs.clone())?;
        assert_refused(
            interop::borrow(&device, &context.new_stream()?.clone_htod(&[1u32])?),
            &["another stream"],
        );
        let mut numbers = theirs.clone_htod(&(0..1000u32).collect::<Vec<_>>())?;
        // A view that starts off the 16-byte grid.
        let sum = device.sum(&interop::borrow(&device, &numbers.slice(3..))?).run()?;
        assert_eq!(sum.item()?, (3..1000).sum::<u64>());

        SliceMut::from(&mut interop::borrow_mut(&device, &mut numbers.slice_mut(65..67))?).write(&[7, 8])?;
        assert_eq!(theirs.clone_dtoh(&numbers.slice(64..68))?, [64, 7, 8, 67]);
        assert_eq!(Slice::from(&interop::borrow(&device, &numbers)?).len(), 1000);
    }
    Ok(())
}

fn buffers_are_lent_to_cudarc(rig: &Rig) -> Outcome {
    let ours = interop::stream(&rig.device)?;
    for stream in [ours.clone(), ours.context().new_stream()?] {
        let mut buffer = rig.device.upload(&[1u32, 2, 3, 4])?;
        assert_eq!(stream.clone_dtoh(&interop::view(buffer.slice(1..)?)?)?, [2, 3, 4]);
        stream.memcpy_htod(&[20u32, 30], &mut interop::view_mut(buffer.slice_mut(1..3)?)?)?;
        assert_eq!(buffer.to_vec()?, [1, 20, 30, 4]);
    }
    Ok(())
}

fn cudarc_refusals(rig: &Rig) -> Outcome {
    let stream = interop::stream(&rig.device)?;
    assert_refused(interop::device(stream.context().per_thread_stream()), &["per-thread stream"]);
    assert_refused(interop::stream(&rig.oracle), &["is not a CUDA device"]);
    assert_refused(interop::view(&rig.oracle.upload(&[1u32])?), &["is not a CUDA device"]);
    assert_refused(interop::borrow(&rig.oracle, &stream.clone_htod(&[1u32])?), &["is not a CUDA device"]);
    Ok(())
}

fn a_plan_alone_is_enough(rig: &Rig) -> Outcome {
    const GROUPS: u32 = 10;
    const LEN: u32 = 300;
    let planner = rig.device.planner().with_spill_limit(8192);
    let plan = planner.plan(&[words("a", LEN), words("b", LEN)])?;
    let source = format!(
        "extern \"C\" __global__ void own(unsigned* out, unsigned char* spill, unsigned first) {{
            {}
            const unsigned group = first + blockIdx.x, i = threadIdx.x;
            a[i] = i;
            b[i] = 1000 * group;
            __syncthreads();
            out[group * {LEN} + i] = a[{LEN} - 1 - i] + b[{LEN} - 1 - i];
        }}",
        onchip::emit::cuda_declarations(&plan)?
    );
    let stream = interop::stream(&rig.device)?;
    let function = stream.context().load_module(cudarc::nvrtc::compile_ptx(source)?)?.load_function("own")?;
    let mut out = rig.poisoned::<u32>((GROUPS * LEN) as usize)?;
    let mut spill = rig.device.zeros::<u8>(plan.spill_bytes(GROUPS.into()) as usize)?;
    let (mut out_view, mut spill_view) = (interop::view_mut(out.output())?, interop::view_mut(&mut spill)?);
    for first in (0..GROUPS).step_by(plan.groups_per_wave() as usize) {
        let config = LaunchConfig {
            grid_dim: (plan.groups_per_wave().min(GROUPS - first), 1, 1),
            block_dim: (LEN, 1, 1),
            shared_mem_bytes: plan.on_chip_bytes() as u32,
        };
        let mut launch = stream.launch_builder(&function);
        // SAFETY: the arguments match, and the memory has the sizes that the plan asks for.
        unsafe { launch.arg(&mut out_view).arg(&mut spill_view).arg(&first).launch(config) }?;
    }
    let expected: Vec<_> = (0..GROUPS * LEN).map(|i| LEN - 1 - i % LEN + 1000 * (i / LEN)).collect();
    assert_same(&out.read()?, &expected, "the reversed rows");
    Ok(())
}
