// One pass of a stable radix sort of (key, value) pairs within each row, by one 8-bit digit.
//
// Each tile counts its digits. One scan of those counts, in the order row, digit, tile, gives the place
// where each tile's pairs of each digit start. A group then sorts its tile in scratch, so that neighbouring
// threads write neighbouring places.

const DIGITS = THREADS;
// A thread counts its pairs in fields of four bits.
const MOST_ITEMS = 15u;
// An entry is a pair's digit, above this many bits of its index in the tile.
const INDEX_BITS = 12u;

// The pairs of a thread. It is odd, so that threads which walk their own stay in different banks.
override ITEMS: u32;
override TILE = ITEMS * THREADS;
// Whether each value is still its pair's column, and has not been stored.
override FIRST: bool = false;

struct Digit {
    columns: u32,
    tiles_per_row: u32,
    shift: u32,
    // Greater keys count as this one.
    max_key: u32,
}

@group(0) @binding(0) var<uniform> digit: Digit;
@group(0) @binding(1) var<storage> keys: array<u32>;
@group(0) @binding(2) var<storage> values: array<u32>;
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;
@group(0) @binding(4) var<storage> starts: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(6) var<storage, read_write> sorted_values: array<u32>;

var<workgroup> tally: array<atomic<u32>, DIGITS>;
// The tile's entries, then its keys, then its values.
var<workgroup> staged: array<u32, TILE>;
// Each thread's count of each half digit. Those of `n` and `n + 8` share a word.
var<workgroup> counters: array<u32, 8u * (THREADS + THREADS / 32u)>;
// For each digit, what takes a place in the sorted tile to its place in the row.
var<workgroup> shifts: array<u32, DIGITS>;

struct Tile {
    first: u32,
    first_column: u32,
    len: u32,
    // Where this thread's digit of this tile is in `counts` and `starts`.
    counter: u32,
}

fn tile_of(place: Place) -> Tile {
    let row = place.group.x / digit.tiles_per_row;
    let tile = place.group.x - row * digit.tiles_per_row;
    let column = tile * TILE;
    let counter = (row * DIGITS + place.thread) * digit.tiles_per_row + tile;
    return Tile(row * digit.columns + column, column, min(TILE, digit.columns - column), counter);
}

// Where to load element `i` of a tile. With no branch around them, a thread's loads are in flight at once.
fn source(tile: Tile, i: u32) -> u32 {
    return tile.first + min(i, tile.len - 1u);
}

fn digit_of(key: u32) -> u32 {
    return (min(key, digit.max_key) >> digit.shift) % DIGITS;
}

@compute @workgroup_size(THREADS)
fn count_digits(place: Place) {
    let tile = tile_of(place);
    var held: array<u32, MOST_ITEMS>;
    for (var turn = 0u; turn < ITEMS; turn++) {
        held[turn] = keys[source(tile, turn * THREADS + place.thread)];
    }
    for (var turn = 0u; turn < ITEMS; turn++) {
        if turn * THREADS + place.thread < tile.len {
            atomicAdd(&tally[digit_of(held[turn])], 1u);
        }
    }
    workgroupBarrier();
    counts[tile.counter] = atomicLoad(&tally[place.thread]);
}

// One word of padding in 32 keeps the threads that walk eight counters each in different banks.
fn counter_of(thread: u32, half_digit: u32) -> u32 {
    return half_digit % 8u * (THREADS + THREADS / 32u) + thread + thread / 32u;
}

// Turns the counters into the place where each thread's entries of each half digit start.
fn accumulate(thread: u32) {
    let first = 8u * thread + thread / 4u;
    var own = 0u;
    for (var i = 0u; i < 8u; i++) {
        own += counters[first + i];
    }
    let group = sum_over_threads(thread, own);
    // The entries counted in high halves follow all that are counted in low ones.
    var start = group.before + (group.total << 16u);
    for (var i = 0u; i < 8u; i++) {
        let next = start + counters[first + i];
        counters[first + i] = start;
        start = next;
    }
}

// Sorts the entries, stably, by their four bits from `shift`. A thread takes a run of them.
fn sort_entries(thread: u32, shift: u32) {
    var entries: array<u32, MOST_ITEMS>;
    var ranks: array<u32, MOST_ITEMS>;
    var met = vec2u();
    for (var turn = 0u; turn < ITEMS; turn++) {
        entries[turn] = staged[thread * ITEMS + turn];
        let half_digit = (entries[turn] >> shift) % 16u;
        let field = half_digit % 8u * 4u;
        ranks[turn] = (select(met.x, met.y, half_digit >= 8u) >> field) % 16u;
        met += select(vec2(1u << field, 0u), vec2(0u, 1u << field), half_digit >= 8u);
    }
    for (var half_digit = 0u; half_digit < 8u; half_digit++) {
        let pair = (met >> vec2(4u * half_digit)) % 16u;
        counters[counter_of(thread, half_digit)] = pair.x + (pair.y << 16u);
    }
    workgroupBarrier();
    accumulate(thread);
    workgroupBarrier();
    for (var turn = 0u; turn < ITEMS; turn++) {
        let half_digit = (entries[turn] >> shift) % 16u;
        let start = (counters[counter_of(thread, half_digit)] >> (half_digit / 8u * 16u)) & 0xffffu;
        staged[start + ranks[turn]] = entries[turn];
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn move_pairs(place: Place) {
    let tile = tile_of(place);
    for (var turn = 0u; turn < ITEMS; turn++) {
        let i = turn * THREADS + place.thread;
        // Padding has the last digit, and so stays at the end.
        staged[i] = (select(DIGITS - 1u, digit_of(keys[source(tile, i)]), i < tile.len) << INDEX_BITS) + i;
    }
    shifts[place.thread] = starts[tile.counter] - sum_over_threads(place.thread, counts[tile.counter]).before;
    sort_entries(place.thread, INDEX_BITS);
    sort_entries(place.thread, INDEX_BITS + 4u);

    var origins: array<u32, MOST_ITEMS>;
    var targets: array<u32, MOST_ITEMS>;
    for (var turn = 0u; turn < ITEMS; turn++) {
        let i = turn * THREADS + place.thread;
        origins[turn] = staged[i] % (1u << INDEX_BITS);
        targets[turn] = shifts[(staged[i] >> INDEX_BITS) % DIGITS] + i;
        staged[i] = keys[source(tile, i)];
    }
    workgroupBarrier();
    for (var turn = 0u; turn < ITEMS; turn++) {
        if turn * THREADS + place.thread < tile.len {
            sorted_keys[targets[turn]] = staged[origins[turn]];
        }
    }
    if !FIRST {
        workgroupBarrier();
        for (var turn = 0u; turn < ITEMS; turn++) {
            let i = turn * THREADS + place.thread;
            staged[i] = values[source(tile, i)];
        }
        workgroupBarrier();
    }
    for (var turn = 0u; turn < ITEMS; turn++) {
        if turn * THREADS + place.thread < tile.len {
            sorted_values[targets[turn]] = select(staged[origins[turn]], tile.first_column + origins[turn], FIRST);
        }
    }
}
