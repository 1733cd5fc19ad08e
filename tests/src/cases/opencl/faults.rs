//! What OpenCL refuses, and that the device works afterwards.

use onchip::{ElementType, Error, NativeKernel, Scratch};

use super::kernel;
use crate::cases::{Case, Scope};
use crate::compare::assert_refused;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("faults::source", Scope::Kernel, source),
        // Oclgrind logs each call that the driver refuses.
        Case::new("faults::arguments", Scope::Device, arguments).heavy(),
        Case::new("faults::out_of_memory", Scope::Device, out_of_memory).heavy(),
    ]
}

const SET: &str = "__kernel void set(__global uint* to, uint value) { *to = value; }";

fn source(rig: &Rig) -> Outcome {
    let refused = |source, element: ElementType, parts: &[&str]| {
        let kernel = kernel(source, "broken");
        let launch = rig.device.launch_native(&kernel, 1, 1).scratch(Scratch::array("row", element, 500));
        assert_refused(launch.plan(), parts);
    };
    let undeclared = "__kernel void broken(__global float* a,\n uint n) {\n *a = row[0];\n *a = missing;\n}";
    refused(undeclared, ElementType::F32, &["does not compile", "broken.cl:4", "missing"]);
    refused(
        "__kernel void broken(void) {}",
        ElementType::new("float", 8, 4),
        &["row_is_planned_with_elements_of_8"],
    );
    refused(
        "__kernel void broken(__local float* tile) {}",
        ElementType::F32,
        &["`tile` is `__local`", "scratch"],
    );
    refused("__kernel void other(void) {}", ElementType::F32, &["no function named `broken`"]);
    Ok(())
}

fn arguments(rig: &Rig) -> Outcome {
    let (kernel, mut buffer) = (NativeKernel::opencl(SET, "set"), rig.device.upload(&[1u32])?);
    let launch = || rig.device.launch_native(&kernel, 1, 1);
    let other = rig.device.upload(&[2u32])?;
    // SAFETY: the last launch matches the kernel, and the others are refused.
    unsafe {
        assert_refused(launch().output(&mut buffer).run(), &["2 parameters", "1 arguments"]);
        assert_refused(launch().value(8u64).value(2u32).run(), &["`to` is a pointer"]);
        assert_refused(launch().output(&mut buffer).input(&other).run(), &["`value` is a value"]);
        assert_refused(launch().output(&mut buffer).value(2u64).run(), &["argument 2 has 8 bytes"]);
        assert_eq!(buffer.item()?, 1);
        launch().output(&mut buffer).value(3u32).run()?;
    }
    assert_eq!(buffer.item()?, 3);
    Ok(())
}

fn out_of_memory(rig: &Rig) -> Outcome {
    assert!(
        matches!(rig.device.zeros::<u8>(1 << 46), Err(Error::OutOfMemory { bytes, .. }) if bytes == 1 << 46)
    );
    assert_eq!(rig.device.upload(&[7u8, 8, 9])?.to_vec()?, [7, 8, 9]);
    Ok(())
}
