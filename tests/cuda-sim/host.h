// What the parts of the simulator share.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>

#include "abi.h"

namespace sim {

/// The values of `CUresult` that the simulator gives, with their descriptions.
#define SIM_ERRORS(X)                                                     \
    X(INVALID_VALUE, 1, "invalid argument")                               \
    X(OUT_OF_MEMORY, 2, "out of memory")                                  \
    X(NOT_INITIALIZED, 3, "initialization error")                         \
    X(NO_DEVICE, 100, "no CUDA-capable device is detected")               \
    X(INVALID_DEVICE, 101, "invalid device ordinal")                      \
    X(INVALID_IMAGE, 200, "device kernel image is invalid")               \
    X(INVALID_CONTEXT, 201, "invalid device context")                     \
    X(INVALID_HANDLE, 400, "invalid resource handle")                     \
    X(NOT_FOUND, 500, "named symbol not found")                           \
    X(ILLEGAL_ADDRESS, 700, "an illegal memory access was encountered")   \
    X(ILLEGAL_INSTRUCTION, 715, "an illegal instruction was encountered") \
    X(MISALIGNED_ADDRESS, 716, "misaligned address")                      \
    X(LAUNCH_FAILED, 719, "unspecified launch failure")

enum Status {
    SUCCESS = 0,
#define X(name, code, text) name = code,
    SIM_ERRORS(X)
#undef X
};

constexpr unsigned MAX_THREADS = 1024, DEFAULT_SHARED = 49152, MAX_SHARED = 232448;
/// What fresh memory is filled with. As a float it is -4.3e8.
constexpr unsigned char POISON = 0xcd;

/// A device's allocations: sizes by address.
using Allocations = std::map<uintptr_t, size_t>;

struct Range {
    uintptr_t start = 0;
    size_t bytes = 0;

    bool holds(uintptr_t address, size_t size) const {
        return address - start < bytes && size <= bytes - (address - start);
    }
};

/// The allocation that starts at or before `address`.
inline Range allocation_at(const Allocations& allocations, uintptr_t address) {
    auto next = allocations.upper_bound(address);
    if (next == allocations.begin()) return {};
    --next;
    return {next->first, next->second};
}

/// One `__global__` function, in a shared object of its own.
struct Kernel {
    std::string name;
    void* library = nullptr;
    void (*call)(void** parameters) = nullptr;
    /// The size of each parameter, and then 0.
    const size_t* parameter_sizes = nullptr;
    /// Its code, constants and `__device__` variables.
    Range image;
    /// Its `__shared__` variables are the object's thread-local storage.
    size_t module = 0, static_shared = 0;
};

/// Whether `image` came from the simulator's NVRTC.
bool is_image(const char* image);
Status load_kernel(const std::string& image, const std::string& name, Kernel& kernel, std::string& log);
/// Runs a grid to its end or its first fault. Only one may run at a time.
Status run_grid(const Kernel& kernel, uint3 grid, uint3 block, size_t dynamic_shared, void** parameters,
                const Allocations& allocations);

inline long setting(const char* variable, long otherwise = 0) {
    const char* value = std::getenv(variable);
    return value ? std::atol(value) : otherwise;
}

}  // namespace sim
