//! An ocl program adds onchip: its kernel and ours take turns on one buffer and one queue, with no copy.
//!
//! Run it with `cargo run --example interop_ocl --features opencl`.

use onchip::interop::ocl_0_19::{self, ocl};

const LEN: usize = 1000;

const SOURCE: &str = "
    __kernel void count_up(__global float* values) { values[get_global_id(0)] = get_global_id(0); }

    __kernel void divide(__global float* values, __global const float* by) {
        values[get_global_id(0)] /= *by;
    }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // What the program had already.
    let program = ocl::ProQue::builder().src(SOURCE).dims(LEN).build()?;
    let values = program.create_buffer::<f32>()?;
    let count_up = program.kernel_builder("count_up").arg(&values).build()?;
    // SAFETY: there is one thread for each value.
    unsafe { count_up.enq() }?;

    // onchip sums that buffer on the same queue, so it sees the kernel's result without a wait.
    let device = ocl_0_19::device(program.queue())?;
    let imported = ocl_0_19::import(&device, &values)?;
    let total = device.sum(&imported).run()?;

    // The sum stays on the device, and goes to the program's next kernel.
    let exported = ocl_0_19::export(&total)?;
    let divide = program.kernel_builder("divide").arg(&values).arg(&exported).build()?;
    // SAFETY: as above, and the sum has one element.
    unsafe { divide.enq() }?;

    let (before, after) = (total.item()?, device.sum(&imported).run()?.item()?);
    println!("on {}: the values summed to {before}, and now sum to {after}", device.info());
    assert_eq!(before, (LEN * (LEN - 1) / 2) as f32);
    assert!((after - 1.0).abs() < 1e-5);
    Ok(())
}
