//! The key of a compiled program.

use crate::backend::Source;
use crate::{Reason, Scratch, Space};

/// All that a compiled variant depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Variant {
    kernel: u64,
    /// What the launch compiles into the kernel. Every list and name follows its length, so the bytes have one
    /// reading.
    choices: Vec<u8>,
}

impl Variant {
    pub fn of(source: Source<'_>) -> Self {
        let (kernel, plan) = match source {
            Source::Wgsl { kernel, plan, .. } => (kernel.id(), plan),
            Source::Native { kernel, plan } => (kernel.id(), plan),
        };
        let mut variant = Self { kernel, choices: Vec::with_capacity(256) };
        variant.flag(plan.spills());
        variant.number(plan.arrays().len() as u64);
        for array in plan.arrays() {
            variant.flag(array.space() == Space::OnChip);
            variant.flag(matches!(array.reason(), Reason::InPlace { .. }));
            match source {
                Source::Wgsl { .. } => variant.number(array.head_bytes()),
                Source::Native { .. } => variant.declaration(array.scratch()),
            }
        }
        if let Source::Wgsl { by_value, .. } = source {
            variant.choices.extend_from_slice(bytemuck::cast_slice(by_value));
        }
        variant
    }

    /// Leaves out the array's length, which a native kernel learns at its launch.
    fn declaration(&mut self, scratch: &Scratch) {
        let element = scratch.element();
        self.name(scratch.name());
        self.name(element.name());
        self.number(element.bytes());
        self.number(element.align());
        self.number(scratch.align());
        self.number(scratch.dimensions().count() as u64);
        scratch.dimensions().skip(1).for_each(|len| self.number(len));
    }

    fn name(&mut self, name: &str) {
        self.number(name.len() as u64);
        self.choices.extend_from_slice(name.as_bytes());
    }

    fn number(&mut self, number: u64) {
        self.choices.extend_from_slice(&number.to_ne_bytes());
    }

    fn flag(&mut self, flag: bool) {
        self.choices.push(flag.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::native::NativeKernel;
    use crate::wgsl::Kernel;
    use crate::{ElementType, Limits, Planner};

    fn native(arrays: &[Scratch]) -> Variant {
        let plan = Planner::new(Limits::H100).plan(arrays).unwrap();
        Variant::of(Source::Native { kernel: &NativeKernel::cuda("", "main"), plan: &plan })
    }

    fn floats(name: &'static str, len: u64) -> Scratch {
        Scratch::array(name, ElementType::F32, len)
    }

    #[test]
    fn a_native_variant_ignores_lengths() {
        assert!(native(&[floats("a", 1).by(3)]) == native(&[floats("a", 1000).by(3)]));
    }

    #[test]
    fn an_array_used_in_place_is_not_a_declared_one() {
        let (planner, kernel) = (Planner::new(Limits::H100), NativeKernel::cuda("", "main"));
        let arrays = ["a", "b"].map(|name| floats(name, 1).pinned(Space::Global));
        let mut plan = planner.plan(&arrays[..1]).unwrap();
        plan.note_in_place(arrays[1].clone(), "it is too large").unwrap();
        assert!(Variant::of(Source::Native { kernel: &kernel, plan: &plan }) != native(&arrays));
    }

    #[test]
    fn heads_and_values_make_variants_of_wgsl() {
        let source = "@group(0) @binding(0) var<uniform> at: u32;
            var<workgroup> row: array<f32, 59000>;
            @compute @workgroup_size(1024) fn main() { row[at] = 1; }";
        let kernel = Kernel::wgsl(source).build().unwrap();
        let wgsl = |on_chip_limit, by_value| {
            let plan =
                Planner::new(Limits::H100).with_on_chip_limit(on_chip_limit).plan_kernel(&kernel).unwrap();
            Variant::of(Source::Wgsl { kernel: &kernel, plan: &plan, by_value: &[by_value] })
        };
        assert!(wgsl(1000, true) == wgsl(2000, true));
        assert!(wgsl(1000, true) != wgsl(1000, false));
        assert!(wgsl(220_000, true) != wgsl(230_000, true));
    }

    #[test]
    fn every_other_part_of_a_declaration_makes_a_variant() {
        let typed = |name, bytes, align| Scratch::array("a", ElementType::new(name, bytes, align), 1);
        let variants = [
            native(&[]),
            native(&[floats("a", 1)]),
            native(&[floats("b", 1)]),
            native(&[floats("a", 1), floats("b", 1)]),
            native(&[floats("b", 1), floats("a", 1)]),
            native(&[floats("a", 1 << 20)]),
            native(&[floats("a", 0).pinned(Space::Global)]),
            native(&[floats("a", 1).aligned(128)]),
            native(&[floats("a", 1).by(1)]),
            native(&[floats("a", 1).by(2)]),
            native(&[floats("a", 1).by(1).by(1)]),
            native(&[Scratch::value("a", ElementType::F32)]),
            native(&[Scratch::array("af", ElementType::new("32", 4, 4), 1)]),
            native(&[typed("T", 4, 4)]),
            native(&[typed("T", 8, 4)]),
            native(&[typed("T", 8, 8)]),
        ];
        for (i, variant) in variants.iter().enumerate() {
            assert_eq!(variants.iter().position(|other| other == variant), Some(i));
        }
    }
}
