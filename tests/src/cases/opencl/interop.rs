//! Sharing a queue and buffers with ocl.

use std::time::Duration;

use onchip::interop::ocl_0_19::{self, ocl};
use onchip::{Device, Error, Kernel};

use crate::cases::{Case, Scope};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("interop::kernels_take_turns", Scope::Device, kernels_take_turns),
        Case::new("interop::buffers_outlive_either_handle", Scope::Device, buffers_outlive_either_handle),
        Case::new("interop::refusals", Scope::Device, refusals),
        Case::new("interop::calls_do_not_wait", Scope::Device, calls_do_not_wait).heavy(),
    ]
}

/// A queue on the rig's device, in a new context, as a caller would make it.
fn new_queue(rig: &Rig, properties: Option<ocl::CommandQueueProperties>) -> Outcome<ocl::Queue> {
    let ours = ocl_0_19::queue(&rig.device)?;
    let platform = ours.context().platform()?.ok_or("the context has no platform")?;
    let context = ocl::Context::builder().platform(platform).devices(ours.device()).build()?;
    Ok(ocl::Queue::new(&context, ours.device(), properties)?)
}

fn their_buffer(queue: &ocl::Queue, data: &[u32], flags: ocl::MemFlags) -> ocl::Result<ocl::Buffer<u32>> {
    ocl::Buffer::builder().queue(queue.clone()).flags(flags).len(data.len()).copy_host_slice(data).build()
}

fn download(buffer: &ocl::Buffer<u32>) -> ocl::Result<Vec<u32>> {
    let mut data = vec![0; buffer.len()];
    buffer.read(&mut data).enq()?;
    Ok(data)
}

fn increment() -> onchip::Result<Kernel> {
    Kernel::wgsl(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
         @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1; }",
    )
    .build()
}

fn kernels_take_turns(rig: &Rig) -> Outcome {
    let queue = new_queue(rig, None)?;
    let (device, data) = (ocl_0_19::device(&queue)?, rig.random(64, |rng| rng.u32(..1000)));
    assert_eq!(device.info(), rig.device.info());
    let theirs = their_buffer(&queue, &data, ocl::flags::MEM_READ_WRITE)?;
    let mut ours = ocl_0_19::import(&device, &theirs)?;

    let source = "__kernel void triple(__global uint* data) { data[get_global_id(0)] *= 3; }";
    let program = ocl::Program::builder().src(source).build(&queue.context())?;
    let mut triple = ocl::Kernel::builder();
    let triple = triple.program(&program).name("triple").queue(queue.clone()).arg(&theirs);
    let (triple, increment) = (triple.global_work_size(data.len()).build()?, increment()?);
    let took = device.time(|| {
        (0..3).try_for_each(|_| {
            // SAFETY: there is one thread for each element.
            unsafe { triple.enq() }.expect("the kernel is enqueued");
            device.launch(&increment, 16).output("data", &mut ours).run()
        })
    })?;
    assert!(took > Duration::ZERO);
    assert_same(&download(&theirs)?, &data.iter().map(|x| 27 * x + 13).collect::<Vec<_>>(), "data");
    let stats = device.stats();
    assert_eq!((stats.allocations, stats.bytes_uploaded, stats.bytes_downloaded), (0, 0, 0));
    Ok(())
}

fn buffers_outlive_either_handle(rig: &Rig) -> Outcome {
    let mut ours = rig.device.upload(&[1u32, 2, 3])?;
    let exported = ocl_0_19::export(&ours)?;
    ours.slice_mut(1..2)?.write(&[20])?;
    drop(ours);
    assert_eq!(download(&exported)?, [1, 20, 3]);
    let imported = ocl_0_19::import(&rig.device, &exported)?;
    exported.write(&[30][..]).offset(2).enq()?;
    drop(exported);
    assert_eq!(imported.to_vec()?, [1, 20, 30]);
    Ok(())
}

fn refusals(rig: &Rig) -> Outcome {
    let foreign = their_buffer(&new_queue(rig, None)?, &[1], ocl::flags::MEM_READ_WRITE)?;
    assert_refused(ocl_0_19::import(&rig.device, &foreign), &["another context"]);
    let read_only = their_buffer(ocl_0_19::queue(&rig.device)?, &[1], ocl::flags::MEM_READ_ONLY)?;
    assert_refused(ocl_0_19::import(&rig.device, &read_only), &["flags"]);
    assert_refused(ocl_0_19::export(&rig.device.zeros::<u32>(0)?), &["empty"]);
    assert_refused(ocl_0_19::queue(&Device::cpu()), &["not an OpenCL device"]);
    let unordered = new_queue(rig, Some(ocl::flags::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))?;
    assert_refused(ocl_0_19::device(&unordered), &["out of order"]);
    Ok(())
}

/// The queue is held up by an event that is set only after the calls have returned.
fn calls_do_not_wait(rig: &Rig) -> Outcome {
    let queue = new_queue(rig, None)?;
    let (device, increment) = (ocl_0_19::device(&queue)?, increment()?);
    let mut data = device.zeros::<u32>(4)?;
    let mut calls = || -> Result<(), Error> {
        data.write(&[1, 2, 3, 4])?;
        device.launch(&increment, 1).output("data", &mut data).run()
    };
    calls()?;
    let gate = ocl::Event::user(&queue.context())?;
    let _held = queue.enqueue_marker(Some(&gate))?;
    let (done, returned) = std::sync::mpsc::channel();
    let outcome = std::thread::scope(|scope| {
        scope.spawn(move || done.send(calls()));
        let outcome = returned.recv_timeout(Duration::from_secs(60));
        gate.set_complete().map(|()| outcome)
    })?;
    outcome.map_err(|_| "a call waited for the queue")??;
    assert_eq!(data.to_vec()?, [2, 3, 4, 5]);
    Ok(())
}
