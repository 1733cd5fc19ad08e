// Shares jobs, such as the rows of a matrix, among teams of threads, and gathers each team's result.
//
// A team is a few lanes of a warp, a group, or several groups. The order in which results are merged
// depends on the shape alone, so a float sum has the same bits on every run.

struct Teams {
    u64 jobs;
    u32 lanes;  // of one team in one group: a power of two up to a warp, or THREADS
    u32 groups; // of one team
};

// This thread's place. The last group may have threads whose job is past the end.
struct Member {
    u64 job;
    u32 rank, size;

    __device__ Member(const Teams& teams, u32 group) : size(teams.lanes * teams.groups) {
        if (teams.groups == 1) {
            job = (u64(group) * THREADS + threadIdx.x) >> (__ffs(teams.lanes) - 1);
            rank = threadIdx.x & (teams.lanes - 1);
        } else {
            // Groups that run together work on the same part of different jobs, and share it in L2.
            job = group % u32(teams.jobs);
            rank = group / u32(teams.jobs) * THREADS + threadIdx.x;
        }
    }
};

// Merges the `total` of every member of a team, and is true in the one thread that has the result.
// `State{}` must be neutral. `parts` has a State for each group, and `tickets` a zero for each job.
template <class State, class Merge>
__device__ inline bool gather(State& total, const Teams& teams, const Member& member, State* partials,
                              State* parts, u32* tickets, Merge merge) {
    if (teams.lanes <= WARP) {
        for (u32 step = teams.lanes / 2; step > 0; step /= 2) {
            total = merge(total, detail::shuffle_down(ALL_LANES, total, step));
        }
        return member.rank == 0 && member.job < teams.jobs;
    }
    total = reduce(total, partials, merge);
    if (teams.groups == 1) return threadIdx.x == 0;

    // The last group to take a ticket merges the parts. Its increment wraps the ticket back to zero.
    parts += member.job * teams.groups;
    bool last = false;
    if (threadIdx.x == 0) {
        parts[member.rank / THREADS] = total;
        __threadfence();
        last = atomicInc(tickets + member.job, teams.groups - 1) == teams.groups - 1;
        __threadfence();
    }
    if (!__syncthreads_or(last)) return false;
    total = {};
    constexpr u32 LOADS = 4;
    for (u32 first = threadIdx.x; first < teams.groups; first += LOADS * THREADS) {
        State loaded[LOADS] = {};
#pragma unroll
        for (u32 i = 0; i < LOADS; ++i) {
            if (first + i * THREADS < teams.groups) loaded[i] = parts[first + i * THREADS];
        }
#pragma unroll
        for (u32 i = 0; i < LOADS; ++i) total = merge(total, loaded[i]);
    }
    total = reduce(total, partials, merge);
    return threadIdx.x == 0;
}
