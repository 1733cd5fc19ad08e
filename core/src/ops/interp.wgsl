// Looks a table up at given points, or at each pixel's distance from a centre.

const ITEMS = 4u;
const TILE = ITEMS * THREADS;

struct Image {
    width: u32,
    pixels: u32,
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

@compute @workgroup_size(THREADS)
fn interp(place: Place) {
    stage(place.thread);
    for (var tile = place.group.x; tile <= (count - 1u) / TILE; tile += place.groups.x) {
        let i = tile * TILE + place.thread + THREADS * vec4u(0u, 1u, 2u, 3u);
        // All four loads are in flight before the first lookup.
        let at = min(i, vec4u(count - 1u));
        let x = vec4(queries[at.x], queries[at.y], queries[at.z], queries[at.w]);
        let y = vec4(interpolate(x.x), interpolate(x.y), interpolate(x.z), interpolate(x.w));
        for (var turn = 0u; turn < ITEMS; turn++) {
            if i[turn] < count {
                output[i[turn]] = y[turn];
            }
        }
    }
}

fn radius(row: u32, column: u32) -> T {
    // `floor` changes no value here. It keeps a compiler from adding the two parts of the centre first.
    let offset = floor(vec2<T>(vec2(column, row)) - geometry.whole) - geometry.rest;
    let square = offset.x * offset.x + offset.y * offset.y;
    // A device's root may be inexact even of a perfect square, and would miss the knot that lies there.
    let root = sqrt(square);
    let whole = floor(root + T(0.5));
    return select(root, whole, whole * whole == square) * geometry.pixel_size;
}

@compute @workgroup_size(THREADS)
fn radial(place: Place) {
    stage(place.thread);
    for (var tile = place.group.x; tile <= (image.pixels - 1u) / TILE; tile += place.groups.x) {
        for (var i = tile * TILE + place.thread; i < min((tile + 1u) * TILE, image.pixels); i += THREADS) {
            let row = i / image.width;
            output[i] = interpolate(radius(row, i - row * image.width));
        }
    }
}
