// Each of 64 items takes a free slot in every cell within 3 of its own. Two items can both find a
// slot empty, and then one of them vanishes.
const CELLS = 64;
const CAPACITY = 8;
@group(0) @binding(0) var<storage, read_write> slots: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) item: u32) {
    for (var cell = max(item, 3) - 3; cell < min(item + 4, CELLS); cell++) {
        for (var slot = 0u; slot < CAPACITY; slot++) {
            if slots[slot * CELLS + cell] == 0 {
                slots[slot * CELLS + cell] = item + 1;
                break;
            }
        }
    }
}
