// Each group reverses a row of `n` values and adds to each its right neighbour and a weight.
// Scratch: `row` and `reversed`, of `n` each.

uint neighbour(ONCHIP_SPACE(reversed) const uint* values, uint i, uint n) { return values[(i + 1) % n]; }

__kernel void rows(__global const uint* const restrict input, __constant uint* weight, __global uint* output,
                   uint n) {
    const size_t start = get_group_id(0) * n;
    for (uint i = get_local_id(0); i < n; i += get_local_size(0)) row[i] = input[start + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < n; i += get_local_size(0)) reversed[i] = row[n - 1 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < n; i += get_local_size(0)) {
        output[start + i] = reversed[i] + neighbour(reversed, i, n) + *weight;
    }
}
