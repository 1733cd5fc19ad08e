// One pass of a stable radix sort of (key, value) pairs within each row, by one 8-bit digit.
//
// Each tile counts its digits. One scan of those counts, in the order row, digit, tile, gives the place
// where each tile's pairs of each digit start.

const DIGITS = THREADS;
const ROUNDS = 16u;
const TILE = ROUNDS * THREADS;
const WORDS = THREADS / 32u;

struct Digit {
    columns: u32,
    tiles_per_row: u32,
    shift: u32,
    // Greater keys count as this one.
    max_key: u32,
}

// Whether each value is still its pair's column, and has not been stored.
override FIRST: bool = false;

@group(0) @binding(0) var<uniform> digit: Digit;
@group(0) @binding(1) var<storage> keys: array<u32>;
@group(0) @binding(2) var<storage> values: array<u32>;
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;
@group(0) @binding(4) var<storage> starts: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(6) var<storage, read_write> sorted_values: array<u32>;

var<workgroup> tally: array<atomic<u32>, DIGITS>;
// For each digit, a bit for each thread that holds it in this round.
var<workgroup> holders: array<array<atomic<u32>, DIGITS>, WORDS>;
var<workgroup> next: array<u32, DIGITS>;

struct Tile {
    row_start: u32,
    first_column: u32,
    end_column: u32,
    // Where this thread's digit of this tile is in `counts` and `starts`.
    counter: u32,
}

fn tile_of(place: Place) -> Tile {
    let row = place.group.x / digit.tiles_per_row;
    let tile = place.group.x - row * digit.tiles_per_row;
    let counter = (row * DIGITS + place.thread) * digit.tiles_per_row + tile;
    return Tile(row * digit.columns, tile * TILE, min((tile + 1u) * TILE, digit.columns), counter);
}

fn digit_of(key: u32) -> u32 {
    return (min(key, digit.max_key) >> digit.shift) & (DIGITS - 1u);
}

@compute @workgroup_size(THREADS)
fn count_digits(place: Place) {
    let tile = tile_of(place);
    for (var column = tile.first_column + place.thread; column < tile.end_column; column += THREADS) {
        atomicAdd(&tally[digit_of(keys[tile.row_start + column])], 1u);
    }
    workgroupBarrier();
    counts[tile.counter] = atomicLoad(&tally[place.thread]);
}

@compute @workgroup_size(THREADS)
fn move_pairs(place: Place) {
    let tile = tile_of(place);
    let word = place.thread / 32u;
    let bit = 1u << (place.thread % 32u);
    next[place.thread] = starts[tile.counter];

    for (var first = tile.first_column; first < tile.end_column; first += THREADS) {
        let column = first + place.thread;
        let present = column < tile.end_column;
        var key = 0u;
        var value = column;
        if present {
            key = keys[tile.row_start + column];
            if !FIRST {
                value = values[tile.row_start + column];
            }
            atomicOr(&holders[word][digit_of(key)], bit);
        }
        workgroupBarrier();

        // A pair goes after those of its digit that lower threads hold, which keeps the sort stable.
        if present {
            let own = digit_of(key);
            var to = next[own] + countOneBits(atomicLoad(&holders[word][own]) & (bit - 1u));
            for (var lower = 0u; lower < word; lower++) {
                to += countOneBits(atomicLoad(&holders[lower][own]));
            }
            sorted_keys[to] = key;
            sorted_values[to] = value;
        }
        workgroupBarrier();

        var moved = 0u;
        for (var each = 0u; each < WORDS; each++) {
            moved += countOneBits(atomicExchange(&holders[each][place.thread], 0u));
        }
        next[place.thread] += moved;
        workgroupBarrier();
    }
}
