// Cuts a row into parts by rank.
//
// The key at each cut is found one digit at a time, from the top. Each tile then counts its elements on
// either side of each cut, and a scan of those counts tells it where its share of a part goes.

const DIGITS = THREADS;
const MOST_CUTS = 4u;
// The elements of a thread. It is odd, so that threads which walk their own stay in different banks.
const ITEMS = 13u;
const TILE = ITEMS * THREADS;
const LANES = 32u;

override CUTS: u32;
override WRITES_ELEMENTS: bool = false;
override WRITES_COLUMNS: bool = false;

struct Row {
    columns: u32,
    tiles: u32,
    // Greater keys count as this one.
    max_key: u32,
    part_len: u32,
    part: u32,
}

struct Digit {
    // The masks of the digits found so far, and of this one.
    known: Key,
    mask: Key,
    word: u32,
    shift: u32,
}

// Before a cut come the elements with a lower key, of which there are `lower`, and the first with its own.
struct Cut {
    key: Key,
    lower: u32,
}

@group(0) @binding(0) var<uniform> row: Row;
@group(0) @binding(1) var<uniform> digit: Digit;
@group(0) @binding(2) var<storage> input: array<T>;
@group(0) @binding(3) var<storage, read_write> cuts: array<Cut, MOST_CUTS>;
@group(0) @binding(4) var<storage, read_write> digits: array<atomic<u32>>;
// For each cut, each tile's elements with a lower key, and then each tile's with an equal key.
@group(0) @binding(5) var<storage, read_write> counts: array<u32>;
@group(0) @binding(6) var<storage> tile_sums: array<u32>;
@group(0) @binding(7) var<storage, read_write> part_elements: array<T>;
@group(0) @binding(8) var<storage, read_write> part_columns: array<u32>;

var<workgroup> tally: array<atomic<u32>, MOST_CUTS * DIGITS>;
var<workgroup> lane_counts: array<atomic<u32>, MOST_CUTS * LANES>;
// How each element of the tile compares with two cuts, and then the columns that lie between those.
var<workgroup> staged: array<u32, TILE>;

// A thread's keys in a tile. With no branch around them, the loads are in flight at once.
fn keys_of(tile: u32, thread: u32) -> array<Key, ITEMS> {
    var keys: array<Key, ITEMS>;
    for (var turn = 0u; turn < ITEMS; turn++) {
        let column = tile * TILE + turn * THREADS + thread;
        keys[turn] = min(sort_key(input[min(column, row.columns - 1u)]), Key(row.max_key));
    }
    return keys;
}

// How many of those keys belong to the row.
fn turns_in(tile: u32, thread: u32) -> u32 {
    return (row.columns - tile * TILE + THREADS - 1u - thread) / THREADS;
}

fn rank_of(cut: u32) -> u32 {
    return (cut + 1u) * row.part_len;
}

// The first cut whose known digits `key` has, or CUTS. Cuts with the same ones share their counts.
fn first_match(known: array<Cut, MOST_CUTS>, key: Key) -> u32 {
    var found = CUTS;
    for (var cut = CUTS; cut > 0u; cut--) {
        found = select(found, cut - 1u, all((key & digit.known) == known[cut - 1u].key));
    }
    return found;
}

@compute @workgroup_size(THREADS)
fn count_candidates(place: Place) {
    let known = cuts;
    for (var tile = place.group.x; tile < row.tiles; tile += place.groups.x) {
        let keys = keys_of(tile, place.thread);
        let turns = turns_in(tile, place.thread);
        for (var turn = 0u; turn < ITEMS; turn++) {
            let cut = first_match(known, keys[turn]);
            if (cut < CUTS) & (turn < turns) {
                atomicAdd(&tally[cut * DIGITS + (key_word(keys[turn], digit.word) >> digit.shift) % DIGITS], 1u);
            }
        }
    }
    workgroupBarrier();
    for (var i = place.thread; i < CUTS * DIGITS; i += THREADS) {
        let count = atomicLoad(&tally[i]);
        if count > 0u {
            atomicAdd(&digits[i], count);
        }
    }
}

// One group gives each cut its next digit, a thread for each value of it, and clears the counts.
@compute @workgroup_size(THREADS)
fn narrow_cuts(place: Place) {
    let known = cuts;
    storageBarrier();
    for (var cut = 0u; cut < CUTS; cut++) {
        let count = atomicLoad(&digits[first_match(known, known[cut].key) * DIGITS + place.thread]);
        let lower = known[cut].lower + sum_over_threads(place.thread, count).before;
        if lower <= rank_of(cut) && rank_of(cut) < lower + count {
            cuts[cut] = Cut(known[cut].key | (Key(place.thread << digit.shift) & digit.mask), lower);
        }
    }
    for (var i = place.thread; i < CUTS * DIGITS; i += THREADS) {
        atomicStore(&digits[i], 0u);
    }
}

// One in the low half for a key below a cut's, and one in the high half for an equal key.
fn compare(key: Key, cut_key: Key) -> u32 {
    return select(u32(key_less(key, cut_key)), 1u << 16u, all(key == cut_key));
}

@compute @workgroup_size(THREADS)
fn count_tiles(place: Place) {
    let keys = keys_of(place.group.x, place.thread);
    let turns = turns_in(place.group.x, place.thread);
    for (var cut = 0u; cut < CUTS; cut++) {
        let cut_key = cuts[cut].key;
        var own = 0u;
        for (var turn = 0u; turn < ITEMS; turn++) {
            own += select(0u, compare(keys[turn], cut_key), turn < turns);
        }
        atomicAdd(&lane_counts[cut * LANES + place.thread % LANES], own);
    }
    workgroupBarrier();
    if place.thread < 2u * CUTS {
        var both = 0u;
        for (var lane = 0u; lane < LANES; lane++) {
            both += atomicLoad(&lane_counts[place.thread / 2u * LANES + lane]);
        }
        counts[place.thread * row.tiles + place.group.x] = (both >> (place.thread % 2u * 16u)) & 0xffffu;
    }
}

// A cut or an end of the row, as one tile meets it.
struct Bound {
    key: Key,
    // The elements of earlier tiles that come before it.
    passed: u32,
    // How many more with its key do.
    ties: u32,
}

// Where `part` starts.
fn bound_of(part: u32, tile: u32) -> Bound {
    if part == 0u {
        return Bound(Key(), 0u, 0u);
    }
    if part > CUTS {
        return Bound(~Key(), tile * TILE, TILE);
    }
    let cut = cuts[part - 1u];
    let first = 2u * (part - 1u) * row.tiles;
    let lower = tile_sums[first + tile] - tile_sums[first];
    let equal = tile_sums[first + row.tiles + tile] - tile_sums[first + row.tiles];
    let ties = rank_of(part - 1u) - cut.lower;
    return Bound(cut.key, lower + min(equal, ties), ties - min(equal, ties));
}

// The lowest `count` set bits of `mask`.
fn lowest_bits(mask: u32, count: u32) -> u32 {
    var kept = select(mask, 0u, count == 0u);
    while countOneBits(kept) > count {
        kept ^= 1u << firstLeadingBit(kept);
    }
    return kept;
}

// A bit for each element of a thread's run that comes before a bound. `masks` has those with a lower key in
// its low half, and those with an equal key in its high half.
fn before_bound(bound: Bound, masks: u32, earlier_ties: u32) -> u32 {
    return (masks & 0xffffu) | lowest_bits(masks >> 16u, bound.ties - min(bound.ties, earlier_ties));
}

@compute @workgroup_size(THREADS)
fn take_part(place: Place) {
    let tile = place.group.x;
    let keys = keys_of(tile, place.thread);
    let turns = turns_in(tile, place.thread);
    let start = bound_of(row.part, tile);
    let end = bound_of(row.part + 1u, tile);
    for (var turn = 0u; turn < ITEMS; turn++) {
        let both = compare(keys[turn], start.key) + 2u * compare(keys[turn], end.key);
        staged[turn * THREADS + place.thread] = select(0u, both, turn < turns);
    }
    workgroupBarrier();

    // From here a thread takes a run of neighbouring elements.
    var masks = vec2u();
    for (var turn = 0u; turn < ITEMS; turn++) {
        let both = staged[place.thread * ITEMS + turn];
        masks += (vec2(both, both >> 1u) & vec2(0x10001u)) << vec2(turn);
    }
    let ties = countOneBits(masks >> vec2(16u));
    let earlier = sum_over_threads(place.thread, ties.x + (ties.y << 16u)).before;
    var chosen = before_bound(end, masks.y, earlier >> 16u) & ~before_bound(start, masks.x, earlier & 0xffffu);
    let places = sum_over_threads(place.thread, countOneBits(chosen));
    for (var i = places.before; chosen != 0u; i++) {
        staged[i] = tile * TILE + place.thread * ITEMS + firstTrailingBit(chosen);
        chosen &= chosen - 1u;
    }
    workgroupBarrier();

    let first = end.passed - start.passed;
    for (var i = place.thread; i < places.total; i += THREADS) {
        if WRITES_ELEMENTS {
            part_elements[first + i] = input[staged[i]];
        }
        if WRITES_COLUMNS {
            part_columns[first + i] = staged[i];
        }
    }
}
