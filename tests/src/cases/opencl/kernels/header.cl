// One kernel for each part of the device header. Each names its own scratch, so a macro picks one.

#ifdef look_up_part
// Each group looks up `len` indices. Scratch: `staged` and `found`, of `len` each.
__kernel void look_up(__global const uint* table, __global const uint* indices, __global uint* output,
                      uint len) {
    const size_t start = get_group_id(0) * len;
    onchip_load(staged, table, len);
    onchip_fill(found, len, 7u);
    for (uint i = len - 1 - onchip_thread_rank(); i < len; i -= onchip_group_threads()) {
        found[i] += staged[indices[start + i]];
    }
    onchip_store(output + start, found, len);
}
#endif

#ifdef combine_part
// Applies one map x -> a x + b after another, which is associative but depends on the order.
uint2 then(uint2 f, uint2 g) { return (uint2)(f.x * g.x, f.y * g.x + g.y); }

// Each thread reads one map and writes three. Scratch: `partials`, with a map for each thread.
__kernel void combine(__global const uint2* maps, __global uint2* output) {
    const size_t i = get_group_id(0) * onchip_group_threads() + onchip_thread_rank();
    uint2 all = maps[i], so_far = maps[i];
    onchip_scan(so_far, partials, then);
    output[3 * i] = partials[onchip_group_threads() - 1];
    onchip_reduce(all, partials, then);
    output[3 * i + 1] = all;
    output[3 * i + 2] = so_far;
}
#endif

#ifdef claim_part
// Each thread claims a slot in one of its group's `cells` cells. Scratch: `counts`, of `cells`.
__kernel void claim(__global int* slots, __global uint* claims, uint cells, uint capacity) {
    onchip_fill(counts, cells, 0u);
    slots[get_global_id(0)] = onchip_claim_slot(&counts[get_local_id(0) % cells], capacity);
    onchip_store(claims + get_group_id(0) * cells, counts, cells);
}
#endif

#ifdef rotate_points_part
// Rotates the coordinates of `len` packed points. Scratch: `tile`, with a point for each thread.
__kernel void rotate_points(__global onchip_float3* points, uint len) {
    const uint i = get_local_id(0);
    onchip_load_tile(tile, points, len, get_group_id(0));
    if (i < onchip_tile_len(len, get_group_id(0))) {
        const onchip_float3 rotated = {tile[i].y, tile[i].z, tile[i].x};
        tile[i] = rotated;
    }
    onchip_store_tile(points, tile, len, get_group_id(0));
}
#endif
