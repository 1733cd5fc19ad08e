// Each of 64 items takes a free slot in every cell within 3 of its own. A counter for each cell hands
// out the slots. Their order can differ between runs; the built-in `slots` also fixes that.
const CELLS = 64;
const CAPACITY = 8;
@group(0) @binding(0) var<storage, read_write> slots: array<u32>;
var<workgroup> taken: array<atomic<u32>, CELLS>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) item: u32) {
    for (var cell = max(item, 3) - 3; cell < min(item + 4, CELLS); cell++) {
        let slot = atomicAdd(&taken[cell], 1);
        if slot < CAPACITY {
            slots[slot * CELLS + cell] = item + 1;
        }
    }
}
