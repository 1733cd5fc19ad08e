// Finds the interval of increasing edges that holds a value. The host defines NEARLY_EVEN.
//
// The host has computed the position of every edge with the same roundings as here, and position never
// falls as the value rises. So arithmetic decides, except within `margin` of an edge.

using Real = Either<sizeof(T) == 4, float, double>;

__device__ inline float unfused_product(float a, float b) { return __fmul_rn(a, b); }
__device__ inline double unfused_product(double a, double b) { return __dmul_rn(a, b); }
__device__ inline u32 truncated(float x) { return __float2uint_rz(x); }
__device__ inline u32 truncated(double x) { return __double2uint_rz(x); }

struct Axis {
    T first, last;
    Real scale, margin;
    u32 intervals;
    u32 reach; // the most that `guess` is off

    __device__ Real above(T x) const {
        return IS_FLOAT ? Real(x - first) : Real(bit_cast<Bits>(x) - bit_cast<Bits>(first));
    }

    // An interval at or near the one that holds `x`, which may be any value.
    __device__ u32 guess(T x) const { return min(truncated(above(x) * scale), intervals - 1); }

    // Where arithmetic puts any value on a NEARLY_EVEN axis.
    struct Estimate {
        u32 edge;     // the nearest, and the only one that can be in doubt
        u32 interval; // not below `intervals` for a value off the axis
        bool sure;
    };

    __device__ Estimate estimate(T x) const {
        // Adding this rounds to a whole number, which then stands in the low bits.
        constexpr Real WHOLE = sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52;
        const Real position = unfused_product(above(x), scale);
        const Real rounded = position + WHOLE, past = position - (rounded - WHOLE);
        Bits edge = bit_cast<Bits>(rounded) - bit_cast<Bits>(WHOLE);
        if (sizeof(Bits) > 4) edge = min(edge, Bits(1) << 31);
        const u32 before = bit_cast<Bits>(past) >> (8 * sizeof(Bits) - 1);
        return {u32(edge), u32(edge) - before, fabs(past) > margin};
    }

    // The last interval whose left edge is not above `x`, for `x` from `first` to `last`.
    // `below(i)` says whether `x` is below edge `i`.
    template <class Below> __device__ u32 locate(T x, Below below) const {
        if constexpr (NEARLY_EVEN) {
            const Estimate near = estimate(x);
            return min(near.edge - below(near.edge), intervals - 1);
        } else {
            const u32 near = guess(x);
            u32 low = near - min(near, reach), high = min(near + reach, intervals - 1);
            while (low < high) {
                const u32 middle = (low + high + 1) / 2;
                if (below(middle)) high = middle - 1;
                else low = middle;
            }
            return low;
        }
    }
};
