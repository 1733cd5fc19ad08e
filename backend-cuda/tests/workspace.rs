//! The bound on the workspace of sorts, cell lists and slots, at sizes that no test could allocate.

use onchip_core::ops::{CellList, MAX_ITEMS, Operation, Slots, Sort};
use onchip_core::{Backend, DType, Limits, Region, Schedule, Settings};
use onchip_cuda::Cuda;

const LIMIT: u64 = 256 << 20;

fn words(len: u64) -> Region<'static> {
    Region::unallocated(4 * len)
}

/// Lengths a quarter apart, on each card with its tuned kernels, and on WebGPU with the portable ones.
fn configurations() -> impl Iterator<Item = (Settings, u64)> {
    let mut webgpu = Limits::WEBGPU;
    (webgpu.binding_bytes, webgpu.f64) = (u64::MAX, true);
    let tuned = [Limits::T4, Limits::A100, Limits::RTX_4090, Limits::H100].map(Settings::new);
    let portable = [webgpu, Limits::H100].map(|limits| Settings { portable: true, ..Settings::new(limits) });
    let lens =
        std::iter::successors(Some(1 << 22), |&len| (len < MAX_ITEMS).then(|| MAX_ITEMS.min(len / 4 * 5)));
    tuned.into_iter().chain(portable).flat_map(move |settings| lens.clone().map(move |len| (settings, len)))
}

#[track_caller]
fn assert_within(
    settings: Settings,
    operation: impl Operation<'static> + Copy + std::fmt::Debug,
    bytes: u64,
) {
    let mut schedule = Schedule::new("call", settings, Cuda::KERNELS);
    schedule.add(operation).unwrap();
    let needed = schedule.outline().workspace_bytes();
    assert!(needed <= bytes, "{needed} bytes for {operation:?} with {settings:?}");
}

#[test]
fn a_sort_needs_the_limit_and_one_copy_of_its_input() {
    for (settings, len) in configurations() {
        for (dtype, indices) in
            [DType::F32, DType::F64].into_iter().flat_map(|dtype| [(dtype, false), (dtype, true)])
        {
            for rows in [1, 2, 7, 512] {
                let len = len - len % rows;
                let input = Region::unallocated(len * dtype.bytes());
                let output = if indices { words(len) } else { input };
                assert_within(settings, Sort { dtype, input, rows, indices, output }, LIMIT + input.bytes());
            }
        }
    }
}

#[test]
fn a_lower_limit_makes_batches_of_fewer_rows() {
    let (limit, input) = (16 << 20, words(1 << 24));
    for (portable, indices) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut settings = Settings { portable, ..Settings::new(Limits::H100) };
        settings.planner = settings.planner.with_spill_limit(limit);
        for rows in [1, 4, 128, 2048] {
            let sort = Sort { dtype: DType::F32, input, rows, indices, output: input };
            assert_within(settings, sort, limit + input.bytes());
        }
    }
}

#[test]
fn a_cell_list_needs_the_limit_and_one_copy_of_its_input() {
    for (settings, len) in configurations() {
        for cell_count in [100, 4096, 1 << 20, 1 << 29] {
            let list =
                CellList { cells: words(len), cell_count, offsets: words(cell_count + 1), order: words(len) };
            assert_within(settings, list, LIMIT + 4 * len);
        }
    }
}

#[test]
fn slots_need_the_limit_and_a_word_for_each_cell() {
    for (settings, len) in configurations() {
        let (cell_count, capacity) = (1 << 20, 8);
        let (slots, counts, lost) = (words(cell_count * capacity), words(cell_count), words(4));
        let slots =
            Slots { cells: words(len), cell_count, capacity, radius: 3, wrap: false, slots, counts, lost };
        assert_within(settings, slots, LIMIT + 4 * cell_count);
    }
}
