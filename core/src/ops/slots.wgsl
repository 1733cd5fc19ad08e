// Slots from a cell list. An item's slot in a cell is the number of lower items that reach that cell, so
// no two items contend for one, and the result is the same on every run.

struct Grid {
    // The items of earlier batches, whose claims are in `counts`.
    first: u32,
    items: u32,
    cells: i32,
    capacity: u32,
    radius: i32,
    // If it is set, 2 * radius + 1 is under `cells`.
    wrap: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<storage> cells: array<u32>;
@group(0) @binding(2) var<storage> offsets: array<u32>;
@group(0) @binding(3) var<storage> order: array<u32>;
@group(0) @binding(4) var<storage, read_write> slots: array<u32>;
@group(0) @binding(5) var<storage, read_write> counts: array<u32>;
// Two 64-bit numbers: the claims dropped, and the items off the grid.
@group(0) @binding(6) var<storage, read_write> lost: array<atomic<u32>>;

// The cell that a position up to one period off the grid stands for.
fn wrapped(cell: i32) -> i32 {
    return cell + grid.cells * (i32(cell < 0) - i32(cell >= grid.cells));
}

// The nearest position that counts: any if cells wrap, otherwise one on the grid.
fn clipped(cell: i32) -> i32 {
    return select(clamp(cell, 0, grid.cells - 1), cell, grid.wrap != 0u);
}

fn earlier_claims(cell: i32) -> u32 {
    if grid.first == 0u {
        return 0u;
    }
    return counts[cell];
}

// The number of items below `item` whose own cell is `cell`.
fn lower_items(cell: i32, item: u32) -> u32 {
    if clipped(cell) != cell {
        return 0u;
    }
    let start = offsets[wrapped(cell)];
    var low = start;
    var high = offsets[wrapped(cell) + 1];
    while low < high {
        let middle = low + ((high - low) >> 1u);
        if order[middle] < item {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low - start;
}

@compute @workgroup_size(THREADS)
fn claim_slots(place: Place) {
    let position = item_of(place, 0u, 1u);
    if position >= offsets[grid.cells] {
        return;
    }
    let item = order[position];
    let own = i32(cells[item]);
    // An item that does not fit among those of its own cell fits nowhere.
    if position - offsets[own] >= grid.capacity {
        return;
    }
    let first = clipped(own - grid.radius);
    var slot = 0u;
    for (var cell = clipped(first - grid.radius); cell <= clipped(first + grid.radius); cell++) {
        slot += lower_items(cell, item);
    }

    // From one cell to the next, one neighbour comes within reach and one leaves it.
    for (var cell = first; cell <= clipped(own + grid.radius); cell++) {
        if cell > first {
            slot += lower_items(cell + grid.radius, item) - lower_items(cell - grid.radius - 1, item);
        }
        let taken = earlier_claims(wrapped(cell)) + slot;
        if taken < grid.capacity {
            slots[u32(wrapped(cell)) * grid.capacity + taken] = grid.first + item;
        }
    }
}

@compute @workgroup_size(THREADS)
fn count_claims(place: Place) {
    let cell = i32(item_of(place, 0u, 1u));
    let on_grid = offsets[grid.cells];
    if cell == 0 {
        atomicAdd(&lost[2], grid.items - on_grid);
    }
    if cell >= grid.cells {
        return;
    }
    let first = wrapped(clipped(cell - grid.radius));
    let last = wrapped(clipped(cell + grid.radius));
    let earlier = earlier_claims(cell);
    let count = earlier + offsets[last + 1] - offsets[first] + select(0u, on_grid, first > last);
    counts[cell] = count;
    if count > grid.capacity {
        let dropped = count - max(earlier, grid.capacity);
        if atomicAdd(&lost[0], dropped) > ~dropped {
            atomicAdd(&lost[1], 1u);
        }
    }
}
