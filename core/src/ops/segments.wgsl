// Sums rows of any lengths, with equal work for each group.
//
// The operation defines the type `Acc`, whose zero value is the empty sum, `combine(a, b)`, `term(entry)`
// and `finish(row, total)`. Picture each row's entries followed by a mark for its end, all in one line. A
// tile is an equal piece of that line, so neither long rows nor empty ones unbalance the groups.

const ITEMS = 8u;
const TILE = ITEMS * THREADS;
const BLOCK = 16u;
// The threads that finish a row which crosses tiles.
override TEAM: u32 = 1u;

struct Line {
    rows: u32,
    tiles: u32,
}

@group(0) @binding(0) var<uniform> line: Line;
@group(0) @binding(1) var<storage> offsets: array<u32>;
// For each tile, and for the end, the number of rows that end before it.
@group(0) @binding(2) var<storage, read_write> rows_before: array<u32>;
// For each tile, its share of the first row that ends in it, and of the row that is open at its end.
@group(0) @binding(3) var<storage, read_write> shares: array<Acc>;

// One element of padding after each block keeps the threads that sum blocks in different banks.
var<workgroup> terms: array<Acc, TILE + TILE / BLOCK>;
var<workgroup> blocks: array<Acc, TILE / BLOCK>;
var<workgroup> tree: array<Acc, THREADS>;

@compute @workgroup_size(THREADS)
fn split_rows(place: Place) {
    let tile = item_of(place, 0u, 1u);
    if tile > line.tiles {
        return;
    }
    var low = 0u;
    var high = line.rows;
    while low < high {
        let row = low + ((high - low) >> 1u);
        if offsets[row + 1u] + row < tile * TILE {
            low = row + 1u;
        } else {
            high = row;
        }
    }
    rows_before[tile] = low;
}

// The sum of the tile's terms from `start` up to `end`, taking whole blocks where it can.
fn sum_range(start: u32, end: u32) -> Acc {
    var total = Acc();
    for (var i = start; i < end;) {
        if i % BLOCK == 0u && i + BLOCK <= end {
            total = combine(total, blocks[i / BLOCK]);
            i += BLOCK;
        } else {
            total = combine(total, terms[i + i / BLOCK]);
            i++;
        }
    }
    return total;
}

@compute @workgroup_size(THREADS)
fn sum_tiles(place: Place) {
    let tile = place.group.x;
    let line_end = offsets[line.rows] + line.rows;
    let first_row = rows_before[tile];
    let open_row = rows_before[tile + 1u];
    let first_entry = min(tile * TILE, line_end) - first_row;
    let entries = min((tile + 1u) * TILE, line_end) - open_row - first_entry;

    if entries > 0u {
        // With no branch between them, all the loads are in flight at once. The tile is rotated so that each 32
        // threads start at a multiple of 32 entries, and ask the cache for one line and not two.
        for (var turn = 0u; turn < ITEMS; turn++) {
            let i = (turn * THREADS + place.thread - first_entry % 32u) % TILE;
            terms[i + i / BLOCK] = term(first_entry + min(i, entries - 1u));
        }
    }
    workgroupBarrier();
    if place.thread < entries / BLOCK {
        var total = Acc();
        for (var i = 0u; i < BLOCK; i++) {
            total = combine(total, terms[place.thread * (BLOCK + 1u) + i]);
        }
        blocks[place.thread] = total;
    }
    workgroupBarrier();

    for (var row = first_row + place.thread; row <= open_row; row += THREADS) {
        let start = max(offsets[row], first_entry) - first_entry;
        if row == open_row {
            shares[2u * tile + 1u] = sum_range(start, entries);
            continue;
        }
        let total = sum_range(start, offsets[row + 1u] - first_entry);
        if row == first_row {
            shares[2u * tile] = total;
        } else {
            finish(row, total);
        }
    }
}

// A team finishes the first row that ends in each tile, from the shares of all tiles that the row crosses.
@compute @workgroup_size(THREADS)
fn join_tiles(place: Place) {
    let lane = place.thread % TEAM;
    let tile = min(item_of(place, 0u, 1u) / TEAM, line.tiles);
    let row = rows_before[tile];
    let ends_here = row < rows_before[min(tile + 1u, line.tiles)];

    var total = Acc();
    if ends_here {
        // Two levels of sums keep the chains of additions short.
        for (var start = (offsets[row] + row) / TILE + lane; start < tile; start += 64u * TEAM) {
            var part = Acc();
            for (var crossed = start; crossed < min(start + 64u * TEAM, tile); crossed += TEAM) {
                part = combine(part, shares[2u * crossed + 1u]);
            }
            total = combine(total, part);
        }
    }
    tree[place.thread] = total;
    workgroupBarrier();
    if ends_here && lane == 0u {
        for (var i = 1u; i < min(TEAM, tile - (offsets[row] + row) / TILE); i++) {
            total = combine(total, tree[place.thread + i]);
        }
        finish(row, combine(total, shares[2u * tile]));
    }
}
