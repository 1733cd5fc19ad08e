// Looks a table up at given points, or at each pixel's distance from a centre.

const TILE = 8u * THREADS;

// A tile of an image is 4 * LANES pixels wide, and a thread takes four pixels in each of ROWS rows.
const LANES = 32u;
const ROWS = 8u;

struct Image {
    width: u32,
    height: u32,
    tiles_across: u32,
    tiles: u32,
    // Whether it is written through `packs`, four neighbouring pixels at a time.
    packed: u32,
}

// The centre is split into whole pixels and the rest, so that offsets near it keep their precision.
struct Geometry {
    whole: vec2<T>,
    rest: vec2<T>,
    pixel_size: T,
}

@group(0) @binding(4) var<uniform> count: u32;
@group(0) @binding(5) var<uniform> image: Image;
@group(0) @binding(6) var<uniform> geometry: Geometry;
@group(0) @binding(7) var<storage> queries: array<T>;
@group(0) @binding(8) var<storage, read_write> output: array<T>;
@group(0) @binding(9) var<storage, read_write> packs: array<vec4<T>>;

fn read_four(i: vec4u) -> vec4<T> {
    let at = min(i, vec4u(count - 1u));
    return vec4(queries[at.x], queries[at.y], queries[at.z], queries[at.w]);
}

// Writes those of four values whose indices are below `end`.
fn write_four(i: vec4u, end: u32, y: vec4<T>) {
    if i.x < end { output[i.x] = y.x; }
    if i.y < end { output[i.y] = y.y; }
    if i.z < end { output[i.z] = y.z; }
    if i.w < end { output[i.w] = y.w; }
}

@compute @workgroup_size(THREADS)
fn interp(place: Place) {
    stage(place.thread);
    for (var tile = place.group.x; tile <= (count - 1u) / TILE; tile += place.groups.x) {
        let early = tile * TILE + place.thread + THREADS * vec4u(0u, 1u, 2u, 3u);
        let late = early + 4u * THREADS;
        // All eight loads are in flight before the first lookup.
        let early_x = read_four(early);
        let late_x = read_four(late);
        write_four(early, count, interpolate_four(early_x));
        write_four(late, count, interpolate_four(late_x));
    }
}

// A device's root may be inexact even of a perfect square, and would miss the knot that lies there.
fn roots(squares: vec4<T>) -> vec4<T> {
    let root = sqrt(squares);
    let whole = round(root);
    return select(root, whole, whole * whole == squares);
}

@compute @workgroup_size(THREADS)
fn radial(place: Place) {
    stage(place.thread);
    for (var tile = place.group.x; tile < image.tiles; tile += place.groups.x) {
        let band = tile / image.tiles_across;
        let lane = place.thread % LANES;
        let within = select(lane + LANES * vec4u(0u, 1u, 2u, 3u), 4u * lane + vec4u(0u, 1u, 2u, 3u), image.packed != 0u);
        let columns = 4u * LANES * (tile - band * image.tiles_across) + within;
        let top = (band * THREADS + place.thread) / LANES * ROWS;
        // `floor` changes no value here. It keeps a compiler from adding the two parts of the centre first.
        let dx = floor(vec4<T>(columns) - geometry.whole.x) - geometry.rest.x;
        for (var row = top; row < min(top + ROWS, image.height); row++) {
            let dy = floor(T(row) - geometry.whole.y) - geometry.rest.y;
            let pixels = interpolate_four(roots(dx * dx + dy * dy) * geometry.pixel_size);
            if image.packed == 0u {
                write_four(row * image.width + columns, (row + 1u) * image.width, pixels);
            } else if columns.x < image.width {
                packs[(row * image.width + columns.x) / 4u] = pixels;
            }
        }
    }
}
