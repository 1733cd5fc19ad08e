// An exclusive sum of each group's tile: up a tree and down again, padded against bank conflicts.

const THREADS = 128u;
const TILE = 2 * THREADS;

@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

var<workgroup> tree: array<u32, TILE + TILE / 32>;

fn padded(i: u32) -> u32 { return i + (i >> 5); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let start = group.x * TILE;
    let len = arrayLength(&input);
    for (var i = local.x; i < TILE; i += THREADS) {
        tree[padded(i)] = select(0, input[start + i], start + i < len);
    }
    for (var span = 1u; span < TILE; span <<= 1) {
        workgroupBarrier();
        let right = 2 * span * (local.x + 1) - 1;
        if right < TILE { tree[padded(right)] += tree[padded(right - span)]; }
    }
    if local.x == 0 { tree[padded(TILE - 1)] = 0; }
    for (var span = THREADS; span > 0; span >>= 1) {
        workgroupBarrier();
        let right = 2 * span * (local.x + 1) - 1;
        if right < TILE {
            let left = tree[padded(right - span)];
            tree[padded(right - span)] = tree[padded(right)];
            tree[padded(right)] += left;
        }
    }
    workgroupBarrier();
    for (var i = local.x; i < TILE && start + i < len; i += THREADS) {
        output[start + i] = tree[padded(i)];
    }
}
