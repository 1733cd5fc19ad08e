// Lists the boxes that touch each tile of an 8 x 8 screen. A group counts its own boxes in scratch, and
// then reserves room for them with one global atomic a tile.

const THREADS = 64u;
const SIDE = 8;
const CAPACITY = 255u;

struct Tile { len: atomic<u32>, boxes: array<u32, CAPACITY> }

@group(0) @binding(0) var<storage> boxes: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> tiles: array<Tile, SIDE * SIDE>;

var<workgroup> counts: array<atomic<u32>, THREADS>;
var<workgroup> starts: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    var span = vec4i();
    if id.x < arrayLength(&boxes) {
        let box = boxes[id.x];
        span = clamp(vec4i(vec4(floor(box.xy), ceil(box.zw))), vec4(0), vec4(SIDE));
    }
    for (var y = span.y; y < span.w; y++) {
        for (var x = span.x; x < span.z; x++) { atomicAdd(&counts[y * SIDE + x], 1u); }
    }
    workgroupBarrier();
    starts[thread] = atomicAdd(&tiles[thread].len, atomicLoad(&counts[thread]));
    workgroupBarrier();
    var at = span.xy;
    while all(at < span.zw) {
        let tile = at.y * SIDE + at.x;
        tiles[tile].boxes[starts[tile] + atomicSub(&counts[tile], 1u) - 1] = id.x;
        at = select(vec2(span.x, at.y + 1), vec2(at.x + 1, at.y), at.x + 1 < span.z);
    }
}
