// Work on packed three-component points.
//
// A group moves a tile of points between global memory and scratch as plain scalars, which coalesces. In
// scratch each thread takes whole points, and their stride of three meets no bank twice.

const POINTS = 2u * THREADS;

struct Affine {
    x: vec4<T>,
    y: vec4<T>,
    z: vec4<T>,
}

override IN_PLACE: bool = false;

@group(0) @binding(0) var<uniform> count: u32;
@group(0) @binding(1) var<uniform> matrix: Affine;
@group(0) @binding(2) var<storage> input: array<T>;
@group(0) @binding(3) var<storage, read_write> output: array<T>;
@group(0) @binding(4) var<storage> from_x: array<T>;
@group(0) @binding(5) var<storage> from_y: array<T>;
@group(0) @binding(6) var<storage> from_z: array<T>;
@group(0) @binding(7) var<storage, read_write> to_x: array<T>;
@group(0) @binding(8) var<storage, read_write> to_y: array<T>;
@group(0) @binding(9) var<storage, read_write> to_z: array<T>;

var<workgroup> tile: array<T, 3u * POINTS>;

fn points_in_tile(place: Place) -> u32 {
    return min(POINTS, count - place.group.x * POINTS);
}

fn load_tile(place: Place) {
    let first = place.group.x * 3u * POINTS;
    for (var turn = 0u; turn < 3u * POINTS / THREADS; turn++) {
        let i = turn * THREADS + place.thread;
        if i < 3u * points_in_tile(place) {
            if IN_PLACE {
                tile[i] = output[first + i];
            } else {
                tile[i] = input[first + i];
            }
        }
    }
    workgroupBarrier();
}

fn store_tile(place: Place) {
    workgroupBarrier();
    for (var i = place.thread; i < 3u * points_in_tile(place); i += THREADS) {
        output[place.group.x * 3u * POINTS + i] = tile[i];
    }
}

fn point_at(i: u32) -> vec3<T> {
    return vec3(tile[3u * i], tile[3u * i + 1u], tile[3u * i + 2u]);
}

fn set_point(i: u32, point: vec3<T>) {
    tile[3u * i] = point.x;
    tile[3u * i + 1u] = point.y;
    tile[3u * i + 2u] = point.z;
}

fn apply(row: vec4<T>, point: vec3<T>) -> T {
    return row.x * point.x + row.y * point.y + row.z * point.z + row.w;
}

@compute @workgroup_size(THREADS)
fn transform(place: Place) {
    load_tile(place);
    for (var i = place.thread; i < points_in_tile(place); i += THREADS) {
        let point = point_at(i);
        set_point(i, vec3(apply(matrix.x, point), apply(matrix.y, point), apply(matrix.z, point)));
    }
    store_tile(place);
}

@compute @workgroup_size(THREADS)
fn interleave(place: Place) {
    for (var i = place.thread; i < points_in_tile(place); i += THREADS) {
        let at = place.group.x * POINTS + i;
        set_point(i, vec3(from_x[at], from_y[at], from_z[at]));
    }
    store_tile(place);
}

@compute @workgroup_size(THREADS)
fn deinterleave(place: Place) {
    load_tile(place);
    for (var i = place.thread; i < points_in_tile(place); i += THREADS) {
        let at = place.group.x * POINTS + i;
        let point = point_at(i);
        to_x[at] = point.x;
        to_y[at] = point.y;
        to_z[at] = point.z;
    }
}
