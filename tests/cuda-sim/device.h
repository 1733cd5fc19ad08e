// The part of CUDA C++ that the simulator offers, in plain C++. It precedes every kernel.
#pragma once

#include "abi.h"

#define __CUDA_SIM__ 1
#define __CUDACC__ 1
#define __CUDA_ARCH__ 900
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __shared__ thread_local
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define __builtin_assume(condition) ((condition) ? (void)0 : sim::trap())
#define SIM_UNCHECKED __attribute__((no_sanitize("thread", "undefined")))

typedef unsigned long size_t;
typedef long ptrdiff_t;
extern "C" int printf(const char*, ...);
extern "C" void *memcpy(void*, const void*, size_t), *memset(void*, int, size_t);

// Vectors

#define SIM_VECTORS(name, T)                                           \
    struct alignas(2 * sizeof(T)) name##2 {                            \
        T x, y;                                                        \
    };                                                                 \
    struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 {       \
        T x, y, z, w;                                                  \
    };                                                                 \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define SIM_ALL_VECTORS(name, T) \
    struct name##3 {             \
        T x, y, z;               \
    };                           \
    SIM_VECTORS(name, T)
SIM_VECTORS(uint, unsigned);
SIM_ALL_VECTORS(int, int);
SIM_ALL_VECTORS(float, float);
SIM_ALL_VECTORS(double, double);
SIM_ALL_VECTORS(uchar, unsigned char);
SIM_ALL_VECTORS(ushort, unsigned short);
SIM_ALL_VECTORS(longlong, long long);
SIM_ALL_VECTORS(ulonglong, unsigned long long);

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace sim {

using u64 = unsigned long long;

template <class T> struct Identity { using Type = T; };
/// `T`, where it must not be deduced.
template <class T> using Same = typename Identity<T>::Type;

template <class To, class From> To bits(From from) {
    union {
        u64 wide;
        From from;
        To to;
    } both = {0};
    both.from = from;
    return both.to;
}

/// Keeps the compiler from fusing the operation that made `x` with the next.
template <class T> T rounded(T x) {
    asm("" : "+x"(x));
    return x;
}

template <class To> To saturate(double x) {
    constexpr To least = To(-1) < 0 ? To(1ull << (8 * sizeof(To) - 1)) : 0, most = ~least;
    return x != x ? (sizeof(To) == 8 ? To(1ull << 63) : 0) : x <= least ? least : x >= most ? most : To(x);
}

struct DynamicShared {
    template <class T> operator T*() const { return (T*)dynamic_shared(); }
};

template <class T> SIM_UNCHECKED T shuffle(unsigned mask, T value, int from, int width) {
    const int first = lane() & -width;
    const Exchange& all = exchange(mask, bits<u64>(value));
    return from < 0 || from >= width ? value : bits<T>(all.values[first + from]);
}

/// Folds the value of each lane of `mask`, and that lane's bit, into `result`.
template <class R, class T, class F> SIM_UNCHECKED R fold(unsigned mask, T value, R result, F step) {
    const Exchange& all = exchange(mask, bits<u64>(value));
    for (int i = 0; i < 32; i++) {
        if (all.mask >> i & 1) result = step(result, bits<T>(all.values[i]), 1u << i);
    }
    return result;
}

template <class T, class F> SIM_UNCHECKED T atomic(T* address, F update) {
    check_atomic(address, sizeof(T));
    const T old = *address;
    *address = update(old);
    return old;
}

/// The host's copy of a parameter need not be aligned.
template <class T> SIM_UNCHECKED T parameter(const void* from) {
    alignas(T) char copy[sizeof(T)];
    __builtin_memcpy(copy, from, sizeof(T));
    return *(T*)copy;
}

template <int... I> struct Indices {};
template <class... P, int... I> SIM_UNCHECKED void call(void (*kernel)(P...), void** from, Indices<I...>) {
    kernel(parameter<P>(from[I])...);
}
template <class... P> SIM_UNCHECKED void call(void (*kernel)(P...), void** from) {
    call(kernel, from, Indices<__integer_pack(int(sizeof...(P)))...>());
}
template <class... P> SIM_UNCHECKED const size_t* parameter_sizes(void (*)(P...)) {
    static const size_t sizes[] = {sizeof(P)..., 0};
    return sizes;
}

}  // namespace sim

#define SIM_EXPORT(...)                                                                                \
    extern "C" __attribute__((externally_visible)) SIM_UNCHECKED const size_t* sim_parameter_sizes() { \
        return sim::parameter_sizes(__VA_ARGS__);                                                      \
    }                                                                                                  \
    extern "C" __attribute__((externally_visible)) SIM_UNCHECKED void sim_call(void** from) {          \
        sim::call(__VA_ARGS__, from);                                                                  \
    }

// Barriers and warps

inline void __syncthreads(int line = __builtin_LINE()) { sim::barrier(line, false); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) { return sim::barrier(line, vote).yes; }
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
    return sim::barrier(line, vote).yes > 0;
}
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) { return !sim::barrier(line, !vote).yes; }
inline void __syncwarp(unsigned mask = ~0u) { sim::sync_warp(mask); }
inline unsigned __activemask(int line = __builtin_LINE()) { return sim::active_mask(line); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __nanosleep(unsigned) { sim::yield(); }
[[noreturn]] inline void __trap() { sim::trap(); }

#define SIM_SHUFFLE(name, from)                                                         \
    template <class T> auto name(unsigned mask, T value, int operand, int width = 32) { \
        const int lane = sim::lane() % width;                                           \
        return sim::shuffle(mask, +value, from, width);                                 \
    }
SIM_SHUFFLE(__shfl_sync, operand&(width - 1));
SIM_SHUFFLE(__shfl_up_sync, lane - operand);
SIM_SHUFFLE(__shfl_down_sync, lane + operand);
SIM_SHUFFLE(__shfl_xor_sync, lane ^ operand);

template <class T> unsigned __match_any_sync(unsigned mask, T value) {
    return sim::fold(mask, sim::bits<sim::u64>(value), 0u,
                     [own = sim::bits<sim::u64>(value)](unsigned lanes, sim::u64 other, unsigned bit) {
                         return other == own ? lanes | bit : lanes;
                     });
}
template <class = void> unsigned __ballot_sync(unsigned mask, int vote) {
    return sim::fold(mask, vote, 0u,
                     [](unsigned lanes, int yes, unsigned bit) { return yes ? lanes | bit : lanes; });
}
template <class T> int __any_sync(unsigned mask, T vote) { return __ballot_sync<T>(mask, vote) != 0; }
template <class T> int __all_sync(unsigned mask, T vote) { return __ballot_sync<T>(mask, !int(vote)) == 0; }

#define SIM_REDUCE(name, start, step)                                                         \
    template <class T> T __reduce_##name##_sync(unsigned mask, T value) {                     \
        static_assert(sizeof(T) == 4 && T(0.5) == 0, "warp reductions take 32-bit integers"); \
        return sim::fold(mask, value, T(start), [](T a, T b, unsigned) { return T(step); });  \
    }
SIM_REDUCE(add, 0, unsigned(a) + b);
SIM_REDUCE(min, value, b < a ? b : a);
SIM_REDUCE(max, value, b > a ? b : a);
SIM_REDUCE(and, value, a& b);
SIM_REDUCE(or, value, a | b);

// Atomics. A loop on an exchange may be waiting for another thread, so those let others run first.

#define SIM_ATOMIC(name, update)                                       \
    template <class T> T name(T* address, sim::Same<T> x) {            \
        return sim::atomic(address, [x](T old) { return T(update); }); \
    }
SIM_ATOMIC(atomicAdd, T(0.5) == 0 ? T(sim::u64(old) + sim::u64(x)) : old + x);
SIM_ATOMIC(atomicSub, unsigned(old) - x);
SIM_ATOMIC(atomicMin, x < old ? x : old);
SIM_ATOMIC(atomicMax, x > old ? x : old);
SIM_ATOMIC(atomicAnd, old& x);
SIM_ATOMIC(atomicOr, old | x);
SIM_ATOMIC(atomicXor, old ^ x);
SIM_ATOMIC(atomicInc, old >= x ? 0 : old + 1);
SIM_ATOMIC(atomicDec, old == 0 || old > x ? x : old - 1);
template <class T> T atomicExch(T* address, sim::Same<T> x) {
    return sim::yield(), sim::atomic(address, [x](T) { return x; });
}
template <class T> T atomicCAS(T* address, sim::Same<T> expected, sim::Same<T> x) {
    return sim::yield(), sim::atomic(address, [=](T old) { return old == expected ? x : old; });
}
#define atomicAdd_block atomicAdd

// Loads and stores with cache hints

#define SIM_HINTED(load, store)                                      \
    template <class T> T load(const T* address) { return *address; } \
    template <class T> void store(T* address, sim::Same<T> value) { *address = value; }
SIM_HINTED(__ldg, __stwb);
SIM_HINTED(__ldcg, __stcg);
SIM_HINTED(__ldcs, __stcs);
SIM_HINTED(__ldcv, __stwt);

// Floats

#define SIM_MATH(name, float_parameters, double_parameters, arguments) \
    extern "C" float name##f float_parameters noexcept;                \
    extern "C" double name double_parameters noexcept;                 \
    inline float name float_parameters { return name##f arguments; }
#define SIM_MATH1(name) SIM_MATH(name, (float x), (double), (x))
#define SIM_MATH2(name) SIM_MATH(name, (float x, float y), (double, double), (x, y))
// clang-format off
SIM_MATH1(sqrt) SIM_MATH1(cbrt) SIM_MATH1(fabs) SIM_MATH1(floor) SIM_MATH1(ceil) SIM_MATH1(trunc)
SIM_MATH1(rint) SIM_MATH1(nearbyint) SIM_MATH1(round) SIM_MATH1(exp) SIM_MATH1(exp2) SIM_MATH1(expm1)
SIM_MATH1(log) SIM_MATH1(log2) SIM_MATH1(log10) SIM_MATH1(log1p) SIM_MATH1(erf)
SIM_MATH1(sin) SIM_MATH1(cos) SIM_MATH1(tan) SIM_MATH1(asin) SIM_MATH1(acos) SIM_MATH1(atan)
SIM_MATH1(sinh) SIM_MATH1(cosh) SIM_MATH1(tanh) SIM_MATH1(asinh) SIM_MATH1(acosh) SIM_MATH1(atanh)
SIM_MATH2(pow) SIM_MATH2(atan2) SIM_MATH2(fmod) SIM_MATH2(hypot) SIM_MATH2(copysign) SIM_MATH2(nextafter)
    // clang-format on
    SIM_MATH(fma, (float x, float y, float z), (double, double, double), (x, y, z));
SIM_MATH(ldexp, (float x, int exponent), (double, int), (x, exponent));
SIM_MATH(frexp, (float x, int* exponent), (double, int*), (x, exponent));
SIM_MATH(modf, (float x, float* whole), (double, double*), (x, whole));

// As on a GPU, the least and greatest of two floats ignore NaN and put -0 below +0.
#define SIM_FLOATS(T, f, prefix)                                                         \
    inline bool isnan(T x) { return x != x; }                                            \
    inline bool isinf(T x) { return __builtin_isinf(x); }                                \
    inline bool isfinite(T x) { return __builtin_isfinite(x); }                          \
    inline bool signbit(T x) { return __builtin_signbit(x); }                            \
    inline T abs(T x) { return fabs(x); }                                                \
    inline T min(T a, T b) { return a != a || b < a || (b == a && signbit(b)) ? b : a; } \
    inline T max(T a, T b) { return -min(-a, -b); }                                      \
    inline T fmin(T a, T b) { return min(a, b); }                                        \
    inline T fmax(T a, T b) { return max(a, b); }                                        \
    inline T rsqrt(T x) { return 1 / sqrt(x); }                                          \
    inline T prefix##add_rn(T a, T b) { return sim::rounded(a) + sim::rounded(b); }      \
    inline T prefix##sub_rn(T a, T b) { return sim::rounded(a) - sim::rounded(b); }      \
    inline T prefix##mul_rn(T a, T b) { return sim::rounded(a * b); }                    \
    inline T prefix##div_rn(T a, T b) { return a / b; }                                  \
    inline T prefix##rcp_rn(T x) { return 1 / x; }                                       \
    inline T prefix##sqrt_rn(T x) { return sqrt(x); }                                    \
    inline T __fma##f##_rn(T a, T b, T c) { return fma(a, b, c); }
SIM_FLOATS(float, f, __f);
SIM_FLOATS(double, , __d);
inline float fminf(float a, float b) { return min(a, b); }
inline float fmaxf(float a, float b) { return max(a, b); }
inline float rsqrtf(float x) { return rsqrt(x); }
inline float __saturatef(float x) { return min(max(x, 0.0f), 1.0f); }
inline float __fdividef(float a, float b) { return a / b; }
#define __expf expf
#define __logf logf

// Conversions

#define SIM_ROUNDINGS(From, name, To)                                                \
    inline To __##From##2##name##_rz(From x) { return sim::saturate<To>(trunc(x)); } \
    inline To __##From##2##name##_rn(From x) { return sim::saturate<To>(rint(x)); }  \
    inline To __##From##2##name##_rd(From x) { return sim::saturate<To>(floor(x)); } \
    inline To __##From##2##name##_ru(From x) { return sim::saturate<To>(ceil(x)); }  \
    inline From __##name##2##From##_rn(To x) { return x; }
#define SIM_CONVERSIONS(From)           \
    SIM_ROUNDINGS(From, int, int)       \
    SIM_ROUNDINGS(From, uint, unsigned) \
    SIM_ROUNDINGS(From, ll, long long) SIM_ROUNDINGS(From, ull, unsigned long long)
SIM_CONVERSIONS(float);
SIM_CONVERSIONS(double);
inline float __double2float_rn(double x) { return x; }

#define SIM_BITS(a, A, b, B)                                 \
    inline B __##a##_as_##b(A x) { return sim::bits<B>(x); } \
    inline A __##b##_as_##a(B x) { return sim::bits<A>(x); }
SIM_BITS(float, float, int, int);
SIM_BITS(float, float, uint, unsigned);
SIM_BITS(double, double, longlong, long long);
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline double __hiloint2double(int hi, int lo) {
    return sim::bits<double>(sim::u64(hi) << 32 | unsigned(lo));
}

// Integers

#define SIM_ORDER(R, A, B)                                 \
    inline R min(A a, B b) { return (R)b < (R)a ? b : a; } \
    inline R max(A a, B b) { return (R)b > (R)a ? b : a; }
#define SIM_INTEGERS(T)                                                                           \
    SIM_ORDER(T, T, T)                                                                            \
    SIM_ORDER(unsigned T, unsigned T, unsigned T)                                                 \
    SIM_ORDER(unsigned T, unsigned T, T) SIM_ORDER(unsigned T, T, unsigned T) inline T abs(T x) { \
        return x < 0 ? -x : x;                                                                    \
    }
SIM_INTEGERS(int);
SIM_INTEGERS(long);
SIM_INTEGERS(long long);
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(sim::u64 x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return sim::u64(a) * b >> 32; }
inline sim::u64 __umul64hi(sim::u64 a, sim::u64 b) { return (unsigned __int128)a * b >> 64; }
inline unsigned __brev(unsigned x) {
    unsigned reversed = 0;
    for (int i = 0; i < 32; i++) reversed |= (x >> i & 1) << (31 - i);
    return reversed;
}
