// What every built-in has, whatever its element type `T`.

const THREADS = 256u;

// A thread's place in a one-dimensional grid.
struct Place {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
}

// The `turn`-th of the `turns` items that a thread takes from its group's tile. Neighbouring threads take
// neighbouring items, so their accesses coalesce.
fn item_of(place: Place, turn: u32, turns: u32) -> u32 {
    return (place.group.x * turns + turn) * THREADS + place.thread;
}

// Comparisons of keys, unlike those of floats, are the same on every device: no shader compiler assumes
// them free of NaN or flushes their subnormals.
fn precedes(a: T, b: T) -> bool {
    return key_less(sort_key(a), sort_key(b));
}

fn equals(a: T, b: T) -> bool {
    return all(sort_key(a) == sort_key(b));
}
