// matmul.wgsl, as one would write it in OpenCL C.
__kernel void matmul(__global const float* a, __global const float* b, __global float* out) {
    __local float a_tile[16][16];
    __local float b_tile[16][16];
    const uint column = get_global_id(0), row = get_global_id(1);
    const uint x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (uint first = 0; first < 256; first += 16) {
        a_tile[y][x] = a[row * 256 + first + x];
        b_tile[y][x] = b[(first + y) * 256 + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < 16; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * 256 + column] = sum;
}
