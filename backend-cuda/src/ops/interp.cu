// Linear interpolation in a table, at given points or at each pixel's distance from a centre.
//
// The host defines EVEN if knots are computed and not read, which halves the table, and STAGED_KNOTS and
// STAGED_VALUES for the arrays that groups copy into scratch. If PAIRED is set, `values` is what `pairs.cu`
// makes of them. If WINDOWED is set, the table has windows.

// Within two ulps. The host takes knots as EVEN only if their distances suit the fast division.
__device__ inline float share_of(float part, float whole) {
    return EVEN ? part * rough_reciprocal(whole) : part / whole;
}
__device__ inline double share_of(double part, double whole) { return part / whole; }

struct Settings {
    T step;    // of EVEN knots
    T outside; // the value beyond the knots, if `fills` is set
    T fills;   // 0 or 1
};

// The equal parts of the axis that have a window each: four knots, and then their values.
struct Parts {
    T scale; // the parts in one unit of the axis
    u32 count;
};

struct Interval {
    T from, to, left, right;
};

struct Table {
    const Axis& axis;
    const Settings& settings;
    const T* knots;
    const T* values;
    Parts parts = {};
    const Pack<4>* windows = nullptr;

    __device__ T knot(u32 i) const { return EVEN ? fma(T(i), settings.step, axis.first) : knots[i]; }

    // The entries at the ends of an interval.
    __device__ Pack<2> ends(u32 i) const {
        const T* left = values + i;
        return PAIRED ? reinterpret_cast<const Pack<2>*>(values)[i] : Pack<2>{left[0], left[1]};
    }

    // The value at an `x` that is not strictly between the first knot and the last.
    __device__ T at_end(T x) const {
        if (x != x) return x;
        if (settings.fills != 0 && x != axis.first && x != axis.last) return settings.outside;
        return values[x <= axis.first ? 0 : axis.intervals << PAIRED];
    }

    __device__ T at(T x) const {
        if (!(axis.first < x && x < axis.last)) return at_end(x);
        const u32 i = axis.locate(x, [&](u32 edge) { return x < knot(edge); });
        const Pack<2> pair = ends(i);
        const T from = knot(i), left = pair.items[0], right = pair.items[1];
        if (x == from) return left;
        const T share = share_of(x - from, knot(i + 1) - from);
        if (isfinite(right - left)) return fma(share, right - left, left);
        return isfinite(left) && isfinite(right) ? fma(share, right, fma(-share, left, left)) : left + right;
    }

    // Nearly always the interval that holds `x`, if the table is EVEN or WINDOWED.
    __device__ Interval guess(T x) const {
        if constexpr (WINDOWED) {
            const Pack<4>* window =
                windows + 2 * min(truncated(axis.above(x) * parts.scale), parts.count - 1);
            const Pack<4> k = window[0], v = window[1];
            const auto pick = [&](const T* of) {
                return x < k.items[1] ? of[0] : x < k.items[2] ? of[1] : of[2];
            };
            return {pick(k.items), pick(k.items + 1), pick(v.items), pick(v.items + 1)};
        } else {
            const u32 i = axis.guess(x);
            const Pack<2> pair = ends(i);
            return {knot(i), fma(T(i) + 1, settings.step, axis.first), pair.items[0], pair.items[1]};
        }
    }

    // As `at` for each. Where intervals can be guessed, the usual case has one branch.
    template <u32 N> __device__ Pack<N> at(const Pack<N>& xs) const {
        // As bits, the shares of the right interval are those below this: not negative, NaN or nearly 1.
        const Bits too_far = bit_cast<Bits>(T(1)) - 32;
        constexpr bool GUESSED = EVEN || WINDOWED;
        Pack<N> ys = {};
        Bits shares[N] = {}, worst = 0;
        T sum = 0;
#pragma unroll
        for (u32 j = 0; GUESSED && j < N; ++j) {
            const auto [from, to, left, right] = guess(xs.items[j]);
            const T share = share_of(xs.items[j] - from, to - from), between = fma(share, right - left, left);
            ys.items[j] = xs.items[j] == from ? left : between;
            shares[j] = bit_cast<Bits>(share);
            worst = max(worst, shares[j]);
            sum += ys.items[j];
        }
        if (GUESSED && worst < too_far && isfinite(sum)) return ys;
#pragma unroll
        for (u32 j = 0; j < N; ++j) {
            if (!GUESSED || shares[j] >= too_far || !isfinite(ys.items[j])) ys.items[j] = at(xs.items[j]);
        }
        return ys;
    }
};

// Each of these stages an array if the plan does, and gives it.
#if STAGED_KNOTS
#define OPEN_KNOTS() staged(staged_knots, knots, axis)
#else
#define OPEN_KNOTS() knots
#endif
#if STAGED_VALUES
#define OPEN_VALUES() staged(staged_values, values, axis)
#else
#define OPEN_VALUES() values
#endif

__device__ inline const T* staged(T* scratch, const T* entries, const Axis& axis) {
    load(scratch, entries, axis.intervals + 1);
    return scratch;
}

#ifdef INTERP
template <u32 N> __device__ inline void look_up(const Table& table, Pack<N> pack, T* output) {
    pack = table.at(pack);
    if (starts_pack(output)) {
        write_pack<!STAGED_VALUES>(output, pack);
    } else {
#pragma unroll
        for (u32 i = 0; i < N; ++i) output[i] = pack.items[i];
    }
}

__global__ void __launch_bounds__(THREADS, RESIDENT)
    interp(Axis axis, Settings settings, const T* __restrict__ knots, const T* __restrict__ values,
           Parts parts, const Pack<4>* __restrict__ windows, T* __restrict__ output, const T* queries,
           u64 len) {
    const Table table = {axis, settings, OPEN_KNOTS(), OPEN_VALUES(), parts, windows};
    // A table that is read in place needs the caches more than the queries and results do.
    stream<LOADS_IN_FLIGHT, !STAGED_VALUES>(
        queries, len, blockIdx.x, gridDim.x,
        [&](u64 index, const auto& pack) { look_up(table, pack, output + index); });
}
#endif

#ifdef RADIAL
// The centre is split into whole pixels and the rest, so that offsets near it keep their precision.
struct Geometry {
    T whole_x, whole_y, rest_x, rest_y, pixel_size;
};

// The root of a perfect square is exact, so a pixel that lies on a knot gets its value. This is the
// usual refinement, without the branch for extremes that a squared distance does not reach.
__device__ inline float root(float square) {
    const float inverse = rough_reciprocal_root(fmaxf(square, 1e-36f)), rough = square * inverse;
    return fma(fma(-rough, rough, square), 0.5f * inverse, rough);
}
__device__ inline double root(double square) { return sqrt(square); }

// A warp fills one run of up to RUN pixels of a row at a time. Runs start at a multiple of 32 pixels in
// memory, so that a warp writes whole lines; a row's first may then start before it.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    radial(Axis axis, Settings settings, const T* __restrict__ knots, const T* __restrict__ values,
           T* __restrict__ output, Geometry geometry, u32 width, u32 runs_per_row, u32 runs) {
    const Table table = {axis, settings, OPEN_KNOTS(), OPEN_VALUES()};
    const u32 warps = blockDim.x / WARP;
    for (u32 run = blockIdx.x * warps + threadIdx.x / WARP; run < runs; run += gridDim.x * warps) {
        const u32 row = run / runs_per_row;
        T* pixels = output + u64(row) * width;
        const int early = reinterpret_cast<u64>(pixels) / sizeof(T) % WARP;
        const int first = int(run % runs_per_row * RUN + threadIdx.x % WARP) - early;
        const int left = int(width) - first;
        pixels += first;
        const T dy = T(row) - geometry.whole_y - geometry.rest_y;
        const T whole_dx = T(first) - geometry.whole_x;
#pragma unroll
        for (int start = 0; start < RUN; start += PACK * WARP) {
            if (start >= left) break;
            Pack<> radii;
#pragma unroll
            for (u32 i = 0; i < PACK; ++i) {
                const T dx = whole_dx + T(start + i * WARP) - geometry.rest_x;
                radii.items[i] = unfused_product(root(fma(dx, dx, dy * dy)), geometry.pixel_size);
            }
            const Pack<> found = table.at(radii);
#pragma unroll
            for (u32 i = 0; i < PACK; ++i) {
                const int step = start + i * WARP;
                if (step < left && (step > 0 || first >= 0)) pixels[step] = found.items[i];
            }
        }
    }
}
#endif
