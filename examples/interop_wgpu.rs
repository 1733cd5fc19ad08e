//! A wgpu program's own kernel and an onchip kernel take turns on one buffer, with no copy and no wait.
//!
//! Theirs numbers the elements; ours reverses them in 256 KiB of workgroup memory, which wgpu alone would
//! refuse; theirs then runs again.
//!
//! `cargo run --features wgpu --example interop_wgpu`

use onchip::Kernel;
use onchip::interop::wgpu_31::{self, wgpu};

const LEN: u32 = 1 << 16;

const THEIRS: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(256)
fn double_and_add_index(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] = 2u * data[id.x] + id.x;
}";

const OURS: &str = "
override LEN: u32;
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<workgroup> whole: array<u32, LEN>;

@compute @workgroup_size(256)
fn reverse(@builtin(local_invocation_index) thread: u32) {
    for (var i = thread; i < LEN; i += 256u) { whole[i] = data[i]; }
    workgroupBarrier();
    for (var i = thread; i < LEN; i += 256u) { data[i] = whole[LEN - 1u - i]; }
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // What the program already has: a device, a buffer and a pipeline.
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (gpu, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: adapter.features() & wgpu_31::FEATURES,
        required_limits: adapter.limits(),
        ..Default::default()
    }))?;
    let buffer = gpu.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * u64::from(LEN),
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let submit_theirs = their_pass(&gpu, &queue, &buffer);

    // onchip joins in on the same queue and the same memory.
    let device = wgpu_31::device(&gpu, &queue)?;
    let mut data = wgpu_31::import::<u32>(&device, &buffer)?;
    let reverse = Kernel::wgsl(OURS).set("LEN", LEN).build()?;
    println!("{}\n{}", device.info(), device.launch(&reverse, 1).plan()?);

    submit_theirs();
    device.launch(&reverse, 1).output("data", &mut data).run()?;
    submit_theirs();

    assert!(data.to_vec()?.into_iter().eq((0..LEN).map(|i| 2 * (LEN - 1 - i) + i)));
    println!("theirs, ours and theirs again ran in order on {LEN} elements");
    Ok(())
}

/// Plain wgpu: a function that submits one run of [`THEIRS`] over `buffer`.
fn their_pass(gpu: &wgpu::Device, queue: &wgpu::Queue, buffer: &wgpu::Buffer) -> impl Fn() {
    let source = wgpu::ShaderSource::Wgsl(THEIRS.into());
    let pipeline = gpu.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let bind_group = gpu.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
    });
    move || {
        let mut encoder = gpu.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.dispatch_workgroups(LEN / 256, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}
