// Picks from a uniform table of 80,000 bytes.

@group(0) @binding(0) var<uniform> table: array<vec4u, 5000>;
@group(0) @binding(1) var<uniform> rows: array<vec4u, 1>;
@group(0) @binding(2) var<uniform> extra: u32;
@group(0) @binding(3) var<uniform> turn: mat2x2f;
@group(0) @binding(4) var<storage, read_write> picked: array<u32>;

@compute @workgroup_size(4)
fn pick(@builtin(local_invocation_index) i: u32) {
    picked[i] = table[rows[0][i]][i] + extra + u32(turn[i / 2u][i % 2u]);
}
