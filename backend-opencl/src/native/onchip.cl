// Group-wide building blocks, which every OpenCL C kernel sees.
//
// They work in groups of any size and shape, on scratch in either space. OpenCL C has no generic
// functions, so most are macros, whose arguments must have no side effects. Those marked "Collective"
// hold a barrier, so every thread of the group must reach them, with the same pointers and lengths.

// The address space of a scratch array, for a helper's parameter: `ONCHIP_SPACE(row) float* row`.
#define ONCHIP_SPACE(array) ONCHIP_SPACE_##array

// Packed points. OpenCL's own float3 takes 16 bytes.
typedef struct { float x, y, z; } onchip_float3;
typedef struct { int x, y, z; } onchip_int3;
typedef struct { uint x, y, z; } onchip_uint3;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { double x, y, z; } onchip_double3;
#endif

// This thread's linear index in its group.
static inline uint onchip_thread_rank(void) {
    const size_t row = get_local_id(1) + get_local_size(1) * get_local_id(2);
    return (uint)(get_local_id(0) + get_local_size(0) * row);
}

// The number of threads in the group.
static inline uint onchip_group_threads(void) {
    return (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2));
}

#define ONCHIP_SUM(a, b) ((a) + (b))
#define ONCHIP_MIN(a, b) ((b) < (a) ? (b) : (a))
#define ONCHIP_MAX(a, b) ((a) < (b) ? (b) : (a))

// Shares the indices `onchip_i` below `len` among the threads, between two barriers.
#define ONCHIP_TOGETHER(len, statement)                                                                \
    do {                                                                                               \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                           \
        for (size_t onchip_i = onchip_thread_rank(); onchip_i < (size_t)(len);                         \
             onchip_i += onchip_group_threads()) {                                                     \
            statement;                                                                                 \
        }                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                           \
    } while (0)

// Collective. Copies `len` elements into scratch, where every thread can then read them.
#define onchip_load(scratch, from, len) ONCHIP_TOGETHER(len, (scratch)[onchip_i] = (from)[onchip_i])

// Collective. Copies `len` elements out of scratch, once every thread has written its part.
#define onchip_store(to, scratch, len) onchip_load(to, scratch, len)

// Collective. Sets `len` elements of scratch to `value`.
#define onchip_fill(scratch, len, value) ONCHIP_TOGETHER(len, (scratch)[onchip_i] = (value))

// The number of points in tile number `index` of `len` points. A tile has one for each thread.
static inline uint onchip_tile_len(size_t len, size_t index) {
    const size_t first = index * onchip_group_threads();
    return first < len ? (uint)ONCHIP_MIN(len - first, onchip_group_threads()) : 0u;
}

// Collective. Stages tile number `index` of an array of `len` packed points. Neighbouring threads move
// neighbouring coordinates, so access is coalesced.
#define onchip_load_tile(tile, points, len, index)                                                     \
    onchip_load(&(tile)->x, &(points)[(size_t)(index) * onchip_group_threads()].x,                     \
                3 * onchip_tile_len(len, index))

// Collective. Writes a tile back as tile number `index` of an array of `len` packed points.
#define onchip_store_tile(points, tile, len, index)                                                    \
    onchip_store(&(points)[(size_t)(index) * onchip_group_threads()].x, &(tile)->x,                    \
                 3 * onchip_tile_len(len, index))

// Collective. Combines the variable `value` of each thread, in the order of their ranks, and sets it to
// the result in every thread. `op` is an associative function or macro, such as ONCHIP_SUM. `partials`
// is scratch with an element for each thread.
#define onchip_reduce(value, partials, op)                                                             \
    do {                                                                                               \
        const uint onchip_rank = onchip_thread_rank(), onchip_count = onchip_group_threads();          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
        (partials)[onchip_rank] = (value);                                                             \
        for (uint onchip_step = 1; onchip_step < onchip_count; onchip_step *= 2) {                     \
            barrier(CLK_LOCAL_MEM_FENCE);                                                              \
            if ((onchip_rank & (2 * onchip_step - 1)) == 0 && onchip_rank + onchip_step < onchip_count) { \
                (value) = op((value), (partials)[onchip_rank + onchip_step]);                          \
                (partials)[onchip_rank] = (value);                                                     \
            }                                                                                          \
        }                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
        (value) = (partials)[0];                                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    } while (0)

// Collective. Sets the variable `value` to the combination of its values in this thread and those
// before it. `op` and `partials` are as in onchip_reduce. Afterwards `partials` holds every thread's
// result: the element before this thread's is its exclusive scan, and the last is the total.
#define onchip_scan(value, partials, op)                                                               \
    do {                                                                                               \
        const uint onchip_rank = onchip_thread_rank();                                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
        (partials)[onchip_rank] = (value);                                                             \
        for (uint onchip_step = 1; onchip_step < onchip_group_threads(); onchip_step *= 2) {           \
            barrier(CLK_LOCAL_MEM_FENCE);                                                              \
            if (onchip_rank >= onchip_step) (value) = op((partials)[onchip_rank - onchip_step], (value)); \
            barrier(CLK_LOCAL_MEM_FENCE);                                                              \
            (partials)[onchip_rank] = (value);                                                         \
        }                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    } while (0)

static inline int onchip_slot(uint claim, uint capacity) { return claim < capacity ? (int)claim : -1; }

// Takes a free slot of `capacity`, or gives -1 if there is none. `*count` starts at zero and ends as
// the number of claims, so overflow shows. No claim is lost, but their order varies between runs.
#define onchip_claim_slot(count, capacity) onchip_slot(atomic_inc(count), capacity)

