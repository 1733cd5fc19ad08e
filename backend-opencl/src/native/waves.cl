// Keeps OpenCL's built-in functions right in a kernel that spills, and so runs in waves.
//
// A wave is a row of consecutive groups. A helper cannot see the kernel's parameters, but it can ask
// for the launch's offset, so the host uses that to say where the wave lies: x is the linear index of
// its first group, y is the grid's x, and z is the grid's y and z in 16 bits each.

static inline uint onchip_wave_word(uint axis) {
#ifdef POCL_DEVICE_ADDRESS_BITS
    // PoCL's optimiser takes the offset of a small launch to be below 65,536.
    volatile
#endif
    uint word = (uint)get_global_offset(axis);
    return word;
}

static inline size_t onchip_slice(void) { return get_group_id(0); }

static inline size_t onchip_num_groups(uint axis) {
    const uint y_and_z = onchip_wave_word(2);
    return axis == 0 ? onchip_wave_word(1) : axis == 1 ? y_and_z & 0xffffu : axis == 2 ? y_and_z >> 16 : 1u;
}

static inline size_t onchip_group_id(uint axis) {
    const uint group = onchip_wave_word(0) + (uint)get_group_id(0);
    const uint x = (uint)onchip_num_groups(0), y = (uint)onchip_num_groups(1);
    if (group < x) return axis == 0 ? group : 0u;
    return axis == 0 ? group % x : axis == 1 ? group / x % y : axis == 2 ? group / x / y : 0u;
}

static inline size_t onchip_global_id(uint axis) {
    return onchip_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

static inline size_t onchip_global_size(uint axis) { return onchip_num_groups(axis) * get_local_size(axis); }

// What the kernel takes for local memory may be global, so a fence of either orders both.
#define ONCHIP_BOTH (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

static inline void onchip_barrier(void) { barrier(ONCHIP_BOTH); }

static inline void onchip_mem_fence(void) { mem_fence(ONCHIP_BOTH); }

#undef get_num_groups
#undef get_group_id
#undef get_global_id
#undef get_global_size
#undef get_global_offset
#undef barrier
#undef mem_fence
#undef read_mem_fence
#undef write_mem_fence
#define get_num_groups(axis) onchip_num_groups(axis)
#define get_group_id(axis) onchip_group_id(axis)
#define get_global_id(axis) onchip_global_id(axis)
#define get_global_size(axis) onchip_global_size(axis)
#define get_global_offset(axis) ((size_t)0)
#define barrier(fences) onchip_barrier()
#define mem_fence(fences) onchip_mem_fence()
#define read_mem_fence(fences) onchip_mem_fence()
#define write_mem_fence(fences) onchip_mem_fence()
