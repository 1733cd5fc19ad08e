// Sorts rows that fit in scratch, and prepares and finishes the radix sort of those that do not.

struct Rows {
    count: u32,
    columns: u32,
    // A row takes 2^width_bits places in scratch.
    width_bits: u32,
    // The word of the keys that the radix sort takes next.
    word: u32,
    // The elements that it takes: those of all the rows, or a part of a single row.
    len: u32,
}

override CAPACITY: u32 = 1u;
override INDICES: bool = false;

@group(0) @binding(0) var<uniform> rows: Rows;
@group(0) @binding(1) var<storage> input: array<T>;
@group(0) @binding(2) var<storage> order: array<u32>;
@group(0) @binding(3) var<storage, read_write> words: array<u32>;
@group(0) @binding(4) var<storage, read_write> values: array<T>;
@group(0) @binding(5) var<storage, read_write> indices: array<u32>;

var<workgroup> keys: array<Key, CAPACITY>;
var<workgroup> columns: array<u32, CAPACITY>;

// Puts two places in order. Ties go by column, which makes the network stable and keeps padding last.
fn exchange(low: u32, high: u32) {
    let low_key = keys[low];
    let high_key = keys[high];
    let low_column = columns[low];
    let high_column = columns[high];
    if key_less(high_key, low_key) | (all(high_key == low_key) & (high_column < low_column)) {
        keys[low] = high_key;
        keys[high] = low_key;
        columns[low] = high_column;
        columns[high] = low_column;
    }
}

// A bitonic network over as many rows as scratch holds.
@compute @workgroup_size(THREADS)
fn sort_rows(place: Place) {
    let width = 1u << rows.width_bits;
    let first_row = place.group.x * (CAPACITY >> rows.width_bits);
    for (var i = place.thread; i < CAPACITY; i += THREADS) {
        let row = first_row + (i >> rows.width_bits);
        let column = i & (width - 1u);
        var key = ~Key();
        if row < rows.count && column < rows.columns {
            key = sort_key(input[row * rows.columns + column]);
        }
        keys[i] = key;
        columns[i] = column;
    }
    workgroupBarrier();

    for (var run = 2u; run <= width; run <<= 1u) {
        // The first step of a merge mirrors the run, so that every exchange sorts upwards.
        var partner = run - 1u;
        for (var distance = run >> 1u; distance > 0u; distance >>= 1u) {
            for (var pair = place.thread; pair < CAPACITY / 2u; pair += THREADS) {
                let low = 2u * pair - (pair & (distance - 1u));
                // Padding never moves.
                if ((low ^ partner) & (width - 1u)) < rows.columns {
                    exchange(low, low ^ partner);
                }
            }
            partner = distance >> 1u;
            workgroupBarrier();
        }
    }

    for (var i = place.thread; i < CAPACITY; i += THREADS) {
        let row = first_row + (i >> rows.width_bits);
        let column = i & (width - 1u);
        if row < rows.count && column < rows.columns {
            let start = row * rows.columns;
            if INDICES {
                indices[start + column] = columns[i];
            } else {
                values[start + column] = input[start + columns[i]];
            }
        }
    }
}

// In a narrow row, an element's place is the number of those that go before it.
@compute @workgroup_size(THREADS)
fn count_places(place: Place) {
    let per_group = CAPACITY / rows.columns * rows.columns;
    let first = place.group.x * per_group;
    let len = min(per_group, rows.count * rows.columns - first);
    for (var turn = 0u; turn < CAPACITY / THREADS; turn++) {
        let i = turn * THREADS + place.thread;
        keys[i] = sort_key(input[first + min(i, len - 1u)]);
    }
    workgroupBarrier();

    for (var i = place.thread; i < len; i += THREADS) {
        let column = i % rows.columns;
        let start = i - column;
        let key = keys[i];
        var before = 0u;
        for (var other = start; other < start + rows.columns; other++) {
            before += u32(key_less(keys[other], key) | (all(keys[other] == key) & (other < i)));
        }
        if INDICES {
            indices[first + start + before] = column;
        } else {
            values[first + start + before] = input[first + i];
        }
    }
}

// The element that `order` puts at place `i`.
fn ordered_element(i: u32) -> T {
    return input[i - i % rows.columns + order[i]];
}

@compute @workgroup_size(THREADS)
fn make_keys(place: Place) {
    let i = item_of(place, 0u, 1u);
    if i < rows.len {
        words[i] = key_word(sort_key(input[i]), 0u);
    }
}

@compute @workgroup_size(THREADS)
fn make_ordered_keys(place: Place) {
    let i = item_of(place, 0u, 1u);
    if i < rows.len {
        words[i] = key_word(sort_key(ordered_element(i)), rows.word);
    }
}

@compute @workgroup_size(THREADS)
fn gather_rows(place: Place) {
    let i = item_of(place, 0u, 1u);
    if i < rows.len {
        values[i] = ordered_element(i);
    }
}
