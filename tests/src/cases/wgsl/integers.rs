//! Operators and built-ins on integers and booleans.

use super::interval::exact;
use super::table::{Table, operands};
use crate::cases::{Case, Scope};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("unsigned", Scope::Device, unsigned),
        Case::new("signed", Scope::Device, signed),
        Case::new("booleans", Scope::Device, booleans),
        Case::new("packed", Scope::Device, packed),
        Case::new("to_floats", Scope::Device, to_floats),
    ]
}

const EDGES: [i32; 14] = [0, 1, 2, 7, 31, 32, 33, 0xffff, 0x0100_0001, i32::MAX, i32::MIN, -33, -2, -1];

fn words(rig: &Rig) -> Vec<[u32; 3]> {
    operands(rig, &EDGES.map(i32::cast_unsigned), |rng| rng.u32(..) >> (8 * rng.u32(..3)))
}

/// The offset and the count of a bit field, cut to the word.
fn field(offset: u32, count: u32) -> (u32, u32) {
    (offset.min(32), count.min(32 - offset.min(32)))
}

/// The rows that `u32` and `i32` have in common.
macro_rules! integer_table {
    ($ty:ty) => {{
        let mut t = Table::<$ty, $ty>::new();
        t.each("a + b", |a, b, _| a.wrapping_add(b));
        t.each("a - b", |a, b, _| a.wrapping_sub(b));
        t.each("a * b + c", |a, b, c| a.wrapping_mul(b).wrapping_add(c));
        t.each("a / b", |a, b, _| a.checked_div(b).unwrap_or(a));
        t.each("a % b", |a, b, _| a.checked_rem(b).unwrap_or(0));
        t.each("a / 8 + b % 8", |a, b, _| a / 8 + b % 8);
        t.each("100 / a - 100 % b", |a, b, _| {
            <$ty>::checked_div(100, a).unwrap_or(100).wrapping_sub(<$ty>::checked_rem(100, b).unwrap_or(0))
        });
        // A compiler that takes overflow to be impossible gets these two wrong.
        t.each("a + 1 > a", |a, _, _| a.wrapping_add(1) > a);
        t.each("a * 2 / 2", |a, _, _| a.wrapping_mul(2) / 2);
        t.each("(a & b) ^ (~a | c)", |a, b, c| (a & b) ^ (!a | c));
        t.each("a << $u32(b)", |a, b, _| a.wrapping_shl(b as u32));
        t.each("a >> $u32(b)", |a, b, _| a.wrapping_shr(b as u32));
        t.each("a - (b - c)", |a, b, c| a.wrapping_sub(b.wrapping_sub(c)));
        t.each("a == b", |a, b, _| a == b);
        t.each("a != b", |a, b, _| a != b);
        t.each("a < b", |a, b, _| a < b);
        t.each("a <= b", |a, b, _| a <= b);
        t.each("a > b", |a, b, _| a > b);
        t.each("a >= b", |a, b, _| a >= b);
        t.each("min(a, b)", |a, b, _| a.min(b));
        t.each("max(a, b)", |a, b, _| a.max(b));
        t.each("clamp(a, b, c)", |a, b, c| a.max(b).min(c));
        t.each("select(a, b, c > a)", |a, b, c| if c > a { b } else { a });
        t.each("countOneBits(a)", |a, _, _| a.count_ones());
        t.each("countLeadingZeros(a)", |a, _, _| a.leading_zeros());
        t.each("countTrailingZeros(a)", |a, _, _| a.trailing_zeros());
        t.each("reverseBits(a)", |a, _, _| a.reverse_bits());
        t.each("firstTrailingBit(a)", |a, _, _| if a == 0 { !0 } else { a.trailing_zeros() as $ty });
        t.whole(2..=4, "a / b.x + c.y % a", |a, b, c| {
            let lane =
                |&a: &$ty| a.checked_div(b[0]).unwrap_or(a).wrapping_add(c[1].checked_rem(a).unwrap_or(0));
            a.iter().map(lane).collect()
        });
        t.whole(2..=4, "select(a, b, c.x > a.x)", |a, b, c| if c[0] > a[0] { b } else { a }.to_vec());
        t.whole(2..=4, "dot(a, b)", |a, b, _| {
            vec![a.iter().zip(b).fold(0, |sum: $ty, (a, &b)| sum.wrapping_add(a.wrapping_mul(b)))]
        });
        for (wgsl, mask) in [("u32(b4.x), u32(c4.x)", !0), ("u32(b4.x) & 31, u32(c4.x) & 31", 31)] {
            t.whole(1..=4, &format!("extractBits(a, {wgsl})"), move |a, b, c| {
                let (offset, count) = field(b[0] as u32 & mask, c[0] as u32 & mask);
                a.iter()
                    .map(|a| if count == 0 { 0 } else { a << (32 - offset - count) >> (32 - count) })
                    .collect()
            });
            t.whole(1..=4, &format!("insertBits(a, c, {wgsl})"), move |a, b, c| {
                let (offset, count) = field(b[0] as u32 & mask, c[0] as u32 & mask);
                let bits = (((1u64 << count) - 1) << offset) as $ty;
                a.iter().zip(c).map(|(a, c)| a & !bits | c.wrapping_shl(offset) & bits).collect()
            });
        }
        t
    }};
}

fn unsigned(rig: &Rig) -> Outcome {
    let mut t = integer_table!(u32);
    t.each("abs(a)", |a, _, _| a);
    t.each("firstLeadingBit(a)", |a, _, _| a.checked_ilog2().unwrap_or(u32::MAX));
    t.each("$i32(a) < $i32(b)", |a, b, _| a.cast_signed() < b.cast_signed());
    t.each("bitcast<$i32>(a) >> $u32(4)", |a, _, _| (a.cast_signed() >> 4).cast_unsigned());
    t.each("a / 0x80000000u + b % 0xfffffffeu", |a, b, _| a / 0x8000_0000 + b % 0xffff_fffe);
    t.check(rig, &words(rig))
}

fn signed(rig: &Rig) -> Outcome {
    let mut t = integer_table!(i32);
    t.each("-a", |a, _, _| a.wrapping_neg());
    t.each("a - -b", |a, b, _| a.wrapping_add(b));
    t.each("-(-a)", |a, _, _| a);
    t.each("abs(a)", |a, _, _| a.wrapping_abs());
    t.each("abs(a) < $i32()", |a, _, _| a == i32::MIN);
    t.each("sign(a)", |a, _, _| a.signum());
    t.each("a / -1 + b % -1", |a, _, _| a.wrapping_neg());
    t.each("a / -2147483648", |a, _, _| a == i32::MIN);
    t.each("a > $i32(-2147483648)", |a, _, _| a > i32::MIN);
    t.each("firstLeadingBit(a)", |a, _, _| a.max(!a).checked_ilog2().map_or(-1, u32::cast_signed));
    t.each("$u32(a) < $u32(b)", |a, b, _| a.cast_unsigned() < b.cast_unsigned());
    t.check(rig, &words(rig).into_iter().map(|words| words.map(u32::cast_signed)).collect::<Vec<_>>())
}

fn booleans(rig: &Rig) -> Outcome {
    let mut t = Table::<u32, u32>::new();
    t.each("$bool(a)", |a, _, _| a != 0);
    t.each("!$bool(a)", |a, _, _| a == 0);
    t.each("$bool(a) & $bool(b)", |a, b, _| a != 0 && b != 0);
    t.each("$bool(a) | (b > c)", |a, b, c| a != 0 || b > c);
    t.each("$bool(a) == (b > c)", |a, b, c| (a != 0) == (b > c));
    t.each("$bool(a) != $bool(b)", |a, b, _| (a != 0) != (b != 0));
    t.each("select($bool(a), b > c, $bool(c))", |a, b, c| if c != 0 { b > c } else { a != 0 });
    t.each("$f32(a > b) * 3.0", |a, b, _| 3 * u32::from(a > b));
    t.each("$i32(a > b) + 1", |a, b, _| 1 + u32::from(a > b));
    t.each("$bool($f32(a) * 0.25)", |a, _, _| a != 0);
    t.whole(1..=4, "all($bool(a))", |a, _, _| vec![a.iter().all(|&a| a != 0)]);
    t.whole(1..=4, "any(a == b)", |a, b, _| vec![a.iter().zip(b).any(|(a, b)| a == b)]);
    t.whole(1..=1, "(a > b && b > c) || a == c", |a, b, c| vec![(a > b && b > c) || a == c]);
    t.check(rig, &operands(rig, &[0, 1, 2, 256, 1 << 31], |rng| rng.u32(..4)))
}

fn packed(rig: &Rig) -> Outcome {
    fn pack(a: &[u32], byte: fn(u32) -> u8) -> Vec<u32> {
        vec![u32::from_le_bytes([0, 1, 2, 3].map(|i| byte(a[i])))]
    }
    fn unpack(word: u32, signed: bool) -> Vec<u32> {
        word.to_le_bytes().map(|byte| if signed { byte as i8 as u32 } else { byte.into() }).into()
    }
    fn dot(a: u32, b: u32, signed: bool) -> Vec<u32> {
        let products = unpack(a, signed).into_iter().zip(unpack(b, signed)).map(|(a, b)| a.wrapping_mul(b));
        vec![products.fold(0, u32::wrapping_add)]
    }
    let mut t = Table::<u32, u32>::new();
    t.whole(4..=4, "pack4xU8(a)", |a, _, _| pack(a, |a| a as u8));
    t.whole(4..=4, "pack4xI8(vec4i(a))", |a, _, _| pack(a, |a| a as u8));
    t.whole(4..=4, "pack4xU8Clamp(a)", |a, _, _| pack(a, |a| a.min(255) as u8));
    t.whole(4..=4, "pack4xI8Clamp(vec4i(a))", |a, _, _| pack(a, |a| a.cast_signed().clamp(-128, 127) as u8));
    t.whole(1..=1, "unpack4xU8(a)", |a, _, _| unpack(a[0], false));
    t.whole(1..=1, "unpack4xI8(a)", |a, _, _| unpack(a[0], true));
    t.whole(1..=1, "dot4U8Packed(a, b)", |a, b, _| dot(a[0], b[0], false));
    t.whole(1..=1, "dot4I8Packed(a, b)", |a, b, _| dot(a[0], b[0], true));
    t.check(rig, &words(rig))
}

fn to_floats(rig: &Rig) -> Outcome {
    fn halves(word: u32) -> [u16; 2] {
        [word as u16, (word >> 16) as u16]
    }
    /// The value of a normal `f16`.
    fn half(bits: u16) -> f64 {
        let magnitude = f64::from(0x400 | bits & 0x3ff) * 2f64.powi(i32::from(bits >> 10 & 31) - 25);
        if bits >> 15 == 1 { -magnitude } else { magnitude }
    }
    let rounded = |x: f64| if f64::from(x as f32) == x { exact(x) } else { exact(x).ulps(1.0) };
    let unit = |x: f64, most: f64| exact((x / most).max(-1.0)).ulps(3.0);
    let mut t = Table::<u32, f32>::new();
    t.each("$f32(a)", move |a, _, _| rounded(a.into()));
    t.each("$f32($i32(a))", move |a, _, _| rounded(a.cast_signed().into()));
    t.each("bitcast<$f32>((a >> $u32(9)) | $u32(0x3f800000))", |a, _, _| {
        f32::from_bits(a >> 9 | 0x3f80_0000)
    });
    t.whole(1..=1, "unpack4x8unorm(a)", move |a, _, _| {
        a[0].to_le_bytes().map(|x| unit(x.into(), 255.0)).into()
    });
    t.whole(1..=1, "unpack4x8snorm(a)", move |a, _, _| {
        a[0].to_le_bytes().map(|x| unit(x.cast_signed().into(), 127.0)).into()
    });
    t.whole(1..=1, "unpack2x16unorm(a)", move |a, _, _| halves(a[0]).map(|x| unit(x.into(), 65535.0)).into());
    t.whole(1..=1, "unpack2x16snorm(a)", move |a, _, _| {
        halves(a[0]).map(|x| unit(x.cast_signed().into(), 32767.0)).into()
    });
    // The masks keep each exponent from being all zeros or all ones.
    t.whole(1..=1, "unpack2x16float((a | 0x04000400u) & 0xf7fff7ffu)", |a, _, _| {
        halves((a[0] | 0x0400_0400) & 0xf7ff_f7ff).map(half).into()
    });
    t.check(rig, &words(rig))
}
