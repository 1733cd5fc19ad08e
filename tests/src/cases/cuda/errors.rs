//! Mistakes in a CUDA C++ kernel or its launch.

use std::process::Command;

use onchip::{ElementType, Error, Extent, NativeKernel, NativeLaunch, Scratch, Space};

use super::{Case, Scope, case, floats};
use crate::compare::assert_refused;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        case("messages_keep_line_numbers", Scope::Kernel, messages_keep_line_numbers),
        case("declarations_are_checked", Scope::Device, declarations_are_checked),
        case("launches_are_checked", Scope::Kernel, launches_are_checked),
        case("launch_bounds_are_checked", Scope::Device, launch_bounds_are_checked).needs_gpu(),
        case("a_fault_loses_the_device", Scope::Device, a_fault_loses_the_device).heavy(),
    ]
}

const SET: &str = "__global__ void __launch_bounds__(128) set(float* out, float value) {
    cell[0] = value;
    *out = cell[0];
}";

fn messages_keep_line_numbers(rig: &Rig) -> Outcome {
    let source =
        "// One.\n__global__ void broken(\n    float* out) {\n    *out = cell[0];\n    *out += missing;\n}";
    let kernel = NativeKernel::cuda(source, "broken").named("mine.cu").define("UNUSED", 1);
    let result = rig.device.launch_native(&kernel, 1, 1).scratch(floats("cell", 1000)).plan();
    assert_refused(result, &["`broken` does not compile", "mine.cu(5)", "missing"]);
    Ok(())
}

fn declarations_are_checked(rig: &Rig) -> Outcome {
    let plan =
        |entry, array| rig.device.launch_native(&NativeKernel::cuda(SET, entry), 1, 1).scratch(array).plan();
    assert_refused(plan("get", floats("cell", 1)), &["no function named `get`"]);
    assert_refused(plan("set", floats("cell; //", 1)), &["not a C identifier"]);
    for (bytes, align) in [(8, 4), (4, 2)] {
        let array = Scratch::array("cell", ElementType::new("float", bytes, align), 1);
        assert_refused(plan("set", array), &[&format!("cell is planned with elements of {bytes} bytes")]);
    }
    assert_refused(
        plan("set", floats("cell", 1 << 20).pinned(Space::OnChip)),
        &["`cell`", "4194304 bytes wanted"],
    );
    let other = NativeKernel::opencl("__kernel void k() {}", "k");
    assert_refused(rig.device.launch_native(&other, 1, 1).plan(), &["OpenCL C"]);
    Ok(())
}

fn launches_are_checked(rig: &Rig) -> Outcome {
    let kernel = NativeKernel::cuda(SET, "set");
    let mut out = rig.device.upload(&[1.0f32])?;
    type Finish = fn(NativeLaunch<'_>) -> NativeLaunch<'_>;
    let mut run = |groups: Extent, threads: Extent, finish: Finish| {
        let launch = rig.device.launch_native(&kernel, groups, threads).scratch(floats("cell", 1000));
        // SAFETY: the one launch that is not refused matches the kernel, which writes one element.
        unsafe { finish(launch.output(&mut out)).run() }.and_then(|()| out.item())
    };
    let (one, right): (Extent, Finish) = (1.into(), |launch| launch.value(2.0f32));
    assert_refused(run(one, one, |launch| launch), &["`set` has 2 parameters, and was given 1"]);
    assert_refused(run(one, one, |launch| launch.value(2.0f32).value(3)), &["was given 3"]);
    assert_refused(run(one, one, |launch| launch.value(2.0f64)), &["4 bytes as parameter 2", "8 bytes"]);
    assert_refused(run(one, [1, 1, 65].into(), right), &["65 threads along z"]);
    assert_refused(run([1, 65_536].into(), one, right), &["65536 groups along y"]);
    assert_refused(run(one, (-32).into(), right), &["-32 threads"]);
    assert_eq!(run(0.into(), one, right)?, 1.0);
    assert_eq!(run(one, one, right)?, 2.0);
    Ok(())
}

fn launch_bounds_are_checked(rig: &Rig) -> Outcome {
    let kernel = NativeKernel::cuda("__global__ void __launch_bounds__(128) idle() {}", "idle");
    // SAFETY: the kernel touches no memory.
    let run = |threads| unsafe { rig.device.launch_native(&kernel, 1, threads).run() };
    assert_refused(run(129), &["129 threads", "128"]);
    Ok(run(128)?)
}

/// A fault ends CUDA for the whole process, so the case runs itself again in a child.
fn a_fault_loses_the_device(rig: &Rig) -> Outcome {
    const IN_CHILD: &str = "ONCHIP_FAULT_HERE";
    if std::env::var_os(IN_CHILD).is_none() {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("native::a_fault_loses_the_device").env(IN_CHILD, "1").env("ONCHIP_ONLY", "cuda");
        let output = command.output()?;
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
        return Ok(());
    }
    let device = &rig.device;
    let data = device.upload(&[1u32])?;
    let kernel = NativeKernel::cuda("__global__ void fault() { __trap(); }", "fault");
    // SAFETY: the kernel touches no memory.
    let fault = || unsafe { device.launch_native(&kernel, 1, 1).run() };
    let first = fault().and_then(|()| data.item().map(drop));
    for result in
        [first, device.synchronize(), data.item().map(drop), device.zeros::<u32>(1).map(drop), fault()]
    {
        assert!(matches!(result, Err(Error::DeviceLost { .. })), "{result:?}");
    }
    Ok(())
}
