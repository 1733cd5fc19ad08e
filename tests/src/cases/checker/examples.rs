//! The faulty and corrected kernels of `examples/checker`, and the manual that shows them.

use onchip::Kernel;
use onchip::check::{Checker, Kind, Report};

use super::on_cpu;
use crate::cases::Case;
use crate::rig::{Outcome, Rig};

const MANUAL: &str = include_str!("../../../../docs/checker.md");

pub fn cases() -> Vec<Case> {
    vec![
        on_cpu("checker::each_fault_is_found_at_its_line", each_fault_is_found_at_its_line),
        on_cpu("checker::each_correction_is_clean", each_correction_is_clean),
        on_cpu("checker::the_manual_shows_real_output", the_manual_shows_real_output),
    ]
}

/// A kernel's path and source.
type File = (&'static str, &'static str);

pub struct Example {
    pub faulty: File,
    pub fixed: File,
    groups: &'static [u32],
    /// The length of each buffer. They hold zeros.
    buffers: &'static [(&'static str, usize)],
    /// Each finding in the faulty kernel: its kind, its variable, and a piece of each of its lines.
    faults: &'static [(Kind, &'static str, &'static [&'static str])],
}

macro_rules! kernel {
    ($name:literal) => {
        (concat!("examples/checker/", $name), include_str!(concat!("../../../../examples/checker/", $name)))
    };
}

pub const EXAMPLES: [Example; 5] = [
    Example {
        faulty: kernel!("smooth_faulty.wgsl"),
        fixed: kernel!("smooth_fixed.wgsl"),
        groups: &[2],
        buffers: &[("rows", 2000), ("copy", 2000)],
        faults: &[(Kind::Race, "copy", &["copy[row + i] =", "rows[row + i] ="])],
    },
    Example {
        faulty: kernel!("radial_faulty.wgsl"),
        fixed: kernel!("radial_fixed.wgsl"),
        groups: &[2, 500],
        buffers: &[("table", 1000), ("image", 250_000)],
        faults: &[
            (Kind::UnwrittenRead, "staged", &["staged[radius]"]),
            (Kind::Uncoalesced, "image", &["image[id.x * 500"]),
        ],
    },
    Example {
        faulty: kernel!("slots_faulty.wgsl"),
        fixed: kernel!("slots_fixed.wgsl"),
        groups: &[1],
        buffers: &[("slots", 512)],
        faults: &[(Kind::Race, "slots", &["== 0", "= item + 1"])],
    },
    Example {
        faulty: kernel!("points_faulty.wgsl"),
        fixed: kernel!("points_fixed.wgsl"),
        groups: &[2],
        buffers: &[("points", 384), ("rotated", 384)],
        faults: &[(Kind::Race, "rotated", &["rotated[first + i] ="])],
    },
    Example {
        faulty: kernel!("residual_faulty.wgsl"),
        fixed: kernel!("residual_fixed.wgsl"),
        groups: &[4],
        buffers: &[("a", 400), ("x", 100), ("r", 4)],
        faults: &[(Kind::Race, "sums", &["sums[thread] +="])],
    },
];

impl Example {
    /// Runs one of the two kernels, and gives the command that does the same.
    pub fn run(&self, checker: &Checker, (path, source): File) -> Outcome<(String, Report)> {
        let kernel = Kernel::wgsl(source).named(path).build()?;
        let len =
            |name: &str| self.buffers.iter().find(|(buffer, _)| *buffer == name).map_or(0, |(_, len)| *len);
        let arguments: Vec<_> =
            kernel.bindings().iter().map(|binding| vec![0; len(binding.name())]).collect();
        let grid = std::array::from_fn(|axis| self.groups.get(axis).copied().unwrap_or(1));
        super::launch(checker.device(), &kernel, grid, &arguments)?;

        let groups: Vec<_> = self.groups.iter().map(u32::to_string).collect();
        let bindings = kernel
            .bindings()
            .iter()
            .map(|binding| format!(" --bind {}=zeros:{}", binding.name(), len(binding.name())));
        let command =
            format!("onchip check {path} --groups {}{}", groups.join(","), bindings.collect::<String>());
        Ok((command, checker.report()))
    }
}

fn each_fault_is_found_at_its_line(_: &Rig) -> Outcome {
    for example in &EXAMPLES {
        let (_, report) = example.run(&Checker::new(), example.faulty)?;
        let line_of = |piece: &&str| {
            example.faulty.1.lines().position(|line| line.contains(piece)).map_or(0, |i| i as u32 + 1)
        };
        let expected = example
            .faults
            .iter()
            .map(|&(kind, variable, pieces)| (kind, Some(variable), pieces.iter().map(line_of).collect()));
        let found = report
            .findings()
            .iter()
            .map(|finding| (finding.kind(), finding.variable(), finding.lines().to_vec()));
        assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>(), "{report}");
    }
    Ok(())
}

fn each_correction_is_clean(_: &Rig) -> Outcome {
    for example in &EXAMPLES {
        let (_, report) = example.run(&Checker::new(), example.fixed)?;
        assert!(report.findings().is_empty(), "{report}");
    }
    Ok(())
}

fn the_manual_shows_real_output(_: &Rig) -> Outcome {
    let mut missing = String::new();
    for example in &EXAMPLES {
        let (command, report) = example.run(&Checker::new(), example.faulty)?;
        let block = format!("```console\n$ {command}\n{report}\n```\n");
        if !MANUAL.replace('\r', "").contains(&block) {
            missing += &block;
        }
    }
    assert!(missing.is_empty(), "docs/checker.md should have:\n{missing}");
    Ok(())
}
