// What compiled kernels and the simulator both know.
#pragma once

struct uint3 {
    unsigned x, y, z;
};

namespace sim {

/// What the lanes of a warp brought to one collective operation.
struct Exchange {
    unsigned mask;
    unsigned long long values[32];
};

/// How many threads met at a barrier, and how many of them voted true.
struct Votes {
    int threads, yes;
};

/// Waits for every thread of the block to reach the barrier on `line`.
Votes barrier(int line, bool vote);
/// Waits for the lanes of `mask`.
const Exchange& exchange(unsigned mask, unsigned long long value);
/// Waits for the lanes of `mask`, and orders their memory accesses.
void sync_warp(unsigned mask);
/// The lanes that have reached `line` together.
unsigned active_mask(int line);
unsigned lane();
/// Lets other threads of the block run.
void yield();
/// Faults unless an atomic operation on this address is valid.
void check_atomic(const volatile void* address, unsigned long bytes);
void* dynamic_shared();
[[noreturn]] void trap();

}  // namespace sim
