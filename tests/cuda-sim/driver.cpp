// Stands in for the CUDA driver. Work runs at once, under one lock; a kernel's fault is reported by
// every later call on its context.
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <vector>

#include "host.h"

namespace sim {
namespace {

using Clock = std::chrono::steady_clock;
using Handle = uintptr_t;

constexpr int DEVICE_COUNT = 2, MAX_DYNAMIC_SHARED_ATTRIBUTE = 8, MEMORY_TYPE_ATTRIBUTE = 2,
              DEVICE_MEMORY = 2;
const size_t MEMORY_BYTES = setting("CUDA_SIM_MEMORY_MIB", 4096) << 20;

/// An H100's, by `CUdevice_attribute`.
// clang-format off
const std::map<int, int> ATTRIBUTES = {
    {1, MAX_THREADS}, {2, 1024}, {3, 1024}, {4, 64},  // Threads per block
    {5, 2147483647}, {6, 65535}, {7, 65535},  // Blocks per grid
    {8, DEFAULT_SHARED}, {97, MAX_SHARED}, {81, 233472}, {111, 1024},  // Shared: block, opt-in, SM, reserved
    {16, setting("CUDA_SIM_MULTIPROCESSORS", 132)}, {39, 2048}, {106, 32}, {10, 32},  // SMs; threads and blocks of each; warp size
    {12, 65536}, {82, 65536}, {9, 65536}, {38, 50 << 20},  // Registers: block, SM; constant memory; L2
    {75, 9}, {76, 0}, {115, 1}, {41, 1}, {18, 0},  // Capability; pools; unified addresses; integrated
};
// clang-format on

/// A device and its primary context.
struct Context {
    int references = 0;
    Status fault = SUCCESS;
    Allocations allocations;
    size_t used = 0;
} contexts[DEVICE_COUNT];

enum Kind { STREAM, EVENT, MODULE, FUNCTION };

/// What a handle stands for.
struct Object {
    Kind kind;
    Context* context;
    Clock::time_point recorded = {};  // An event's, if it is timed.
    bool timed = false;
    std::string image = {};  // A module's.
    std::vector<Handle> functions = {};
    Kernel kernel = {};  // A function's.
    size_t max_dynamic_shared = 0;
};

// Never destroyed, since other threads may still call in while the process exits.
std::mutex& mutex = *new std::mutex;
std::map<Handle, Object>& objects = *new std::map<Handle, Object>;
Handle last_handle = 0x1000;
bool initialized = false;
thread_local Context* current = nullptr;

#define REQUIRE(condition, status) \
    if (!(condition)) return status
#define ON_DEVICE(device)                  \
    std::lock_guard lock(mutex);           \
    REQUIRE(initialized, NOT_INITIALIZED); \
    REQUIRE(device >= 0 && device < DEVICE_COUNT, INVALID_DEVICE)
#define IN_CONTEXT                                            \
    std::unique_lock lock(mutex);                             \
    REQUIRE(current && current->references, INVALID_CONTEXT); \
    REQUIRE(!current->fault, current->fault)
#define FIND(name, handle, kind)       \
    Object* name = find(handle, kind); \
    REQUIRE(name, INVALID_HANDLE)
// 0, 1 and 2 are the default streams.
#define IN_STREAM(stream) \
    IN_CONTEXT;           \
    REQUIRE(stream <= 2 || find(stream, STREAM), INVALID_HANDLE)

Object* find(Handle handle, Kind kind) {
    const auto found = objects.find(handle);
    const bool valid = found != objects.end() && found->second.kind == kind;
    return valid && (found->second.context == current || kind == EVENT) ? &found->second : nullptr;
}

Object& create(Handle* handle, Kind kind) {
    return objects.insert({*handle = ++last_handle, {kind, current}}).first->second;
}

Status destroy(Handle handle, Kind kind) {
    FIND(object, handle, kind);
    for (Handle function : object->functions) destroy(function, FUNCTION);
    if (object->kernel.library) dlclose(object->kernel.library);
    return objects.erase(handle), SUCCESS;
}

bool allocated(uintptr_t address, size_t bytes) {
    return !bytes || allocation_at(current->allocations, address).holds(address, bytes);
}

Status describe(int status, bool by_name, const char** description) {
    *description = status ? nullptr : by_name ? "CUDA_SUCCESS" : "no error";
#define X(name, code, text) \
    if (status == code) *description = by_name ? "CUDA_ERROR_" #name : text;
    SIM_ERRORS(X)
    return *description ? SUCCESS : INVALID_VALUE;
}

}  // namespace

extern "C" {

Status cuGetErrorName(int status, const char** name) { return describe(status, true, name); }
Status cuGetErrorString(int status, const char** text) { return describe(status, false, text); }
Status cuDriverGetVersion(int* version) { return *version = 13000, SUCCESS; }

Status cuInit(unsigned) {
    std::lock_guard lock(mutex);
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    REQUIRE(!visible || (*visible && *visible != '-'), NO_DEVICE);
    return initialized = true, SUCCESS;
}

Status cuDeviceGetCount(int* count) {
    ON_DEVICE(0);
    return *count = DEVICE_COUNT, SUCCESS;
}
Status cuDeviceGet(int* device, int index) {
    ON_DEVICE(index);
    return *device = index, SUCCESS;
}
Status cuDeviceTotalMem_v2(size_t* bytes, int device) {
    ON_DEVICE(device);
    return *bytes = MEMORY_BYTES, SUCCESS;
}
Status cuDeviceGetDefaultMemPool(Context** pool, int device) {
    ON_DEVICE(device);
    return *pool = contexts + device, SUCCESS;
}
Status cuDeviceGetMemPool(Context** pool, int device) { return cuDeviceGetDefaultMemPool(pool, device); }
Status cuMemPoolCreate(Context** pool, const int* properties) {
    return cuDeviceGetDefaultMemPool(pool, properties[3]);
}
Status cuMemPoolDestroy(Context* pool) { return pool ? SUCCESS : INVALID_VALUE; }
Status cuMemPoolSetAttribute(Context* pool, int, void* value) {
    return pool && value ? SUCCESS : INVALID_VALUE;
}
Status cuMemPoolTrimTo(Context* pool, size_t) { return pool ? SUCCESS : INVALID_VALUE; }

Status cuDeviceGetName(char* name, int size, int device) {
    ON_DEVICE(device);
    return std::snprintf(name, size, "CUDA simulator"), SUCCESS;
}

Status cuDeviceGetAttribute(int* value, int attribute, int device) {
    ON_DEVICE(device);
    REQUIRE(ATTRIBUTES.count(attribute), INVALID_VALUE);
    return *value = ATTRIBUTES.at(attribute), SUCCESS;
}

Status cuDevicePrimaryCtxRetain(Context** context, int device) {
    ON_DEVICE(device);
    return (*context = contexts + device)->references++, SUCCESS;
}

Status cuDevicePrimaryCtxRelease_v2(int device) {
    ON_DEVICE(device);
    Context& context = contexts[device];
    REQUIRE(context.references, INVALID_CONTEXT);
    if (--context.references) return SUCCESS;
    for (const auto& [address, bytes] : context.allocations) std::free((void*)address);
    for (auto& [handle, object] : objects) {
        if (object.context == &context) object.context = nullptr;
    }
    return context = {}, SUCCESS;
}

Status cuCtxSetCurrent(Context* context) {
    REQUIRE(!context || (context >= contexts && context < contexts + DEVICE_COUNT), INVALID_CONTEXT);
    return current = context, SUCCESS;
}

Status cuCtxGetCurrent(Context** context) { return *context = current, SUCCESS; }
Status cuCtxSynchronize() {
    IN_CONTEXT;
    return SUCCESS;
}

Status cuStreamCreate(Handle* stream, unsigned) {
    IN_CONTEXT;
    return create(stream, STREAM), SUCCESS;
}
Status cuStreamDestroy_v2(Handle stream) {
    IN_CONTEXT;
    return destroy(stream, STREAM);
}
Status cuStreamSynchronize(Handle stream) {
    IN_STREAM(stream);
    return SUCCESS;
}
Status cuStreamWaitEvent(Handle stream, Handle handle, unsigned) {
    IN_STREAM(stream);
    FIND(event, handle, EVENT);
    return SUCCESS;
}

Status cuEventCreate(Handle* event, unsigned flags) {
    IN_CONTEXT;
    return create(event, EVENT).timed = !(flags & 2), SUCCESS;
}
Status cuEventDestroy_v2(Handle event) {
    IN_CONTEXT;
    return destroy(event, EVENT);
}
Status cuEventSynchronize(Handle handle) {
    IN_CONTEXT;
    FIND(event, handle, EVENT);
    return SUCCESS;
}
Status cuEventQuery(Handle event) { return cuEventSynchronize(event); }

Status cuEventRecord(Handle handle, Handle stream) {
    IN_STREAM(stream);
    FIND(event, handle, EVENT);
    REQUIRE(event->context == current, INVALID_HANDLE);
    if (event->timed) event->recorded = Clock::now();
    return SUCCESS;
}

Status cuEventElapsedTime(float* milliseconds, Handle first, Handle second) {
    IN_CONTEXT;
    FIND(start, first, EVENT);
    FIND(end, second, EVENT);
    REQUIRE(std::min(start->recorded, end->recorded) != Clock::time_point(), INVALID_HANDLE);
    *milliseconds = std::chrono::duration<float, std::milli>(end->recorded - start->recorded).count();
    return SUCCESS;
}

Status cuEventElapsedTime_v2(float* milliseconds, Handle first, Handle second) {
    return cuEventElapsedTime(milliseconds, first, second);
}

Status cuMemGetInfo_v2(size_t* free, size_t* total) {
    IN_CONTEXT;
    return *free = MEMORY_BYTES - current->used, *total = MEMORY_BYTES, SUCCESS;
}

Status cuMemAllocAsync(void** address, size_t bytes, Handle stream) {
    IN_STREAM(stream);
    if (!bytes) return *address = nullptr, SUCCESS;
    REQUIRE(bytes <= MEMORY_BYTES - current->used && !posix_memalign(address, 256, bytes), OUT_OF_MEMORY);
    std::memset(*address, POISON, bytes);
    current->used += current->allocations[uintptr_t(*address)] = bytes;
    return SUCCESS;
}

Status cuMemAllocFromPoolAsync(void** address, size_t bytes, Context* pool, Handle stream) {
    return pool == current ? cuMemAllocAsync(address, bytes, stream) : INVALID_VALUE;
}

Status cuPointerGetAttributes(unsigned count, const int* attributes, unsigned** values, uintptr_t address) {
    IN_CONTEXT;
    REQUIRE(count == 1 && *attributes == MEMORY_TYPE_ATTRIBUTE, INVALID_VALUE);
    return **values = allocated(address, 1) ? DEVICE_MEMORY : 0, SUCCESS;
}

Status cuMemFreeAsync(uintptr_t address, Handle stream) {
    IN_STREAM(stream);
    REQUIRE(!address || current->allocations.count(address), INVALID_VALUE);
    if (address) current->used -= current->allocations.extract(address).mapped();
    return std::free((void*)address), SUCCESS;
}

Status cuMemcpyHtoDAsync_v2(uintptr_t to, const void* from, size_t bytes, Handle stream) {
    IN_STREAM(stream);
    REQUIRE(allocated(to, bytes), INVALID_VALUE);
    return std::memcpy((void*)to, from, bytes), SUCCESS;
}

Status cuMemcpyDtoHAsync_v2(void* to, uintptr_t from, size_t bytes, Handle stream) {
    IN_STREAM(stream);
    REQUIRE(allocated(from, bytes), INVALID_VALUE);
    return std::memcpy(to, (void*)from, bytes), SUCCESS;
}

Status cuMemcpyDtoDAsync_v2(uintptr_t to, uintptr_t from, size_t bytes, Handle stream) {
    IN_STREAM(stream);
    REQUIRE(allocated(to, bytes) && allocated(from, bytes), INVALID_VALUE);
    return std::memmove((void*)to, (void*)from, bytes), SUCCESS;
}

Status cuMemsetD8Async(uintptr_t to, unsigned char value, size_t bytes, Handle stream) {
    IN_STREAM(stream);
    REQUIRE(allocated(to, bytes), INVALID_VALUE);
    return std::memset((void*)to, value, bytes), SUCCESS;
}

Status cuMemAlloc_v2(void** address, size_t bytes) {
    return bytes ? cuMemAllocAsync(address, bytes, 0) : INVALID_VALUE;
}
Status cuMemFree_v2(uintptr_t address) { return cuMemFreeAsync(address, 0); }
Status cuMemcpyHtoD_v2(uintptr_t to, const void* from, size_t bytes) {
    return cuMemcpyHtoDAsync_v2(to, from, bytes, 0);
}
Status cuMemcpyDtoH_v2(void* to, uintptr_t from, size_t bytes) {
    return cuMemcpyDtoHAsync_v2(to, from, bytes, 0);
}

Status cuModuleLoadData(Handle* module, const char* image) {
    IN_CONTEXT;
    REQUIRE(is_image(image), INVALID_IMAGE);
    return create(module, MODULE).image = image, SUCCESS;
}

Status cuModuleUnload(Handle module) {
    IN_CONTEXT;
    return destroy(module, MODULE);
}

Status cuModuleGetFunction(Handle* handle, Handle module_handle, const char* name) {
    IN_CONTEXT;
    FIND(module, module_handle, MODULE);
    Kernel kernel;
    lock.unlock();
    std::string log;
    const Status status = load_kernel(module->image, name, kernel, log);
    std::fputs(log.c_str(), stderr);
    REQUIRE(!status, status);
    lock.lock();
    Object& function = create(handle, FUNCTION);
    function.kernel = kernel, function.max_dynamic_shared = DEFAULT_SHARED - kernel.static_shared;
    return module->functions.push_back(*handle), SUCCESS;
}

Status cuFuncGetAttribute(int* value, int attribute, Handle handle) {
    IN_CONTEXT;
    FIND(function, handle, FUNCTION);
    // Threads; shared, constant and local bytes; registers; PTX and binary versions; cache mode; opt-in.
    const size_t values[] = {MAX_THREADS, function->kernel.static_shared, 0, 0, 32, 90, 90,
                             0,           function->max_dynamic_shared};
    REQUIRE(size_t(attribute) < std::size(values), INVALID_VALUE);
    return *value = values[attribute], SUCCESS;
}

Status cuFuncSetAttribute(Handle handle, int attribute, int value) {
    IN_CONTEXT;
    FIND(function, handle, FUNCTION);
    if (attribute != MAX_DYNAMIC_SHARED_ATTRIBUTE) return SUCCESS;
    REQUIRE(value >= 0 && value + function->kernel.static_shared <= MAX_SHARED, INVALID_VALUE);
    return function->max_dynamic_shared = value, SUCCESS;
}

Status cuLaunchKernel(Handle handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                      unsigned y, unsigned z, unsigned shared, Handle stream, void** parameters,
                      void** extra) {
    IN_STREAM(stream);
    FIND(function, handle, FUNCTION);
    const unsigned sizes[] = {x, y, z, grid_x, grid_y, grid_z};
    for (int i = 0; i < 6; i++) REQUIRE(sizes[i] - 1 < unsigned(ATTRIBUTES.at(2 + i)), INVALID_VALUE);
    REQUIRE(x * y * z <= MAX_THREADS && shared <= function->max_dynamic_shared && !extra, INVALID_VALUE);
    current->fault = run_grid(function->kernel, {grid_x, grid_y, grid_z}, {x, y, z}, shared, parameters,
                              current->allocations);
    return SUCCESS;
}
}

}  // namespace sim
