// The cell of each point in a grid of one to three dimensions.

const NO_CELL = 0xffffffffu;

struct Grid {
    x: Axis,
    y: Axis,
    z: Axis,
    points: u32,
    dimensions: u32,
    components: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<storage> edges: array<T>;
@group(0) @binding(2) var<storage> points: array<T>;
@group(0) @binding(3) var<storage, read_write> cells: array<u32>;
@group(0) @binding(4) var<storage, read_write> skipped: array<atomic<u32>>;

fn edge(i: u32) -> T {
    return edges[i];
}

// The exact remainder of two positive numbers: every subtraction here is exact, where `%` need not be.
fn remainder(dividend: T, divisor: T) -> T {
    var multiple = divisor;
    var doublings = 0;
    // The bound only matters on a device that flushes a subnormal divisor to zero.
    while multiple <= dividend * T(0.5) && doublings < 2100 {
        multiple *= T(2);
        doublings++;
    }
    var rest = dividend;
    for (; doublings >= 0; doublings--) {
        if rest >= multiple {
            rest -= multiple;
        }
        multiple *= T(0.5);
    }
    return rest;
}

fn cell_along(axis: Axis, coordinate: T) -> u32 {
    var x = coordinate;
    let below = precedes(x, axis.first);
    if axis.periodic != 0u && (below || !precedes(x, axis.last)) {
        let away = abs(x - axis.first);
        if !is_finite(away) {
            return NO_CELL;
        }
        let period = axis.last - axis.first;
        let rest = remainder(away, period);
        x = axis.first + select(rest, period - rest, below && (rest > T() || away < period));
    }
    if is_nan(x) {
        return NO_CELL;
    }
    if !precedes(x, axis.last) {
        return axis.intervals - 1u;
    }
    if precedes(x, axis.first) {
        return 0u;
    }
    let near = estimate(axis, x);
    if near.sure {
        return near.interval;
    }
    return locate(axis, x);
}

@compute @workgroup_size(THREADS)
fn points_to_cells(place: Place) {
    let i = item_of(place, 0u, 1u);
    if i >= grid.points {
        return;
    }
    let first = i * grid.components;
    var cell = vec3u(cell_along(grid.x, points[first]), 0u, 0u);
    if grid.dimensions > 1u {
        cell.y = cell_along(grid.y, points[first + 1u]);
    }
    if grid.dimensions > 2u {
        cell.z = cell_along(grid.z, points[first + 2u]);
    }
    if any(cell == vec3(NO_CELL)) {
        cells[i] = NO_CELL;
        atomicAdd(&skipped[0], 1u);
    } else {
        cells[i] = cell.x + grid.x.intervals * (cell.y + grid.y.intervals * cell.z);
    }
}
