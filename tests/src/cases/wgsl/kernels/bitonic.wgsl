// The stable order of each row, by a bitonic network over keys and indices.

override WIDTH: u32;
override PADDED = 1u << (32 - countLeadingZeros(WIDTH - 1));
const THREADS = 64u;

struct Item { key: f32, index: u32 }

@group(0) @binding(0) var<storage> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

var<workgroup> items: array<Item, PADDED>;

fn precedes(a: Item, b: Item) -> bool { return a.key < b.key || (a.key == b.key && a.index < b.index); }

fn exchange(thread: u32, run: u32, distance: u32) {
    for (var pair = thread; pair < PADDED / 2; pair += THREADS) {
        let low = 2 * pair - (pair & (distance - 1));
        let a = items[low];
        let b = items[low + distance];
        if precedes(b, a) == ((low & run) == 0) {
            items[low] = b;
            items[low + distance] = a;
        }
    }
    workgroupBarrier();
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) row: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var i = thread; i < PADDED; i += THREADS) {
        items[i] = Item(select(3e38, input[row.x * WIDTH + i], i < WIDTH), i);
    }
    workgroupBarrier();
    for (var run = 2u; run <= PADDED; run *= 2) {
        for (var distance = run / 2; distance > 0; distance /= 2) { exchange(thread, run, distance); }
    }
    for (var i = thread; i < WIDTH; i += THREADS) { output[row.x * WIDTH + i] = items[i].index; }
}
