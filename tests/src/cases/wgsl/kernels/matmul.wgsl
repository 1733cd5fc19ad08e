// c = a b, through square tiles. Each thread keeps a 2 x 2 block of the result.

const SIDE = 8u;
const TILE = 2 * SIDE;

struct Shape { rows: u32, inner: u32, columns: u32 }

@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(1) @binding(0) var<uniform> shape: Shape;

var<workgroup> a_tile: array<array<f32, TILE + 1>, TILE>;
var<workgroup> b_tile: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(SIDE, SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let corner = group.xy * TILE;
    let mine = local.xy * 2;
    var block: array<vec2f, 2>;
    for (var start = 0u; start < shape.inner; start += TILE) {
        for (var i = 0u; i < 4; i++) {
            let at = mine + vec2(i % 2, i / 2);
            let in_a = vec2(start, corner.y) + at;
            let in_b = vec2(corner.x, start) + at;
            let a_has = all(in_a < vec2(shape.inner, shape.rows));
            let b_has = all(in_b < vec2(shape.columns, shape.inner));
            a_tile[at.y][at.x] = select(0, a[in_a.y * shape.inner + in_a.x], a_has);
            b_tile[at.y][at.x] = select(0, b[in_b.y * shape.columns + in_b.x], b_has);
        }
        workgroupBarrier();
        for (var k = 0u; k < TILE; k++) {
            let pair = vec2(b_tile[k][mine.x], b_tile[k][mine.x + 1]);
            for (var r = 0u; r < 2; r++) { block[r] = fma(vec2(a_tile[mine.y + r][k]), pair, block[r]); }
        }
        workgroupBarrier();
    }
    for (var i = 0u; i < 4; i++) {
        let at = corner + mine + vec2(i % 2, i / 2);
        if at.x < shape.columns && at.y < shape.rows { c[at.y * shape.columns + at.x] = block[i / 2][i % 2]; }
    }
}
