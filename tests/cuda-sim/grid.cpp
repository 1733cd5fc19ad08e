// Runs a grid: one block at a time, one fiber per thread, every memory access checked.
#include <sys/mman.h>

#include <cstdio>
#include <cstring>
#include <vector>

#include "host.h"

uint3 threadIdx, blockIdx, blockDim, gridDim;

extern "C" void* __tls_get_addr(size_t module_and_offset[2]);

// Saves the callee-saved registers and the stack pointer in `from`, and resumes the stack `to`.
extern "C" void sim_switch(void** from, void* to);
asm(R"(
    .pushsection .text
    .hidden sim_switch
sim_switch:
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
    pop %rcx
    jmp *%rcx
    .popsection
)");

namespace sim {
namespace {

// CUDA allows 512 KiB of local memory. The odd part spreads the stacks over the host's cache sets.
constexpr size_t STACK_BYTES = (576 << 10) + 448;
const bool REVERSE = setting("CUDA_SIM_REVERSE"), RACECHECK = setting("CUDA_SIM_RACECHECK");

enum class State { Ready, AtExchange, AtBarrier, Done };
enum class Access { Read, Write, Atomic };

struct Thread {
    void* stack;
    uint3 index;
    State state;
    unsigned mask;  // Of the exchange that it waits at; 0 takes whoever is on the same line.
    int line;
    unsigned long long value;
    Exchange* result;
};

struct Stamp {
    uint64_t time;
    unsigned thread;
};

/// For one byte of shared memory, the last two threads that made each kind of access.
struct History {
    Stamp last[3][2];
};

struct {
    const Kernel* kernel;
    void** parameters;
    const Allocations* allocations;
    Range stack, static_shared, dynamic_shared, recent[4];
    unsigned current, evicted;
    void* scheduler;
    Status status;
    Votes votes;
    uint64_t time, block_synced, warp_synced[MAX_THREADS / 32];
} run;

Thread threads[MAX_THREADS];
Exchange exchanges[MAX_THREADS];
History histories[DEFAULT_SHARED + MAX_SHARED];
alignas(1024) char dynamic_memory[MAX_SHARED];
char* const stacks = (char*)mmap(nullptr, size_t{MAX_THREADS} * STACK_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

void suspend(State state) {
    threads[run.current].state = state;
    sim_switch(&threads[run.current].stack, run.scheduler);
}

template <class... Args> void report(Status status, const char* format, Args... arguments) {
    char what[512];
    std::snprintf(what, sizeof what, format, arguments...);
    std::fprintf(stderr, "cuda-sim: `%s`, block (%u, %u, %u), thread %u: %s\n", run.kernel->name.c_str(),
                 blockIdx.x, blockIdx.y, blockIdx.z, run.current, what);
    run.status = status;
}

/// Ends the launch from within a thread.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fault(Status status, const char* format, Args... arguments) {
    report(status, format, arguments...);
    suspend(State::Done);
    __builtin_unreachable();
}

/// Accesses of different kinds need a barrier between them. Two writes are left to CUDA_SIM_REVERSE,
/// since they may store the same value.
void check_race(size_t offset, size_t bytes, Access access) {
    static const char* const NAMES[] = {"read", "write", "atomic update"};
    const unsigned warp = run.current / 32;
    for (size_t at = offset; at < offset + bytes; at++) {
        for (int kind = 0; kind < 3; kind++) {
            for (const Stamp& other : histories[at].last[kind]) {
                if (kind == int(access) || other.time < run.block_synced || other.thread == run.current)
                    continue;
                if (other.thread / 32 == warp && other.time < run.warp_synced[warp]) continue;
                fault(LAUNCH_FAILED, "its %s of shared byte %zu races with thread %u's %s",
                      NAMES[int(access)], at, other.thread, NAMES[kind]);
            }
        }
        Stamp* last = histories[at].last[int(access)];
        if (last[0].thread != run.current) last[1] = last[0];
        last[0] = {run.time, run.current};
    }
}

inline void check(const volatile void* pointer, size_t bytes, Access access) {
    // A kernel's static initializers run when it is loaded, outside any grid.
    if (uintptr_t(__builtin_frame_address(0)) - uintptr_t(stacks) >= MAX_THREADS * STACK_BYTES) return;
    const auto address = uintptr_t(pointer);
    if (run.stack.holds(address, bytes) && access != Access::Atomic) return;
    for (const Range* shared : {&run.dynamic_shared, &run.static_shared}) {
        if (!shared->holds(address, bytes)) continue;
        const size_t base = shared == &run.dynamic_shared ? run.static_shared.bytes : 0;
        if (RACECHECK) check_race(base + address - shared->start, bytes, access);
        return;
    }
    for (const Range& recent : run.recent) {
        if (recent.holds(address, bytes)) return;
    }
    if (run.kernel->image.holds(address, bytes)) return;
    for (const uint3* builtin : {&threadIdx, &blockIdx, &blockDim, &gridDim}) {
        if (Range{uintptr_t(builtin), sizeof(uint3)}.holds(address, bytes)) return;
    }
    Range nearest = run.recent[run.evicted++ % 4] = allocation_at(*run.allocations, address);
    if (nearest.holds(address, bytes)) return;
    const bool shared = address - uintptr_t(dynamic_memory) < sizeof dynamic_memory;
    if (shared) nearest = run.dynamic_shared;
    fault(ILLEGAL_ADDRESS, "%s of %zu bytes at offset %zd of %s of %zu bytes",
          access == Access::Read ? "read" : "write", bytes, address - nearest.start,
          shared ? "dynamic shared memory" : "an allocation", nearest.bytes);
}

void thread_main() {
    run.kernel->call(run.parameters);
    suspend(State::Done);
}

/// Releases each exchange of a warp that all its lanes have reached. Lanes that have exited are excused.
bool release_exchanges(Thread* lanes, unsigned count) {
    bool released = false;
    for (unsigned first = 0; first < count; first++) {
        const Thread& leader = lanes[first];
        if (leader.state != State::AtExchange) continue;
        unsigned here = 0, live = 0;
        for (unsigned lane = 0; lane < count; lane++) {
            const Thread& other = lanes[lane];
            const bool same = other.mask == leader.mask && (leader.mask || other.line == leader.line);
            here |= unsigned(other.state == State::AtExchange && same) << lane;
            live |= unsigned(other.state != State::Done) << lane;
        }
        if (leader.mask & live & ~here) continue;
        Exchange& result = exchanges[&leader - threads];
        result.mask = here;
        std::memset(result.values, POISON, sizeof result.values);
        for (unsigned lane = first; lane < count; lane++) {
            if (!(here >> lane & 1)) continue;
            result.values[lane] = lanes[lane].value;
            lanes[lane].result = &result;
            lanes[lane].state = State::Ready;
        }
        released = true;
    }
    return released;
}

/// Runs a warp as far as it can go alone. Returns whether one of its lanes yielded.
bool run_warp(unsigned first, unsigned count) {
    bool yielded = false;
    do {
        for (unsigned i = 0; i < count && !run.status; i++) {
            const unsigned id = first + (REVERSE ? count - 1 - i : i);
            if (threads[id].state != State::Ready) continue;
            run.current = id;
            run.stack = {uintptr_t(stacks + id * STACK_BYTES), STACK_BYTES};
            threadIdx = threads[id].index;
            sim_switch(&run.scheduler, threads[id].stack);
            yielded |= threads[id].state == State::Ready;
        }
    } while (!run.status && release_exchanges(threads + first, count));
    return yielded;
}

/// Once no thread can run, releases the barrier that all wait at. Returns whether there was one.
bool release_barrier(unsigned count) {
    run.votes = {int(count), 0};
    for (unsigned id = 0; id < count; id++) {
        const Thread &thread = threads[id], &first = threads[0];
        const auto line = [](const Thread& of) { return of.state == State::AtBarrier ? of.line : 0; };
        if (thread.state == State::AtExchange || line(thread) != line(first)) {
            run.current = id;
            thread.state == State::AtExchange
                ? report(ILLEGAL_INSTRUCTION, "some lanes of mask %#x never reach a warp operation",
                         thread.mask)
                : report(ILLEGAL_INSTRUCTION,
                         "divergent barrier: it is on line %d, thread 0 on line %d (0: exited)", line(thread),
                         line(first));
            return false;
        }
        run.votes.yes += thread.value;
    }
    if (threads[0].state == State::Done) return false;
    for (unsigned id = 0; id < count; id++) threads[id].state = State::Ready;
    return true;
}

void run_block(unsigned count) {
    for (const Range& shared : {run.static_shared, run.dynamic_shared}) {
        if (shared.bytes) std::memset((void*)shared.start, POISON, shared.bytes);
    }
    for (unsigned id = 0; id < count; id++) {
        // `sim_switch` pops six registers and the address to go to, and leaves the stack as a call does.
        void** top = (void**)(stacks + (id + 1) * STACK_BYTES);
        top[-2] = (void*)thread_main;
        threads[id].stack = top - 8;
        threads[id].state = State::Ready;
    }
    const unsigned warps = (count + 31) / 32;
    do {
        run.block_synced = ++run.time;
        for (bool yielded = true; yielded && !run.status;) {
            yielded = false;
            for (unsigned i = 0; i < warps; i++) {
                const unsigned first = 32 * (REVERSE ? warps - 1 - i : i);
                yielded |= run_warp(first, std::min(32u, count - first));
            }
        }
    } while (!run.status && release_barrier(count));
}

uint3 unflatten(uint64_t index, uint3 size) {
    return {unsigned(index % size.x), unsigned(index / size.x % size.y), unsigned(index / size.x / size.y)};
}

const Exchange& wait_for_lanes(unsigned mask, int line, unsigned long long value) {
    Thread& thread = threads[run.current];
    thread.mask = mask, thread.line = line, thread.value = value;
    suspend(State::AtExchange);
    return *thread.result;
}

/// The start of the data that the compiler gives each handler of undefined behaviour.
struct Location {
    const char* file;
    unsigned line;
};

}  // namespace

Status run_grid(const Kernel& kernel, uint3 grid, uint3 block, size_t dynamic_bytes, void** parameters,
                const Allocations& allocations) {
    run.kernel = &kernel, run.parameters = parameters, run.allocations = &allocations, run.status = SUCCESS;
    size_t storage[2] = {kernel.module, 0};
    run.static_shared = {kernel.module ? uintptr_t(__tls_get_addr(storage)) : 0, kernel.static_shared};
    run.dynamic_shared = {uintptr_t(dynamic_shared()), dynamic_bytes};
    for (Range& recent : run.recent) recent = {};
    gridDim = grid, blockDim = block;
    const unsigned count = block.x * block.y * block.z;
    for (unsigned id = 0; id < count; id++) threads[id].index = unflatten(id, block);
    const uint64_t blocks = uint64_t(grid.x) * grid.y * grid.z;
    for (uint64_t i = 0; i < blocks && !run.status; i++) {
        blockIdx = unflatten(REVERSE ? blocks - 1 - i : i, grid);
        run_block(count);
    }
    return run.status;
}

Votes barrier(int line, bool vote) {
    threads[run.current].line = line, threads[run.current].value = vote;
    suspend(State::AtBarrier);
    return run.votes;
}

const Exchange& exchange(unsigned mask, unsigned long long value) {
    if (!(mask >> lane() & 1)) fault(ILLEGAL_INSTRUCTION, "its lane is not in its own mask %#x", mask);
    return wait_for_lanes(mask, 0, value);
}

void sync_warp(unsigned mask) {
    // The first lane to leave marks the time, before any of them touches memory again.
    const unsigned lanes = exchange(mask, 0).mask;
    if ((REVERSE ? lanes >> lane() : lanes << (31 - lane())) == (REVERSE ? 1 : 1u << 31)) {
        run.warp_synced[run.current / 32] = ++run.time;
    }
}

unsigned active_mask(int line) { return wait_for_lanes(0, line, 0).mask; }
unsigned lane() { return run.current % 32; }
void yield() { suspend(State::Ready); }
void* dynamic_shared() { return dynamic_memory; }
void trap() { fault(LAUNCH_FAILED, "%s", "trap"); }

void check_atomic(const volatile void* address, unsigned long bytes) {
    if (uintptr_t(address) % bytes) fault(MISALIGNED_ADDRESS, "misaligned atomic of %lu bytes", bytes);
    check(address, bytes, Access::Atomic);
}

// Kernels are compiled with the compiler's sanitizers on, and these stand in for their run-time libraries.
extern "C" {

#define ACCESSES(bytes)                                                             \
    void __tsan_read##bytes(void* address) { check(address, bytes, Access::Read); } \
    void __tsan_write##bytes(void* address) { check(address, bytes, Access::Write); }
ACCESSES(1);
ACCESSES(2);
ACCESSES(4);
ACCESSES(8);
ACCESSES(16);
void __tsan_read_range(void* address, size_t bytes) { check(address, bytes, Access::Read); }
void __tsan_write_range(void* address, size_t bytes) { check(address, bytes, Access::Write); }
void __tsan_init() {}

#define UNDEFINED(handler, status, what)                        \
    void __ubsan_handle_##handler##_abort(const Location* at) { \
        fault(status, "%s:%u: %s", at->file, at->line, what);   \
    }
UNDEFINED(type_mismatch_v1, MISALIGNED_ADDRESS, "misaligned access")
UNDEFINED(out_of_bounds, ILLEGAL_ADDRESS, "index outside its array")
UNDEFINED(shift_out_of_bounds, LAUNCH_FAILED, "shift by the width or more")
UNDEFINED(divrem_overflow, LAUNCH_FAILED, "undefined integer division")
UNDEFINED(add_overflow, LAUNCH_FAILED, "signed overflow")
UNDEFINED(sub_overflow, LAUNCH_FAILED, "signed overflow")
UNDEFINED(mul_overflow, LAUNCH_FAILED, "signed overflow")
UNDEFINED(negate_overflow, LAUNCH_FAILED, "signed overflow")
}

}  // namespace sim
