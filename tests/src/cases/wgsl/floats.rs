//! Operators and built-ins on floats, vectors and matrices.

use std::ops::Add;

use super::interval::{Interval, exact};
use super::table::{Table, operands};
use crate::cases::{Case, Scope};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("exact_f32", Scope::Device, exact_f32),
        Case::new("exact_f64", Scope::Device, exact_f64).needs_f64(),
        Case::new("precise_f64", Scope::Device, precise_f64).needs_f64(),
        Case::new("approximate", Scope::Device, approximate),
        Case::new("geometry", Scope::Device, geometry),
        Case::new("matrices", Scope::Device, matrices),
        Case::new("to_integers", Scope::Device, to_integers),
        Case::new("packed", Scope::Device, packed),
    ]
}

/// Multiples of a quarter up to 8, whose sums and products are exact in any order.
fn quarters<T: From<f32> + Copy>(rig: &Rig) -> Vec<[T; 3]> {
    let edges = [0.0, 0.5, -0.5, 1.0, 1.5, -1.5, 2.5, -2.5, -3.0].map(T::from);
    operands(rig, &edges, |rng| (f32::from(rng.i8(-32..=32)) / 4.0).into())
}

/// The expressions that have one right answer on [`quarters`].
macro_rules! exact_table {
    ($ty:ty) => {{
        let typed = |wgsl: &str| wgsl.replace("$T", concat!("$", stringify!($ty)));
        let mut t = Table::<$ty, $ty>::new();
        t.each("a * b + c", |a, b, c| a * b + c);
        t.each("a - (b - -c)", |a, b, c| a - (b + c));
        t.each("0.5 * a - b * 3 + 1", |a, b, _| 0.5 * a - b * 3.0 + 1.0);
        t.each("fma(a, b, c)", |a, b, c| a * b + c);
        t.each("a == b", |a, b, _| a == b);
        t.each("a != b", |a, b, _| a != b);
        t.each("a < b", |a, b, _| a < b);
        t.each("a <= b", |a, b, _| a <= b);
        t.each("a > b", |a, b, _| a > b);
        t.each("a >= b", |a, b, _| a >= b);
        t.each("abs(a)", |a, _, _| a.abs());
        t.each("sign(a)", |a, _, _| if a == 0.0 { 0.0 } else { a.signum() });
        t.each("min(a, b)", |a, b, _| a.min(b));
        t.each("max(a, b)", |a, b, _| a.max(b));
        t.each("clamp(a, min(b, c), max(b, c))", |a, b, c| a.clamp(b.min(c), b.max(c)));
        t.each("saturate(a)", |a, _, _| a.clamp(0.0, 1.0));
        t.each("step(a, b)", |a, b, _| a <= b);
        t.each("select(a, b, c > a)", |a, b, c| if c > a { b } else { a });
        t.each("mix(a, b, c)", |a, b, c| a * (1.0 - c) + b * c);
        t.each("floor(a)", |a, _, _| a.floor());
        t.each("ceil(a)", |a, _, _| a.ceil());
        t.each("trunc(a)", |a, _, _| a.trunc());
        t.each("round(a)", |a, _, _| a.round_ties_even());
        t.each("fract(a)", |a, _, _| a - a.floor());
        t.each("modf(a).whole", |a, _, _| a.trunc());
        t.each("modf(a).fract", |a, _, _| a.fract());
        t.each("ldexp(a, $i32(b))", |a, b, _| a * <$ty>::powi(2.0, b as i32));
        t.each(&typed("$T($u32(abs(a))) + $T($bool(b))"), |a, b, _| a.abs().trunc() + <$ty>::from(b != 0.0));
        t.whole(2..=4, "mix(a, b, c.x)", |a, b, c| {
            a.iter().zip(b).map(|(a, b)| a + (b - a) * c[0]).collect()
        });
        t.whole(2..=4, "a.y * b - c.x", |a, b, c| b.iter().map(|b| a[1] * b - c[0]).collect());
        t.whole(2..=4, "dot(a, b)", |a, b, _| vec![a.iter().zip(b).map(|(a, b)| a * b).sum::<$ty>()]);
        t.whole(3..=3, "cross(a, b)", |a, b, _| {
            [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into()
        });
        t.whole(2..=2, "mat2x2(a, b) * c", |a, b, c| [0, 1].map(|i| a[i] * c[0] + b[i] * c[1]).into());
        t.whole(4..=4, "vec4(a.wz, b.xx).yxwz", |a, b, _| vec![a[2], a[3], b[0], b[0]]);
        t
    }};
}

fn exact_f32(rig: &Rig) -> Outcome {
    let mut t = exact_table!(f32);
    let exponent = |a: f32| if a == 0.0 { 0 } else { ((a.abs() * 4.0) as u32).ilog2() as i32 - 1 };
    t.each("frexp(a).exp", move |a, _, _| exponent(a));
    t.each("frexp(a).fract", move |a, _, _| a / 2f32.powi(exponent(a)));
    t.each("quantizeToF16(a)", |a, _, _| a);
    // From 1,024 to 2,048 the values of `f16` are the integers.
    t.each("fract(quantizeToF16(a + 1500))", |_, _, _| 0);
    t.each("quantizeToF16(a + 1500)", |a, _, _| exact(a.floor() + 1500.0).or(exact(a.ceil() + 1500.0)));
    // Literals must keep all their digits on the way to another language.
    t.each("select($f32(0.1), $f32(3.4028234e38), a > b)", |a, b, _| if a > b { f32::MAX } else { 0.1 });
    t.each("select($f32(16777215), $f32(1.17549435e-38), a > b)", |a, b, _| {
        if a > b { f32::MIN_POSITIVE } else { 16_777_215.0 }
    });
    t.check(rig, &quarters(rig))
}

fn exact_f64(rig: &Rig) -> Outcome {
    exact_table!(f64).check(rig, &quarters(rig))
}

/// Each of these is far off if any step goes through `f32`.
fn precise_f64(rig: &Rig) -> Outcome {
    let near = |x: f64| exact(x).within(x.abs() * 1e-14);
    let mut t = Table::<f64, f64>::new();
    t.each("a + b", |a, b, _| a + b);
    t.each("a * b", |a, b, _| a * b);
    t.each("a * 0.1234567890123456lf", |a, _, _| a * 0.123_456_789_012_345_6);
    t.each("a / b", move |a, b, _| near(a / b));
    t.each("sqrt(abs(a))", move |a, _, _| near(a.abs().sqrt()));
    t.each("inverseSqrt(abs(a))", move |a, _, _| near(a.abs().sqrt().recip()));
    t.each("max(abs(a), min(b, c))", |a, b, c| a.abs().max(b.min(c)));
    t.each("floor(a)", |a, _, _| a.floor());
    t.each("round(a)", |a, _, _| a.round_ties_even());
    t.each("$f32(a)", |a, _, _| exact(a).ulps(1.0));
    t.each("$i32(a)", |a, _, _| a as i32);
    t.each("$u32(a)", |a, _, _| a as u32);
    t.whole(1..=4, "length(a)", move |a, _, _| vec![near(a.iter().map(|a| a * a).sum::<f64>().sqrt())]);
    let edges = [2_147_483_647.0, -2_147_483_649.0, 4_294_967_295.0, 1e20, -0.75, 1e15 + 0.5];
    t.check(rig, &operands(rig, &edges, |rng| (rng.f64() - 0.5) * 1e10))
}

fn approximate(rig: &Rig) -> Outcome {
    let of = |a: f32, function: fn(f64) -> f64| exact(function(a.into()));
    let wave = move |a, function| of(a, function).within(2f64.powi(-11));
    let sinh = |a: f32| (exact(a).exp() - exact(-a).exp()) * exact(0.5);
    let cosh = |a: f32| (exact(a).exp() + exact(-a).exp()) * exact(0.5);
    // An arc sine or cosine may be as poor as the `atan2` that it is made from.
    let arc = |value: Interval, error| value.within(error).or(value.ulps(4100.0));
    let mut t = Table::<f32, f32>::new();
    t.each("a / b", |a, b, _| exact(a) / exact(b));
    t.each("a % b", |a, b, _| exact(a) - exact(b) * (exact(a) / exact(b)).map(f64::trunc));
    t.each("sin(a)", move |a, _, _| wave(a, f64::sin));
    t.each("cos(a)", move |a, _, _| wave(a, f64::cos));
    t.each("tan(a)", move |a, _, _| wave(a, f64::sin) / wave(a, f64::cos));
    t.each("asin(a * 0.25)", move |a, _, _| arc(of(a * 0.25, f64::asin), 6.81e-5));
    t.each("acos(a * 0.25)", move |a, _, _| arc(of(a * 0.25, f64::acos), 6.77e-5));
    t.each("atan(a)", move |a, _, _| of(a, f64::atan).ulps(4096.0));
    t.each("atan2(a, b)", |a, b, _| exact(f64::atan2(a.into(), b.into())).ulps(4096.0));
    t.each("sinh(a)", move |a, _, _| sinh(a));
    t.each("cosh(a)", move |a, _, _| cosh(a));
    t.each("tanh(a)", move |a, _, _| of(a, f64::tanh).within(1e-5).or(sinh(a) / cosh(a)));
    t.each("asinh(a)", |a, _, _| (exact(a) + (exact(a) * exact(a) + exact(1)).sqrt()).log(f64::ln));
    t.each("acosh(abs(a) * 4)", |a, _, _| {
        let x = exact(a.abs() * 4.0);
        (x + (x * x - exact(1)).sqrt()).log(f64::ln)
    });
    t.each("atanh(a * 0.25)", |a, _, _| {
        ((exact(1) + exact(a * 0.25)) / (exact(1) - exact(a * 0.25))).log(f64::ln) * exact(0.5)
    });
    t.each("exp(a * 16)", |a, _, _| exact(a * 16.0).exp());
    t.each("exp2(a * 16)", |a, _, _| exact(a * 16.0).exp2());
    t.each("log(abs(a))", |a, _, _| exact(a.abs()).log(f64::ln));
    t.each("log2(abs(a))", |a, _, _| exact(a.abs()).log(f64::log2));
    t.each("pow(abs(a), b)", |a, b, _| (exact(b) * exact(a.abs()).log(f64::log2)).exp2());
    t.each("sqrt(abs(a))", |a, _, _| exact(a.abs()).sqrt());
    t.each("inverseSqrt(abs(a))", |a, _, _| exact(a.abs()).inverse_sqrt());
    t.each("degrees(a)", |a, _, _| exact(a) * exact(1f64.to_degrees()).ulps(1.0));
    t.each("radians(a)", |a, _, _| exact(a) * exact(1f64.to_radians()).ulps(1.0));
    t.each("smoothstep(-abs(a), abs(b), c)", |a, b, c| {
        let t = (exact(c) + exact(a.abs())) / (exact(b.abs()) + exact(a.abs()));
        let t = t.map(|t| t.clamp(0.0, 1.0));
        t * t * (exact(3) - exact(2) * t)
    });
    let draw = |rng: &mut fastrand::Rng| (0.01 + 3.1 * rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
    t.check(rig, &operands(rig, &[0.5, 1.0, -2.0, 3.0], draw))
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn geometry(rig: &Rig) -> Outcome {
    let length = |a: &[f32]| a.iter().map(|&a| exact(a) * exact(a)).fold(exact(0), Add::add).sqrt();
    let mut t = Table::<f32, f32>::new();
    t.whole(1..=4, "length(a)", move |a, _, _| vec![length(a)]);
    t.whole(1..=4, "distance(a, b)", move |a, b, _| {
        vec![length(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())]
    });
    t.whole(2..=4, "normalize(a)", move |a, _, _| a.iter().map(|&x| exact(x) / length(a)).collect());
    t.whole(2..=4, "faceForward(a, b, c)", |a, b, c| {
        a.iter().map(|&a| if dot(b, c) < 0.0 { a } else { -a }).collect()
    });
    t.whole(2..=4, "reflect(a, b)", |a, b, _| {
        a.iter().zip(b).map(|(x, y)| x - 2.0 * dot(a, b) * y).collect()
    });
    t.whole(2..=4, "refract(a * 0.125, b * 0.125, c.x)", |a, b, c| {
        let (cosine, ratio) = (exact(dot(a, b) / 64.0), exact(c[0]));
        let k = exact(1) - ratio * ratio * (exact(1) - cosine * cosine);
        let bent = |(a, b): (&f32, &f32)| match *k.range().end() < 0.0 {
            true => exact(0),
            false => ratio * exact(a / 8.0) - (ratio * cosine + k.sqrt()) * exact(b / 8.0),
        };
        a.iter().zip(b).map(bent).collect()
    });
    t.check(rig, &quarters(rig))
}

/// The sum of `columns`, each times its weight.
fn combine(columns: &[&[f32]], weights: &[f32]) -> Vec<f32> {
    let row = |i: usize| columns.iter().zip(weights).map(|(column, weight)| column[i] * weight).sum();
    (0..columns[0].len()).map(row).collect()
}

/// By expansion along the first of the rows from `row` on.
fn determinant(columns: &[&[f32]], row: usize) -> f32 {
    let term = |j: usize| {
        let minor = determinant(&[&columns[..j], &columns[j + 1..]].concat(), row + 1);
        columns[j][row] * minor * if j.is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    if columns.is_empty() { 1.0 } else { (0..columns.len()).map(term).sum() }
}

fn matrices(rig: &Rig) -> Outcome {
    /// The matrix `m` of each row has the first `count` of these columns.
    fn with<R>(count: usize, [a, b, c]: [&[f32]; 3], result: impl Fn(&[&[f32]]) -> R) -> R {
        let sizes: Vec<_> = a.iter().map(|a| a.abs()).collect();
        result(&[a, b, c, &sizes][..count])
    }
    const WEIGHTS: [f32; 4] = [2.0, -3.0, 5.0, 0.5];
    let mut t = Table::<f32, f32>::new();
    for (count, rows) in (2..=4).flat_map(|count| (2..=4).map(move |rows| (count, rows))) {
        let m = format!("mat{count}x{rows}f({})", ["a", "b", "c", "abs(a)"][..count].join(", "));
        let weights = format!("vec{count}f({})", ["2", "-3", "5", "0.5"][..count].join(", "));
        let mut add = |wgsl: String, expect: fn(&[&[f32]]) -> Vec<f32>| {
            t.whole(rows..=rows, &wgsl, move |a, b, c| with(count, [a, b, c], expect));
        };
        add(format!("{m} * {weights}"), |m| combine(m, &WEIGHTS));
        add(format!("b * {m}"), |m| m.iter().map(|column| dot(column, m[1])).collect());
        add(format!("transpose({m})[1]"), |m| m.iter().map(|column| column[1]).collect());
        add(format!("({m} * a.x + 2 * {m} - {m})[1]"), |m| {
            m[1].iter().map(|x| x * (m[0][0] + 1.0)).collect()
        });
        add(format!("({m} * mat2x{count}f(vec{count}f(a.y), {weights}))[1]"), |m| combine(m, &WEIGHTS));
        add(format!("({m} * transpose({m}))[1]"), |m| {
            combine(m, &m.iter().map(|column| column[1]).collect::<Vec<_>>())
        });
        if count == rows {
            add(format!("determinant({m})"), |m| vec![determinant(m, 0)]);
        }
    }
    t.check(rig, &operands(rig, &[], |rng| f32::from(rng.i8(-8..=8))))
}

fn to_integers(rig: &Rig) -> Outcome {
    let mut t = Table::<f32, u32>::new();
    t.each("$u32(a)", |a, _, _| a.min(4_294_967_040.0) as u32);
    t.each("$i32(a)", |a, _, _| (a.min(2_147_483_520.0) as i32).cast_unsigned());
    t.each("$i32(round(a))", |a, _, _| (a.round_ties_even().min(2_147_483_520.0) as i32).cast_unsigned());
    t.each("bitcast<$u32>(a)", |a, _, _| a.to_bits());
    t.each("bitcast<$i32>(a) < $i32()", |a, _, _| a.is_sign_negative());
    let large = [2_147_483_520.0, 2_147_483_648.0, 4_294_967_040.0, 4_294_967_296.0, 1e20, f32::MAX];
    let edges = [&large[..], &[0.0, 0.499_999_97, 0.99, 3.9, 8_388_609.0]].concat();
    let edges: Vec<f32> = edges.iter().flat_map(|&x| [x, -x]).collect();
    let mut operands = operands(rig, &[], |rng| (rng.f32() - 0.5) * 2f32.powi(rng.i32(0..36)));
    operands.extend(edges.iter().map(|&edge| [edge; 3]));
    t.check(rig, &operands)
}

fn packed(rig: &Rig) -> Outcome {
    /// Packs the components, each scaled to `most` and rounded. Devices differ on ties.
    fn pack(a: &[f32], least: f64, most: f64) -> Vec<Interval> {
        let bits = 32 / a.len();
        let scaled = a.iter().map(|&x| f64::from(x).clamp(least, 1.0) * most);
        if scaled.clone().any(|x| x.fract().abs() == 0.5) {
            return vec![Interval::ANY];
        }
        let fields = scaled.map(|x| (x.round() as i32).cast_unsigned() & ((1 << bits) - 1));
        vec![fields.rev().fold(0, |word, field| word << bits | field).into()]
    }
    /// The bits of an `f16` that is normal or zero.
    fn half(x: f32) -> u32 {
        let magnitude = (x.abs().to_bits() >> 13).saturating_sub((127 - 15) << 10);
        x.to_bits() >> 31 << 15 | magnitude
    }
    let mut t = Table::<f32, u32>::new();
    t.whole(4..=4, "pack4x8unorm(a)", |a, _, _| pack(a, 0.0, 255.0));
    t.whole(4..=4, "pack4x8snorm(a)", |a, _, _| pack(a, -1.0, 127.0));
    t.whole(2..=2, "pack2x16unorm(a)", |a, _, _| pack(a, 0.0, 65535.0));
    t.whole(2..=2, "pack2x16snorm(a)", |a, _, _| pack(a, -1.0, 32767.0));
    t.whole(2..=2, "pack2x16float(a)", |a, _, _| vec![half(a[0]) | half(a[1]) << 16]);
    let edges = [0.0, 1.0, -1.0, 65504.0, -300.0];
    t.check(rig, &operands(rig, &edges, |rng| f32::from(rng.i16(-160..=160)) / 128.0))
}
