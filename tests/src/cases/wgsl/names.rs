//! Any name that WGSL allows is fine, whatever it means in the language that the kernel is turned into.

use onchip::Kernel;

use super::in_waves;
use crate::cases::{Case, Scope};
use crate::compare::assert_same;
use crate::rig::{Outcome, Placing, Rig};

pub fn cases() -> Vec<Case> {
    vec![Case::new("of_other_languages", Scope::Kernel, of_other_languages)]
}

const NAMES: &str = "
    int float double char long short signed unsigned void main and or not xor compl bitand
    _Bool _Atomic _Generic wchar_t char16_t size_t ptrdiff_t defined include pragma assert errno printf memcpy
    kernel global local constant generic pipe half uint uchar ushort ulong float2 float3 float4 int2 uint3 uint4
    read_only write_only image2d_t sampler_t event_t barrier mem_fence get_local_id get_group_id get_global_id
    get_num_groups as_uint as_float convert_int atomic_add atomic_cmpxchg vload3 clz popcount mad rotate rint
    fabs fmin rsqrt isnan CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE cl_khr_fp64 INFINITY NAN M_PI M_PI_F FLT_MAX
    INT_MAX INT_MIN UINT_MAX MAXFLOAT CHAR_BIT linux unix
    threadIdx blockIdx blockDim gridDim warpSize dim3 make_float3 make_uint3 sqrtf fminf rintf atomicCAS clock
    CUDART_VERSION cudaSuccess gl_Position gl_LocalInvocationID
    onchip onchip_ onchip_div onchip_mod onchip_main onchip_kernel onchip_scratch onchip_spill onchip_slice
    onchip_slot onchip_wave onchip_group onchip_thread onchip_barrier onchip_on_chip ONCHIP_DEVICE naga_div
    scratch spill slot wave group thread grid base length min dot x xy s0 lo e e1 _e1 _1 _x x_ x_1 x__1 x1 v1 t1
    größe gr__e gre Δt Δx 数 据 é e\u{301} 𐰓";

/// What a name can be at module scope: its declaration, and an expression that gives 1.
const ROLES: [(&str, &str); 5] = [
    ("var<workgroup> NAME: array<u32, 2>;", "NAME[the_one] + the_one"),
    ("var<private> NAME = 1u;", "NAME"),
    ("fn NAME(NAME: u32) -> u32 { return NAME; }", "NAME(the_one)"),
    ("struct NAME { NAME: u32 }", "NAME(the_one).NAME"),
    ("const NAME = array(0u, 1u);", "NAME[the_one]"),
];

/// A shader in which each name is a local variable, a member, and one thing at module scope.
fn source(names: &[&str], turn: usize) -> String {
    let (entry, input, output) = (names[0], names[1], names[2]);
    let each = |text: &str| names.iter().map(|name| text.replace("NAME", name)).collect::<String>();
    let (mut declarations, mut uses) = (String::new(), String::new());
    for (i, name) in names.iter().enumerate().skip(3) {
        let (declaration, one) = ROLES[(i + turn) % ROLES.len()];
        declarations += &format!("{}\n", declaration.replace("NAME", name));
        uses += &format!("the_sum += {};\n", one.replace("NAME", name));
    }
    let (members, locals) = (each("NAME: u32,\n"), each("var NAME = the_one; the_members.NAME = NAME;\n"));
    let reads = each("the_sum += NAME + the_members.NAME;\n");
    format!(
        "@group(0) @binding(0) var<uniform> {input}: u32;
        @group(0) @binding(1) var<storage, read_write> {output}: array<u32>;
        var<workgroup> the_count: atomic<u32>;
        struct TheMembers {{ {members} }}
        {declarations}
        fn the_locals(the_one: u32) -> u32 {{
            var the_members: TheMembers;
            {locals}
            // Whatever these become must not be hidden by the variables above. They add 4.
            atomicAdd(&the_count, countOneBits(the_one) / the_one % 2);
            workgroupBarrier();
            let the_root = round(sqrt(abs(vec3(bitcast<f32>(0x40800000 * the_one)))));
            var the_sum = atomicLoad(&the_count) + u32(the_root.z);
            {reads}
            return the_sum;
        }}
        @compute @workgroup_size(2)
        fn {entry}(@builtin(global_invocation_id) the_id: vec3u) {{
            let the_one = {input};
            var the_sum = the_locals(the_one);
            {uses}
            {output}[the_id.x] = the_sum;
        }}"
    )
}

fn of_other_languages(rig: &Rig) -> Outcome {
    // The entry point and the two bindings of each turn.
    let firsts = [
        ["kernel", "global", "float"],
        ["main", "blockIdx", "onchip_spill"],
        ["größe", "数", "Δt"],
        ["sqrtf", "NAN", "barrier"],
        ["dot", "grid", "int"],
    ];
    let turns = if rig.small || rig.placing != Placing::OnChip { 1 } else { firsts.len() };
    for (turn, first) in firsts.into_iter().enumerate().take(turns) {
        let rest = NAMES.split_whitespace().filter(|name| !first.contains(name));
        let names: Vec<_> = first.into_iter().chain(rest).collect();
        let kernel = Kernel::wgsl(source(&names, turn)).named("names */ \"\n#error.wgsl").build()?;
        let mut output = rig.poisoned::<u32>(6)?;
        let device = in_waves(rig, &kernel, 2)?;
        device.launch(&kernel, 3).value(first[1], 1u32).output(first[2], output.output()).run()?;
        assert_same(&output.read()?, &[3 * names.len() as u32 - 3 + 4; 6], &format!("turn {turn}"));
    }
    Ok(())
}
