// One group of 16 x 16 threads transposes 256 words, and then writes two more. Its scratch is of many types.

typedef struct {
    short low;
    ulong high;
} Pair;

__kernel void types(__global uint* data) {
    __local uint own[16];
    const uint x = get_local_id(0), y = get_local_id(1), i = 16 * y + x;
    tile[y][x] = data[i];
    if (y == 0) own[x] = 15 - x;
    if (i == 0) *single = 1000;
    if (i < 3) {
        bytes[i] = i + 1;
        pairs[i].low = -20;
        pairs[i].high = (ulong)(100 * i) << 32;
        wide[i] = 10000.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    data[i] = tile[own[15 - x]][y];
    if (i == 255) {
        data[256] = *single + bytes[2] + pairs[1].low + (uint)(pairs[2].high >> 32) + (uint)wide[1];
        data[257] = (size_t)wide % 128;
    }
}
