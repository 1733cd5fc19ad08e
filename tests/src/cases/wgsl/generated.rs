//! Random kernels, which must give the interpreter's bits on every other backend.
//!
//! `ONCHIP_GENERATED=N` runs the first N seeds in place of the quick set. A failure prints the kernel.

use fastrand::Rng;
use onchip::{BackendKind, Kernel};

use super::apply;
use crate::cases::{Case, Scope};
use crate::rig::{Outcome, Rig};

const QUICK_SET: u64 = 4;
const GROUPS: usize = 5;
const THREADS: usize = 40;

pub fn cases() -> Vec<Case> {
    let others = &[BackendKind::Cuda, BackendKind::OpenCl, BackendKind::Wgpu];
    vec![Case::new("agree_with_the_interpreter", Scope::Kernel, agree_with_the_interpreter).only(others)]
}

fn agree_with_the_interpreter(rig: &Rig) -> Outcome {
    let seeds = match std::env::var("ONCHIP_GENERATED") {
        Ok(count) => count.parse().map_err(|error| format!("ONCHIP_GENERATED is `{count}`: {error}"))?,
        Err(_) if rig.small => 1,
        Err(_) => QUICK_SET,
    };
    for seed in 0..seeds {
        let source = Generator { rng: Rng::with_seed(seed), helpers: 0 }.shader();
        compare(rig, &source).map_err(|error| format!("{source}\nseed {seed}: {error}"))?;
    }
    Ok(())
}

fn compare(rig: &Rig, source: &str) -> Outcome {
    let kernel = Kernel::wgsl(source).named("generated.wgsl").build()?;
    let input = rig.random(GROUPS * THREADS, |rng| [(); 4].map(|()| word(rng)));
    let (on_cpu, mut expected) = (rig.oracle.upload(&input)?, rig.oracle.zeros::<u32>(input.len())?);
    rig.oracle
        .launch(&kernel, GROUPS as u32)
        .input("input", &on_cpu)
        .output("output", &mut expected)
        .run()?;
    let found: Vec<u32> = apply(rig, &kernel, GROUPS as u32, &input, input.len())?;
    match found.iter().zip(expected.to_vec()?).enumerate().find(|(_, (found, expected))| *found != expected) {
        Some((i, (found, expected))) => Err(format!("thread {i} gave {found}, expected {expected}").into()),
        None => Ok(()),
    }
}

/// A word that is often at an edge.
fn word(rng: &mut Rng) -> u32 {
    match rng.u8(..6) {
        0 => rng.u32(..34),
        1 => [0, 1, 1 << 31, u32::MAX >> 1, u32::MAX][rng.usize(..5)],
        _ => rng.u32(..),
    }
}

/// What may be written at a point of a function.
#[derive(Clone, Copy)]
struct Context {
    /// How many more levels of statements may nest.
    depth: u32,
    /// Whether all threads of the group get here together, so that there may be a barrier.
    uniform: bool,
    /// Whether some threads may `break` or `continue`: the nearest loop holds no barrier.
    may_leave_loop: bool,
    /// Whether some threads may `return`: the function holds no barrier.
    may_return: bool,
}

/// Fills the holes of templates with random parts.
///
/// The kernels end, since every loop is counted. They have no races, since scratch is written only by
/// the skeleton's own functions, between barriers.
struct Generator {
    rng: Rng,
    /// How many helpers have been declared, and so may be called.
    helpers: usize,
}

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "x", "y", "z", "x", "y", "v.x", "v.z", "list[1]", "trace", "thread", "lanes[x % THREADS]",
    "pairs[y % THREADS].y", "atomicLoad(&counters[z % 4])",
];

/// `#e` is a `u32` expression, `#c` a condition and `#k` a constant.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "(#e + #e)", "(#e - #e)", "(#e * #e)", "(#e / #e)", "(#e % #e)", "(#e & #e)", "(#e | #e)", "(#e ^ #e)",
    "(#e << #e)", "(#e >> #e)", "(#e + #k)", "(#k * #e)", "(#k / #e)", "(~#e)", "min(#e, #e)", "max(#e, #k)",
    "u32(i32(#e) / i32(#e))", "u32(i32(#e) % i32(#e))", "u32(i32(#e) >> #e)", "u32(-i32(#e) * i32(#e))",
    "u32(abs(i32(#e)))", "u32(clamp(i32(#e), -9, 999))", "u32(firstLeadingBit(i32(#e)))", "u32(#c)",
    "select(#e, #e, #c)", "countOneBits(#e)", "countTrailingZeros(#e)", "reverseBits(#e)",
    "extractBits(#e, #e % 40, #e % 40)", "insertBits(#e, #e, #e % 40, #e % 40)", "dot(v, vec3(#e, y, #k))",
    "(v.zxy / #e)[#e % 3]", "list[#e % 4]", "lanes[#e % THREADS]", "pairs[#e % THREADS].x",
];

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "(#e < #e)", "(i32(#e) >= i32(#e))", "(#e % 3 == 0)", "((#e & 1) != 0)", "(#e % 2 == 0 && #e > #e)",
    "(#e % 4 == 1 || !(#e <= #e))", "any(v > vec3(#e))",
];

#[rustfmt::skip]
const ASSIGNMENTS: &[&str] = &[
    "x += #e;", "y ^= #e;", "z = z * 3 + #e;", "x = #e - y;", "list[#e % 4] += #e;", "v[#e % 3] -= #e;",
    "v = v.yzx + vec3(#e, 1, z);", "note(#e);", "{ let old = y; y = #e; z += old; }",
];

/// `#b` is a block, and `#l` the body of a loop.
const DIVERGENT: &[&str] = &[
    "if #c {#b}",
    "if #c {#b} else if #c {#b} else {#b}",
    "switch #e % 5 { case 0, 3: {#b} default: {#b} case 1: { if #c { break; } #b} }",
    "{ let turns = #e % 4; for (var i = 0u; i < turns; i++) { var fresh: u32; fresh += #e; z += fresh; #l} }",
    "{ var i = 0; while i < 3 && #c { i++; #l} }",
    "{ var i = 0; loop { let seen = #e; #l continuing { note(seen); i++; break if i == 3 || #c; } } }",
];

/// `#u` is a block that all threads run.
const UNIFORM: &[&str] = &[
    "publish(#e, #k);",
    "publish_pair(vec2(#e, #e));",
    "count(#e, #e);",
    "y += broadcast(#e, #k);",
    "for (var i = 0u; i < (group + #k) % 3; i++) {#u}",
    "if (group + #k) % 2 == 0 {#u} else {#u}",
    "if broadcast(#e, #k) % 4 != 0 {#u}",
];

impl Generator {
    fn shader(mut self) -> String {
        let mut source = format!("const THREADS = {THREADS}u;\n{}", include_str!("kernels/generated.wgsl"));
        for helper in 0..3 {
            let uniform = helper == 2;
            let context = Context { depth: 2, uniform, may_leave_loop: false, may_return: !uniform };
            let body: String = (0..if uniform { 6 } else { 2 }).map(|_| self.block(context)).collect();
            let name = if uniform { "run".into() } else { format!("helper{helper}") };
            source += &format!(
                "\nfn {name}(start: vec4u, group: u32) -> u32 {{
    var x = start.x; var y = start.y; var z = start.z; var v = start.wzy; var list: array<u32, 4>;{body}
    return x + 3 * y + 5 * z + dot(v, vec3(7, 11, 13)) + list[0] - list[1] + (list[2] ^ list[3]);\n}}\n"
            );
            self.helpers += 1;
        }
        source
    }

    fn pick(&mut self, templates: &[&'static str]) -> &'static str {
        templates[self.rng.usize(..templates.len())]
    }

    fn block(&mut self, context: Context) -> String {
        let statements: String = (0..self.rng.u8(1..=2)).map(|_| self.statement(context)).collect();
        statements + "\n"
    }

    fn statement(&mut self, context: Context) -> String {
        let template = match self.rng.u8(..10) {
            0..4 if context.uniform => self.pick(if context.depth > 0 { UNIFORM } else { &UNIFORM[..4] }),
            0..2 if context.may_leave_loop => self.pick(&["if #c { break; }", "if #c { continue; }"]),
            2 if context.may_return => "if #c && #c { return #e; }",
            4..7 if context.depth > 0 => self.pick(DIVERGENT),
            7 if self.helpers > 0 => "x += #h(vec4(#e, y, z, #k), group);",
            _ => self.pick(ASSIGNMENTS),
        };
        format!("\n{}{}", "    ".repeat(3 - context.depth as usize), self.fill(template, context, 2))
    }

    /// Fills the holes of `template`, with expressions at most `height` deep.
    fn fill(&mut self, template: &str, context: Context, height: u32) -> String {
        let inner = Context { depth: context.depth.saturating_sub(1), ..context };
        let mut parts = template.split('#');
        let mut text = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let (hole, rest) = part.split_at(1);
            text += &match hole {
                "e" if height == 0 || self.rng.u8(..4) == 0 => self.pick(LEAVES).into(),
                "e" | "c" => {
                    let template = self.pick(if hole == "e" { EXPRESSIONS } else { CONDITIONS });
                    self.fill(template, context, height.saturating_sub(1))
                }
                "k" => format!("{}u", word(&mut self.rng)),
                "h" => format!("helper{}", self.rng.usize(..self.helpers)),
                "b" => self.block(Context { uniform: false, ..inner }),
                "l" => self.block(Context { uniform: false, may_leave_loop: true, ..inner }),
                _ => self.block(inner),
            };
            text += rest;
        }
        text
    }
}
