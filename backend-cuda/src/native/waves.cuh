// Keeps blockIdx and gridDim right in a kernel that spills, and so runs in waves.
//
// A wave is a flat grid of consecutive groups. A device function cannot see the kernel's
// parameters, so each group notes its place in the whole grid in on-chip memory.

__shared__ uint3 onchip_block_index, onchip_grid_size;

// Gives this group's slice of spill memory. `first` is the linear index of the wave's first group.
__device__ inline unsigned char* onchip_enter_wave(unsigned char* spill, unsigned long long stride,
                                                   unsigned first, uint3 grid) {
    if (onchip::thread_rank() == 0) {
        const unsigned group = first + blockIdx.x;
        const unsigned row = group / grid.x;
        onchip_block_index = make_uint3(group % grid.x, row % grid.y, row / grid.y);
        onchip_grid_size = grid;
    }
    __syncthreads();
    return spill + blockIdx.x * stride;
}

#undef blockIdx
#undef gridDim
#define blockIdx onchip_block_index
#define gridDim onchip_grid_size
