//! Plans scratch for a kernel that you compile and launch yourself. It needs no GPU.

use onchip::emit::cuda_declarations;
use onchip::{ElementType, Limits, Planner, Scratch};

const GROUPS: u64 = 100_000;

fn main() -> onchip::Result<()> {
    let arrays = [
        Scratch::array("partials", ElementType::F64, 32).with_priority(1),
        Scratch::array("tile", ElementType::F32, 32).by(33),
        Scratch::array("row", ElementType::F32, 40_000).aligned(16),
    ];
    for (card, limits, spills) in [("H100", Limits::H100, false), ("T4", Limits::T4, true)] {
        let plan = Planner::new(limits).with_threads(512).plan(&arrays)?;
        assert_eq!(plan.spills(), spills);
        assert!(plan.on_chip_bytes() <= limits.on_chip_bytes && plan.spill_bytes(GROUPS) <= 256 << 20);

        println!("== {card}\n{plan}\n\nAt the top of the kernel:\n{}", cuda_declarations(&plan)?);
        println!("Launch it with {} bytes of dynamic shared memory.", plan.on_chip_bytes());
        if plan.on_chip_bytes() > limits.on_chip_default_bytes {
            println!("First raise cudaFuncAttributeMaxDynamicSharedMemorySize to that.");
        }
        if plan.spills() {
            let wave = u64::from(plan.groups_per_wave());
            println!("Pass {} bytes as `unsigned char* spill`.", plan.spill_bytes(GROUPS));
            println!("Run {GROUPS} groups as {} launches of up to {wave}.", GROUPS.div_ceil(wave));
        }
        println!();
    }
    Ok(())
}
