// Single instructions that the compiler does not find, each beside its meaning in plain C++.

// Hides how a word was made, so that the compiler keeps it in one register and not its parts in several.
__device__ inline unsigned opaque(unsigned word) {
    asm volatile("" : "+r"(word));
    return word;
}

#ifdef __CUDACC_RTC__
// The lanes of this warp in which `bits & bit` is the same as in this one.
__device__ inline unsigned lanes_agreeing(unsigned bits, unsigned bit) {
    unsigned lanes;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(bits), "r"(bit));
    return lanes;
}

__device__ inline void prefetch_line(const void* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// These two are within an ulp or two, so long as neither `x` nor the result is subnormal.
__device__ inline float rough_reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
__device__ inline float rough_reciprocal_root(float x) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
#else
inline unsigned lanes_agreeing(unsigned bits, unsigned bit) {
    return __ballot_sync(~0u, bits & bit) ^ (bits & bit ? 0 : ~0u);
}
inline void prefetch_line(const void*) {}
inline float rough_reciprocal(float x) { return 1 / x; }
inline float rough_reciprocal_root(float x) { return 1 / sqrtf(x); }
#endif

// The group asks for an array to be brought into L2, and does not wait for it.
template <class Element> __device__ inline void prefetch(const Element* from, unsigned len) {
    constexpr unsigned LINE = 128 / sizeof(Element);
    for (unsigned i = threadIdx.x * LINE; i < len; i += THREADS * LINE) prefetch_line(from + i);
}
