// WGSL's operations, in the C that both dialects share. `library.rs` copies those that a kernel uses.
//
// Each is named for the type of its first operand. `real` stands for either float, and `vec` for a vector
// of them. A name such as `vec_mul` that is not defined here is generated. Blank lines separate helpers.

int i32_add(int a, int b) { return (int)((uint)a + (uint)b); }

int i32_sub(int a, int b) { return (int)((uint)a - (uint)b); }

int i32_mul(int a, int b) { return (int)((uint)a * (uint)b); }

int i32_neg(int a) { return (int)(0u - (uint)a); }

int i32_shl(int a, uint count) { return (int)((uint)a << (count & 31u)); }

int i32_divisor(int a, int b) { return b == 0 || (b == -1 && a == -2147483647 - 1) ? 1 : b; }

int i32_div(int a, int b) { return a / i32_divisor(a, b); }

int i32_rem(int a, int b) { return a % i32_divisor(a, b); }

uint u32_div(uint a, uint b) { return a / max(b, 1u); }

uint u32_rem(uint a, uint b) { return a % max(b, 1u); }

int i32_abs(int a) { return a < 0 ? i32_neg(a) : a; }

int i32_sign(int a) { return (a > 0) - (a < 0); }

uint u32_reverse_bits(uint a) {
    a = ((a & 0x55555555u) << 1) | ((a >> 1) & 0x55555555u);
    a = ((a & 0x33333333u) << 2) | ((a >> 2) & 0x33333333u);
    a = ((a & 0x0f0f0f0fu) << 4) | ((a >> 4) & 0x0f0f0f0fu);
    a = ((a & 0x00ff00ffu) << 8) | ((a >> 8) & 0x00ff00ffu);
    return (a << 16) | (a >> 16);
}

int i32_reverse_bits(int a) { return (int)u32_reverse_bits((uint)a); }

uint u32_trailing_zeros(uint a) { return 32u - u32_leading_zeros(~a & (a - 1u)); }

int i32_trailing_zeros(int a) { return (int)u32_trailing_zeros((uint)a); }

uint u32_lowest_bit(uint a) { return 31u - u32_leading_zeros(a & (0u - a)); }

int i32_lowest_bit(int a) { return (int)u32_lowest_bit((uint)a); }

uint u32_highest_bit(uint a) { return 31u - u32_leading_zeros(a); }

int i32_highest_bit(int a) { return (int)u32_highest_bit((uint)(a < 0 ? ~a : a)); }

uint u32_extract_bits(uint a, uint offset, uint count) {
    count = min(count, 32u - min(offset, 32u));
    return count == 0u ? 0u : (a << (32u - offset - count)) >> (32u - count);
}

int i32_extract_bits(int a, uint offset, uint count) {
    count = min(count, 32u - min(offset, 32u));
    return count == 0u ? 0 : (int)((uint)a << (32u - offset - count)) >> (32u - count);
}

uint u32_insert_bits(uint a, uint bits, uint offset, uint count) {
    count = min(count, 32u - min(offset, 32u));
    if (count == 0u) return a;
    const uint mask = (0xffffffffu >> (32u - count)) << offset;
    return (a & ~mask) | ((bits << offset) & mask);
}

int i32_insert_bits(int a, int bits, uint offset, uint count) {
    return (int)u32_insert_bits((uint)a, (uint)bits, offset, count);
}

uint f32_to_u32(float a) { return (uint)fmin(fmax(a, 0.0f), 4294967040.0f); }

int f32_to_i32(float a) {
    return a == a ? (int)fmin(fmax(a, -2147483648.0f), 2147483520.0f) : 0;
}

uint f64_to_u32(double a) { return (uint)fmin(fmax(a, 0.0), 4294967295.0); }

int f64_to_i32(double a) {
    return a == a ? (int)fmin(fmax(a, -2147483648.0), 2147483647.0) : 0;
}

vec2u f64_words(double a) {
    const wide bits = (wide)double_as_wide(a);
    const vec2u words = {(uint)bits, (uint)(bits >> 32)};
    return words;
}

double vec2u_join(vec2u words) { return wide_as_double(((wide)words.y << 32) | words.x); }

real real_sign(real a) { return (real)((a > 0) - (a < 0)); }

real real_fract(real a) { return a - floor(a); }

real real_mix(real a, real b, real t) { return a * (1 - t) + b * t; }

real real_smoothstep(real low, real high, real a) {
    const real t = real_saturate((a - low) / (high - low));
    return t * t * (3 - 2 * t);
}

real real_mantissa(real a) {
    int exponent;
    return frexp(a, &exponent);
}

int real_exponent(real a) {
    int exponent;
    frexp(a, &exponent);
    return exponent;
}

real real_length(real a) { return fabs(a); }

real real_distance(real a, real b) { return fabs(a - b); }

real vec_length(vec a) { return sqrt(vec_dot(a, a)); }

real vec_distance(vec a, vec b) { return vec_length(vec_sub(a, b)); }

vec vec_normalize(vec a) { return vec_div(a, vec_splat(vec_length(a))); }

vec vec_cross(vec a, vec b) {
    const vec product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

vec vec_face_forward(vec a, vec b, vec c) { return vec_dot(b, c) < 0 ? a : vec_neg(a); }

vec vec_reflect(vec ray, vec normal) {
    return vec_sub(ray, vec_mul(normal, vec_splat(2 * vec_dot(normal, ray))));
}

vec vec_refract(vec ray, vec normal, real ratio) {
    const real along = vec_dot(normal, ray);
    const real k = 1 - ratio * ratio * (1 - along * along);
    if (k < 0) return vec_splat(0);
    return vec_sub(vec_mul(ray, vec_splat(ratio)), vec_mul(normal, vec_splat(ratio * along + sqrt(k))));
}

// The bits of the nearest f16, with ties to even.
uint f32_half_bits(float a) {
    const uint negative = (f32_as_u32(a) >> 16) & 0x8000u;
    const uint size = f32_as_u32(a) & 0x7fffffffu;
    if (size > 0x7f800000u) return negative | 0x7e00u;
    if (size >= 0x477ff000u) return negative | 0x7c00u;
    if (size < 0x38800000u) return negative | (uint)rint(fabs(a) * 16777216.0f);
    return negative | ((size - 0x38000000u + 0xfffu + ((size >> 13) & 1u)) >> 13);
}

// The f16 in the low 16 bits.
float u32_half_value(uint bits) {
    const uint size = bits & 0x7fffu;
    const uint normal = (size << 13) + (size >= 0x7c00u ? 0x70000000u : 0x38000000u);
    const uint widened = size < 0x400u ? f32_as_u32((float)size * 5.9604644775390625e-8f) : normal;
    return u32_as_f32(((bits & 0x8000u) << 16) | widened);
}

float f32_quantize(float a) { return u32_half_value(f32_half_bits(a)); }

uint vec2f_pack_float(vec2f a) { return f32_half_bits(a.x) | (f32_half_bits(a.y) << 16); }

vec2f u32_unpack2_float(uint a) {
    const vec2f halves = {u32_half_value(a), u32_half_value(a >> 16)};
    return halves;
}

// The integer that stands for `a` when `top` stands for 1, and nothing is below `low`.
uint f32_normalized(float a, float low, float top) {
    return (uint)(int)floor(0.5f + top * f32_clamp(a, low, 1.0f));
}

uint vec2f_pack_unorm(vec2f a) {
    return f32_normalized(a.x, 0.0f, 65535.0f) | (f32_normalized(a.y, 0.0f, 65535.0f) << 16);
}

uint vec2f_pack_snorm(vec2f a) {
    return (f32_normalized(a.x, -1.0f, 32767.0f) & 0xffffu) | (f32_normalized(a.y, -1.0f, 32767.0f) << 16);
}

uint vec4u_pack(vec4u a) {
    return (a.x & 0xffu) | ((a.y & 0xffu) << 8) | ((a.z & 0xffu) << 16) | (a.w << 24);
}

uint vec4i_pack(vec4i a) { return vec4u_pack(vec4i_to_u32(a)); }

uint vec4u_pack_clamped(vec4u a) { return vec4u_pack(vec4u_min(a, vec4u_splat(255u))); }

uint vec4i_pack_clamped(vec4i a) {
    return vec4i_pack(vec4i_clamp(a, vec4i_splat(-128), vec4i_splat(127)));
}

uint vec4f_pack_normalized(vec4f a, float low, float top) {
    const vec4u bytes = {f32_normalized(a.x, low, top), f32_normalized(a.y, low, top),
                         f32_normalized(a.z, low, top), f32_normalized(a.w, low, top)};
    return vec4u_pack(bytes);
}

uint vec4f_pack_unorm(vec4f a) { return vec4f_pack_normalized(a, 0.0f, 255.0f); }

uint vec4f_pack_snorm(vec4f a) { return vec4f_pack_normalized(a, -1.0f, 127.0f); }

vec4u u32_unpack4_unsigned(uint a) {
    const vec4u bytes = {a & 0xffu, (a >> 8) & 0xffu, (a >> 16) & 0xffu, a >> 24};
    return bytes;
}

vec4i u32_unpack4_signed(uint a) {
    const vec4i bytes = {(int)(a << 24) >> 24, (int)(a << 16) >> 24, (int)(a << 8) >> 24, (int)a >> 24};
    return bytes;
}

vec4f u32_unpack4_unorm(uint a) {
    return vec4f_div(vec4u_to_f32(u32_unpack4_unsigned(a)), vec4f_splat(255.0f));
}

vec4f u32_unpack4_snorm(uint a) {
    return vec4f_max(vec4f_div(vec4i_to_f32(u32_unpack4_signed(a)), vec4f_splat(127.0f)), vec4f_splat(-1.0f));
}

vec2f u32_unpack2_unorm(uint a) {
    const vec2f halves = {(float)(a & 0xffffu) / 65535.0f, (float)(a >> 16) / 65535.0f};
    return halves;
}

vec2f u32_unpack2_snorm(uint a) {
    const vec2f halves = {(float)((int)(a << 16) >> 16) / 32767.0f, (float)((int)a >> 16) / 32767.0f};
    return vec2f_max(halves, vec2f_splat(-1.0f));
}

uint u32_dot4_unsigned(uint a, uint b) {
    return vec4u_dot(u32_unpack4_unsigned(a), u32_unpack4_unsigned(b));
}

int u32_dot4_signed(uint a, uint b) {
    return vec4i_dot(u32_unpack4_signed(a), u32_unpack4_signed(b));
}

// A group's position in the grid. In a flat wave, `launched.x` is its linear index.
vec3u vec3u_group_id(vec3u launched, vec3u grid) {
    if (launched.x < grid.x) return launched;
    const uint row = launched.x / grid.x;
    const vec3u id = {launched.x % grid.x, row % grid.y, row / grid.y};
    return id;
}
