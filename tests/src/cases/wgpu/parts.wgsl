// Passes pointers to parts of variables, which SPIR-V cannot do directly.

struct Pair {
    left: u32,
    right: array<u32, 3>,
}

@group(0) @binding(0) var<storage, read_write> seen: array<u32, 4>;

var<private> shared_pair: Pair;

fn bump(place: ptr<private, u32>, by: u32) -> u32 {
    *place += by;
    return *place;
}

fn bump_all(row: ptr<private, array<u32, 3>>) {
    for (var i = 0u; i < 3u; i++) {
        _ = bump(&row[i], i + 1u);
    }
}

fn triple(place: ptr<function, u32>) {
    *place *= 3u;
}

@compute @workgroup_size(1)
fn parts() {
    bump_all(&shared_pair.right);
    let both = bump(&shared_pair.left, 10u) + bump(&shared_pair.right[seen[0] + 7u], 100u);
    var own = shared_pair;
    triple(&own.right[seen[0] + 1u]);
    seen = array(both, own.left, own.right[1], shared_pair.right[2]);
}
