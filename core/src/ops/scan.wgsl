// Prefix sums in two steps: the total of each tile, and then, once those are scanned, each tile itself.

const ITEMS = 8u;
const TILE = ITEMS * THREADS;

struct Work {
    count: u32,
    inclusive: u32,
}

@group(0) @binding(0) var<uniform> work: Work;
@group(0) @binding(1) var<storage> input: array<T>;
@group(0) @binding(2) var<storage> before_tile: array<T>;
@group(0) @binding(3) var<storage, read_write> output: array<T>;

// One element of padding in 32 keeps the threads, which walk eight elements each, in different banks.
var<workgroup> tile: array<T, TILE + TILE / 32u>;
var<workgroup> sums: array<T, 2u * THREADS>;

fn padded(i: u32) -> u32 {
    return i + i / 32u;
}

fn load(i: u32) -> T {
    return select(T(), input[min(i, work.count - 1u)], i < work.count);
}

// The sum of `own` over the threads before this one. Each step reads one half of `sums` and writes the other.
fn sum_before(thread: u32, own: T) -> T {
    var through = own;
    var before = T();
    var half = 0u;
    for (var distance = 1u; distance < THREADS; distance <<= 1u) {
        sums[half + thread] = through;
        workgroupBarrier();
        if thread >= distance {
            let earlier = sums[half + thread - distance];
            through += earlier;
            before += earlier;
        }
        half ^= THREADS;
    }
    return before;
}

@compute @workgroup_size(THREADS)
fn total_tiles(place: Place) {
    var own = T();
    for (var turn = 0u; turn < ITEMS; turn++) {
        own += load(item_of(place, turn, ITEMS));
    }
    let before = sum_before(place.thread, own);
    if place.thread == THREADS - 1u {
        output[place.group.x] = before + own;
    }
}

@compute @workgroup_size(THREADS)
fn scan_tiles(place: Place) {
    for (var turn = 0u; turn < ITEMS; turn++) {
        tile[padded(turn * THREADS + place.thread)] = load(item_of(place, turn, ITEMS));
    }
    workgroupBarrier();

    let first = padded(place.thread * ITEMS);
    var own = T();
    for (var i = first; i < first + ITEMS; i++) {
        own += tile[i];
    }
    var carry = T();
    if place.group.x > 0u {
        carry = before_tile[place.group.x];
    }
    var sum = sum_before(place.thread, own);
    for (var i = first; i < first + ITEMS; i++) {
        let next = sum + tile[i];
        tile[i] = carry + select(sum, next, work.inclusive != 0u);
        sum = next;
    }
    workgroupBarrier();

    for (var turn = 0u; turn < ITEMS; turn++) {
        let i = item_of(place, turn, ITEMS);
        if i < work.count {
            output[i] = tile[padded(turn * THREADS + place.thread)];
        }
    }
}
