//! Compiles every variant of every built-in kernel, and a user's, with NVRTC, which needs no device.
//!
//! The trials show as ignored where NVRTC is absent, and fail there if `ONCHIP_REQUIRE_NVRTC` is set.
//! `ONCHIP_KEEP_CUBINS=DIR` keeps each variant's machine code and resource report.

mod catalogue;

use std::collections::HashSet;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use onchip_core::backend::Source;
use onchip_core::native::NativeKernel;
use onchip_core::wgsl::Kernel;
use onchip_core::{Backend, ElementType, Limits, Plan, Planner, Policy, Schedule, Scratch, Settings, Space};
use onchip_cuda::{Compiler, Cuda};

/// The oldest architecture that NVRTC 13 has, and the one that the kernels are tuned for.
const CARDS: [(u32, Limits); 2] = [(75, Limits::T4), (90, Limits::H100)];

/// A [`Source`] that owns its parts.
enum Variant {
    Native(NativeKernel, Plan),
    Portable(Kernel, Plan, Vec<bool>),
}

impl Variant {
    fn new(source: Source<'_>) -> Self {
        match source {
            Source::Native { kernel, plan } => Self::Native(kernel.clone(), plan.clone()),
            Source::Wgsl { kernel, plan, by_value } => {
                Self::Portable(kernel.clone(), plan.clone(), by_value.into())
            }
        }
    }

    fn source(&self) -> Source<'_> {
        match self {
            Self::Native(kernel, plan) => Source::Native { kernel, plan },
            Self::Portable(kernel, plan, by_value) => Source::Wgsl { kernel, plan, by_value },
        }
    }

    /// Its path, entry point, hash, and a letter for the space of each array.
    fn name(&self) -> String {
        let (path, entry, id, plan) = match self {
            Self::Native(kernel, plan) => ("native", kernel.entry(), kernel.id(), plan),
            Self::Portable(kernel, plan, _) => ("portable", kernel.entry(), kernel.id(), plan),
        };
        let spaces = plan.arrays().iter().map(|array| if array.space() == Space::OnChip { 'c' } else { 'g' });
        format!("{path}::{entry}-{id:016x}-{}", spaces.collect::<String>())
    }
}

/// The variants of both paths with scratch on chip, mixed and global.
fn variants(limits: Limits) -> Vec<Variant> {
    let default = Settings::new(limits);
    let planners = [
        default.planner,
        default.planner.with_on_chip_limit(1536),
        default.planner.with_policy(Policy::Global),
    ];
    let (mut seen, mut variants) = (HashSet::new(), Vec::new());
    for (portable, planner) in
        [false, true].into_iter().flat_map(|path| planners.map(|planner| (path, planner)))
    {
        let mut schedule =
            Schedule::new("catalogue", Settings { planner, portable, ..default }, Cuda::KERNELS);
        catalogue::add_all(&mut schedule).expect("every call is valid");
        schedule.for_each_source(|source| {
            let variant = Variant::new(source);
            if seen.insert(variant.name()) {
                variants.push(variant);
            }
        });
    }
    variants
}

/// A user's kernel with its scratch on chip, mixed and global.
fn user_variants(limits: Limits, kernel: &NativeKernel) -> [Variant; 3] {
    let arrays = [
        Scratch::value("taken", ElementType::U32),
        Scratch::array("partials", ElementType::F32, 32),
        Scratch::array("tile", ElementType::new("float3", 12, 4), 256).aligned(16),
        Scratch::array("table", ElementType::F32, 32).by(33),
    ];
    [u64::MAX, 4096, 0].map(|room| {
        let plan = Planner::new(limits).with_on_chip_limit(room).plan(&arrays);
        Variant::Native(kernel.clone(), plan.expect("nothing is pinned"))
    })
}

fn errors_keep_line_numbers(architecture: u32, limits: Limits, kernel: NativeKernel) -> Result<(), Failed> {
    for variant in user_variants(limits, &kernel.define("BROKEN", 1)) {
        let message =
            Compiler::new(architecture)?.compile(variant.source()).err().ok_or("it compiled")?.to_string();
        assert!(message.contains("user.cu(16)") && message.contains("missing"), "{message}");
    }
    Ok(())
}

fn compile(architecture: u32, variant: &Variant, name: &str) -> Result<(), Failed> {
    let image =
        Compiler::new(architecture)?.with_option("--ptxas-options=--verbose").compile(variant.source())?;
    if let Some(folder) = std::env::var_os("ONCHIP_KEEP_CUBINS") {
        let path = Path::new(&folder).join(name.replace("::", "-"));
        std::fs::write(path.with_extension("cubin"), &image.code)?;
        std::fs::write(path.with_extension("log"), &image.log)?;
    }
    let Variant::Native(..) = variant else { return Ok(()) };
    // Local memory is as slow as global memory, and a generic address hides the space from the hardware.
    let frames: Vec<_> = image.log.lines().filter(|line| line.contains("bytes stack frame")).collect();
    if frames.is_empty() || frames.iter().any(|line| !line.contains(" 0 bytes stack frame")) {
        return Err(format!("the kernel uses local memory:\n{}", image.log).into());
    }
    if image.ptx.contains("cvta.shared") && image.ptx.lines().any(is_generic_access) {
        return Err("the kernel reaches scratch through a generic address".into());
    }
    Ok(())
}

fn is_generic_access(line: &str) -> bool {
    let instruction = line.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or_default();
    ["ld.", "st.", "atom.", "red."].iter().any(|kind| instruction.starts_with(kind))
        && ![".shared", ".global", ".param", ".const"].iter().any(|space| instruction.contains(space))
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for (architecture, limits) in CARDS {
        if let Err(error) = Compiler::new(architecture) {
            let absent = Trial::test(format!("sm_{architecture}"), move || Err(error.into()));
            trials.push(absent.with_ignored_flag(std::env::var_os("ONCHIP_REQUIRE_NVRTC").is_none()));
            continue;
        }
        let user = NativeKernel::cuda(include_str!("user.cu"), "user").named("user.cu");
        trials.extend(variants(limits).into_iter().chain(user_variants(limits, &user)).map(|variant| {
            let name = format!("sm_{architecture}::{}", variant.name());
            Trial::test(name.clone(), move || compile(architecture, &variant, &name))
        }));
        let name = format!("sm_{architecture}::errors_keep_line_numbers");
        trials.push(Trial::test(name, move || errors_keep_line_numbers(architecture, limits, user)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
