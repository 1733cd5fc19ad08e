// Finds where each cell's items start among the items sorted by cell.
//
// Those may be one of several parts, which come in order. A cell that starts before a part keeps its offset.

struct Sizes {
    // The items in earlier parts.
    first: u32,
    items: u32,
    cells: u32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage> sorted_cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> offsets: array<u32>;

@compute @workgroup_size(THREADS)
fn find_offsets(place: Place) {
    let cell = item_of(place, 0u, 1u);
    if cell > sizes.cells {
        return;
    }
    var low = 0u;
    var high = sizes.items;
    while low < high {
        let middle = low + ((high - low) >> 1u);
        if sorted_cells[middle] < cell {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    if low > 0u || sizes.first == 0u {
        offsets[cell] = sizes.first + low;
    }
}
