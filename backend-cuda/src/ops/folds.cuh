// The kinds of reduction.
//
// A thread `take`s the few elements that it loaded together into a Batch, in ascending order, and
// `close`s that into a State. States `merge` in any order, and the last one gives the `result`.
// Zero is the neutral Batch and State. Float States are doubles, so that long f32 sums lose nothing.

using Narrow = Either<IS_FLOAT, T, u64>;
using Wide = Either<IS_FLOAT, double, u64>;

// Integers are extended to 64 bits, where they wrap.
template <bool PRODUCTS, bool MAGNITUDES> struct Add {
    using Batch = Narrow;
    using State = Wide;
    static constexpr bool PAIRED = PRODUCTS;

    template <class Number> __device__ static Batch take(Batch sum, Number a, Number b, u32) {
        if constexpr (PRODUCTS && IS_FLOAT) return fma(a, b, sum);
        else if constexpr (PRODUCTS) return sum + Narrow(a) * Narrow(b);
        else if constexpr (MAGNITUDES) return sum + fabs(a);
        else return sum + Narrow(a);
    }
    __device__ static State close(Batch sum, u64) { return sum; }
    __device__ static State merge(State a, State b) { return a + b; }
    __device__ static Narrow result(State sum) { return sum; }
};

// Small, middling and large values have their squares summed apart, each at a scale where nothing
// overflows or underflows.
template <class Float> struct Length {
    static constexpr Float LARGE = sizeof(Float) == 4 ? 0x1p40 : 0x1p400;
    static constexpr Float RESCALE = sizeof(Float) == 4 ? 0x1p86 : 0x1p600;
    template <class Sum> struct Squares {
        Sum small, middling, large;
    };
    using Batch = Squares<Float>;
    using State = Squares<double>;
    static constexpr bool PAIRED = false;

    __device__ static Batch take(Batch sums, Float a, Float, u32) {
        const bool small = fabs(a)<1 / LARGE, large = fabs(a)> LARGE;
        const Float scaled = a * (small ? RESCALE : large ? 1 / RESCALE : 1);
        if (small) sums.small = fma(scaled, scaled, sums.small);
        if (large) sums.large = fma(scaled, scaled, sums.large);
        if (!small && !large) sums.middling = fma(a, a, sums.middling);
        return sums;
    }
    __device__ static State close(Batch sums, u64) { return {sums.small, sums.middling, sums.large}; }
    __device__ static State merge(State a, State b) {
        return {a.small + b.small, a.middling + b.middling, a.large + b.large};
    }
    __device__ static Float result(State sums) {
        const double middling = sqrt(sums.middling);
        if (isnan(middling) || (sums.small == 0 && sums.large == 0)) return middling;
        return hypot(hypot(sqrt(sums.small) / RESCALE, middling), sqrt(sums.large) * RESCALE);
    }
};

// Keys order as the values do (or the other way), with -0 below +0. NaN has the greatest key.
template <bool GREATEST> struct Keys {
    static constexpr Bits SIGN = Bits(1) << (8 * sizeof(T) - 1);
    static constexpr Bits TOP = ~Bits(0);
    static constexpr Bits TURN = GREATEST ? 0 : TOP;
    static constexpr Bits BIAS = T(-1) < T(0) ? SIGN : 0;
    static constexpr Bits QUIET_NAN = sizeof(T) == 4 ? 0x7fc00000 : 0x7ff8000000000000;

    __device__ static Bits of(T value) {
        const Bits bits = bit_cast<Bits>(value);
        if constexpr (IS_FLOAT) return value != value ? TOP : bits ^ (bits & SIGN ? TOP : SIGN) ^ TURN;
        else return bits ^ BIAS ^ TURN;
    }
    __device__ static T value(Bits key) {
        const Bits bits = key ^ TURN;
        if constexpr (IS_FLOAT)
            return bit_cast<T>(key == TOP ? QUIET_NAN : bits ^ (bits & SIGN ? SIGN : TOP));
        else return bit_cast<T>(bits ^ BIAS);
    }
};

template <bool GREATEST, bool MAGNITUDES> struct Extreme {
    using Batch = Bits;
    using State = Bits;
    static constexpr bool PAIRED = false;

    __device__ static Batch take(Batch best, T a, T, u32) {
        if constexpr (MAGNITUDES) a = bit_cast<T>(bit_cast<Bits>(a) & ~Keys<GREATEST>::SIGN);
        return merge(best, Keys<GREATEST>::of(a));
    }
    __device__ static State close(Batch best, u64) { return best; }
    __device__ static State merge(State a, State b) { return a < b ? b : a; }
    __device__ static T result(State best) { return Keys<GREATEST>::value(best); }
};

template <bool GREATEST> struct Position {
    // A batch is never empty, so offset 0 is right even if no key beats zero.
    struct Batch {
        Bits key;
        u32 offset;
    };
    // The column is inverted, so that the first wins a tie and zero loses to every element.
    struct State {
        Bits key;
        u64 inverted_column;
    };
    static constexpr bool PAIRED = false;

    __device__ static Batch take(Batch best, T a, T, u32 offset) {
        const Bits key = Keys<GREATEST>::of(a);
        return key > best.key ? Batch{key, offset} : best;
    }
    __device__ static State close(Batch best, u64 first) { return {best.key, ~(first + best.offset)}; }
    __device__ static State merge(State a, State b) {
        return b.key > a.key || (b.key == a.key && b.inverted_column > a.inverted_column) ? b : a;
    }
    __device__ static u64 result(State best) { return ~best.inverted_column; }
};

namespace kinds {
using Sum = Add<false, false>;
using Dot = Add<true, false>;
using Norm1 = Add<false, true>;
using Norm2 = Length<T>;
using NormMax = Extreme<true, true>;
using Min = Extreme<false, false>;
using Max = Extreme<true, false>;
using ArgMin = Position<false>;
using ArgMax = Position<true>;
} // namespace kinds
