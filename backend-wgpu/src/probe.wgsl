// Counts the turns that a loop really makes.

struct Probe {
    wanted: u32,
    made: u32,
    state: u32,
}

@group(0) @binding(0) var<storage, read_write> probe: Probe;

@compute @workgroup_size(1)
fn count_turns() {
    var turns = 0u;
    var state = probe.state;
    // The state has no closed form, so a compiler has to keep the loop.
    while turns < probe.wanted {
        state = (state ^ (state >> 7u)) * 2654435761u + 1u;
        turns++;
    }
    probe.made = turns;
    probe.state = state;
}
