//! A mistake gives one message, with the name and the user's line, and changes nothing.

use onchip::{BackendKind, Device, Extent, Kernel, KernelBuilder};

use crate::cases::{Case, Scope};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        // Building a kernel involves no device.
        Case::new("in_the_source", Scope::Device, in_the_source).only(&[BackendKind::Cpu]),
        Case::new("in_the_arguments", Scope::Device, in_the_arguments),
    ]
}

const SOURCE: &str = "override STEP: u32;
struct Params { gain: f32, bias: vec3f }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> points: array<vec3f>;
@group(0) @binding(2) var<storage, read_write> result: array<f32, 2>;
@compute @workgroup_size(1) fn main() {
    result[1] = points[STEP].x * params.gain;
}";

fn user(source: &str) -> KernelBuilder {
    Kernel::wgsl(source).named("user.wgsl")
}

fn in_the_source(_: &Rig) -> Outcome {
    assert_refused(user(SOURCE).build(), &["`STEP`", "not set", "user.wgsl:1:"]);
    assert_refused(user(SOURCE).set("STEP", -1).build(), &["`STEP`", "-1", "user.wgsl:1:"]);
    assert_refused(user(SOURCE).set("STRIDE", 1).build(), &["`STRIDE`", "`STEP`"]);
    assert_refused(user(SOURCE).set("STEP", 1).entry("mian").build(), &["`mian`", "`main`"]);
    for (right, wrong, parts) in [
        ("params.gain;", "params.gain", &["expected `;`", "user.wgsl:8:"][..]),
        ("params.gain", "params.gian", &["`gian`", "user.wgsl:7:"]),
        ("points[STEP].x", "point[STEP].x", &["`point`", "user.wgsl:7:"]),
        ("points[STEP].x", "points[STEP]", &["user.wgsl:7:"]),
        ("result[1]", "points[1].x", &["points[1].x", "user.wgsl:"]),
        ("params.gain;", "subgroupAdd(params.gain);", &["subgroups", "user.wgsl:7:"]),
        ("size(1)", "size(64, 32)", &["2048", "threads per group"]),
    ] {
        assert_refused(user(&SOURCE.replace(right, wrong)).set("STEP", 1).build(), parts);
    }
    Ok(())
}

fn in_the_arguments(rig: &Rig) -> Outcome {
    let (device, kernel) = (&rig.device, user(SOURCE).set("STEP", 1).build()?);
    let params = [3.0f32; 8];
    let points = device.upload(&[[1.0f32; 4], [2.0; 4]])?;
    let (packed, integers) = (device.upload(&[[1.0f32; 3]; 4])?, device.upload(&[1u32; 8])?);
    let foreign = Device::cpu().upload(&[[1.0f32; 4]; 2])?;
    let mut result = rig.guarded(&[-1.0f32; 2])?;
    macro_rules! launch {
        () => {
            device.launch(&kernel, 1).value("params", params).output("result", result.output())
        };
    }

    assert_refused(launch!().run(), &["`points`", "not given", "user.wgsl:4:"]);
    assert_refused(launch!().input("point", &points).run(), &["`point`", "`points`"]);
    assert_refused(launch!().input("points", &integers).run(), &["`points`", "f32", "u32", "user.wgsl:4:"]);
    assert_refused(launch!().input("points", &packed).run(), &["`points`", "16 bytes", "12", "user.wgsl:4:"]);
    assert_refused(launch!().input("points", points.slice(..0)?).run(), &["`points`", "16", "user.wgsl:4:"]);
    assert_refused(launch!().input("points", &foreign).run(), &["`points`", "another device"]);
    assert_refused(launch!().input("points", &points).input("points", &points).run(), &["`points`", "two"]);
    let with_points = || device.launch(&kernel, 1).input("points", &points);
    let short = with_points().value("params", [3.0f32; 4]).output("result", result.output());
    assert_refused(short.run(), &["`params`", "32", "16", "user.wgsl:3:"]);
    let mut one = device.zeros::<f32>(1)?;
    let launch = with_points().value("params", params);
    assert_refused(launch.output("result", &mut one).run(), &["`result`", "8", "4", "user.wgsl:5:"]);
    let launch = with_points().value("params", params);
    assert_refused(launch.input("result", result.input()).run(), &["`result`", "output", "user.wgsl:5:"]);
    let launch = device.launch(&kernel, [1 << 16, 1 << 16]).value("params", params).input("points", &points);
    assert_refused(launch.output("result", result.output()).run(), &["4294967296", "groups"]);
    for (grid, cause) in
        [(Extent::from((1u64 << 32) + 1), "4294967297 groups"), ([1, -1].into(), "-1 groups")]
    {
        let launch = device.launch(&kernel, grid).value("params", params).input("points", &points);
        assert_refused(launch.output("result", result.output()).run(), &[cause]);
    }
    assert_same(&result.read()?, &[-1.0; 2], "after refused launches");

    launch!().input("points", &points).run()?;
    assert_same(&result.read()?, &[-1.0, 6.0], "after a good launch");
    Ok(())
}
