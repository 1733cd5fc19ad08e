//! C names for WGSL's, changed only where they could mean something else.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::dialect::MATH;

/// Keywords, lower-case macros, and what translations mention of either dialect's library.
const RESERVED: &str = "\
    alignas alignof and and_eq asm assert auto barrier bitand bitor blockDim blockIdx boolean break case \
    catch class clz compl complex concept const const_cast constant consteval constexpr constinit continue \
    decltype default defined delete do dynamic_cast else enum errno explicit export extern false for \
    friend generic get_group_id get_local_id global goto gridDim i386 if imaginary inline kernel linux \
    local make_uint4 math_errhandling max min mutable namespace new noexcept not not_eq nullptr operator \
    or or_eq pipe popcount private protected public read_only read_write register reinterpret_cast \
    requires restrict return signed sizeof static static_assert static_cast stderr stdin stdout struct \
    switch template this thread_local threadIdx throw true try typedef typeid typename typeof union unix \
    unsigned using vec_step virtual void volatile warpSize while write_only xor xor_eq";

/// The scalar types of either dialect. A vector type is one of these and a count.
const TYPES: &str = "bool char double float half int long quad short uchar uint ulong ushort";

/// How our own types and helpers, and families of library names, begin.
const PREFIXES: &str = "\
    CL L_ M_ ONCHIP P_ array_ as_ atomic bool_ cl_ co_ cuda f32_ f64_ i32_ mat2x mat3x mat4x onchip_ u32_ \
    vec2 vec3 vec4";

fn is_reserved(name: &str) -> bool {
    let in_list = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let could_be_macro = name.len() > 1 && !name.bytes().any(|byte| byte.is_ascii_lowercase());
    could_be_macro
        || name.ends_with("_t")
        || in_list(RESERVED, name)
        || in_list(TYPES, name.trim_end_matches(|c: char| c.is_ascii_digit()))
        || MATH.iter().any(|function| matches!(name.strip_prefix(function), Some("" | "f")))
        || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

/// The name without the characters and the leading underscores that C does not allow.
pub(super) fn ascii(name: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_ascii() => "_".into(),
        _ => format!("u{:x}", u32::from(c)),
    };
    let name: String = name.chars().map(spell).collect();
    let name = name.trim_matches('_');
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name.into() } else { format!("v{name}") }
}

/// The names in one scope. None of them hides a name of an outer scope.
#[derive(Debug, Default)]
pub(super) struct Names {
    outer: Option<Rc<Names>>,
    /// Each name, and the last number that was tried after it.
    taken: FxHashMap<String, u32>,
}

impl Names {
    pub fn within(outer: &Rc<Self>) -> Self {
        Self { outer: Some(outer.clone()), taken: FxHashMap::default() }
    }

    fn has(&self, name: &str) -> bool {
        self.taken.contains_key(name) || self.outer.as_ref().is_some_and(|outer| outer.has(name))
    }

    /// A new name like `wanted`. No reserved name ends in an underscore, so adding one makes it safe.
    pub fn claim(&mut self, wanted: &str) -> String {
        let safe = |name: String| if is_reserved(&name) { name + "_" } else { name };
        let stem = ascii(wanted);
        let first = safe(stem.clone());
        let mut name = first.clone();
        while self.has(&name) {
            let number = self.taken.entry(first.clone()).or_insert(1);
            *number += 1;
            name = safe(format!("{stem}_{number}"));
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
