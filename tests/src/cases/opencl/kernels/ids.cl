// Each thread writes 16 words: five for each axis, and the first thread of its group. Scratch: `owner`.

void describe(__global uint* out, uint axis) {
    out[0] = get_group_id(axis);
    out[1] = get_num_groups(axis);
    out[2] = get_global_id(axis);
    out[3] = get_global_size(axis);
    out[4] = get_global_offset(axis);
}

__kernel void ids(__global uint* output) {
    const size_t thread =
        get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
    if (onchip_thread_rank() == 0) *owner = thread;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint axis = 0; axis < 3; ++axis) describe(output + 16 * thread + 5 * axis, axis);
    output[16 * thread + 15] = *owner;
}
