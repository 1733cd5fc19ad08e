//! Removes each barrier of the corrected examples and of the built-ins in turn.
//!
//! A removal that the checker does not report is a needless barrier, or a hole in the checker.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::read_to_string;

use onchip::check::{Checker, Kind, Recording, Report, Severity};
use onchip::{BackendKind, Kernel};

use super::examples::EXAMPLES;
use super::{launch, on_cpu};
use crate::cases::{self, Case, Scope};
use crate::rig::{Outcome, Placing, Rig};

/// The variable in which `oclgrind --log` passes on its file.
const OCLGRIND_LOG: &str = "OCLGRIND_LOG";

pub fn cases() -> Vec<Case> {
    let mut cases = vec![on_cpu("checker::every_removal_is_reported", every_removal_is_reported).heavy()];
    // `tests/checker/oclgrind.sh` runs this one.
    if std::env::var_os(OCLGRIND_LOG).is_some() {
        let case = Case::new("checker::oclgrind_agrees", Scope::Device, oclgrind_agrees);
        cases.push(case.only(&[BackendKind::OpenCl]).heavy());
    }
    cases
}

/// The launches with barriers that the examples and the built-ins' cases make, the smallest first.
fn launches() -> Outcome<Vec<Recording>> {
    let checker = Checker::new();
    let recorder = checker.record();
    let (mut launches, mut shapes) = (Vec::new(), HashSet::new());
    let mut collect = || {
        launches.extend(recorder.try_iter().filter(|launch| {
            let lens: Vec<_> = launch.arguments.iter().map(Vec::len).collect();
            !launch.barriers.is_empty()
                && shapes.insert((launch.kernel.id(), launch.grid, lens, launch.barriers.clone()))
        }));
    };
    for example in &EXAMPLES {
        example.run(&checker, example.fixed)?;
    }
    for case in cases::all().iter().filter(|case| {
        case.scope == Scope::Builtin && !case.heavy && case.backends.contains(&BackendKind::Cpu)
    }) {
        // The placement decides among a built-in's algorithms.
        for placing in [Placing::OnChip, Placing::Mixed, Placing::Global] {
            (case.run)(&Rig::new(checker.device(), placing, true, &case.name))?;
            collect();
        }
    }
    collect();
    checker.report().assert_clean();
    launches.sort_by_key(|launch| {
        launch.grid.iter().product::<u32>() as usize * 256
            + launch.arguments.iter().map(Vec::len).sum::<usize>()
    });
    Ok(launches)
}

/// Where each barrier call starts, whether or not the kernel's entry point reaches it.
fn barriers_in(source: &str) -> impl Iterator<Item = usize> {
    ["workgroupBarrier();", "storageBarrier();"]
        .into_iter()
        .flat_map(|call| source.match_indices(call))
        .map(|(at, _)| at)
}

/// A barrier's function, from its name up to the barrier. Built-ins share files, and this is the same
/// in each of them.
fn site(source: &str, barrier: usize) -> &str {
    &source[source[..barrier].rfind("\nfn ").map_or(0, |at| at + 4)..barrier]
}

/// A kernel without one of its barriers, and what the checker says of one launch of it.
struct Mutant {
    kernel: Kernel,
    original: Recording,
    report: Report,
}

impl Mutant {
    fn new(original: &Recording, barrier: usize) -> Outcome<Self> {
        let source = original.kernel.file().text();
        let (_, rest) = source[barrier..].split_once(';').ok_or("a barrier is a statement")?;
        let kernel = original.kernel.with_source([&source[..barrier], rest].concat())?;
        let checker = Checker::new();
        launch(checker.device(), &kernel, original.grid, &original.arguments)?;
        Ok(Self { kernel, original: original.clone(), report: checker.report() })
    }
}

/// For each barrier, its name and its first mutant that is reported, or else its last. A barrier that no
/// launch reaches has none.
fn mutants() -> Outcome<Vec<(String, Option<Mutant>)>> {
    let (launches, mut sites) = (launches()?, BTreeMap::<&str, Option<Mutant>>::new());
    for launch in &launches {
        let source = launch.kernel.file().text();
        for barrier in barriers_in(source) {
            let mutant = sites.entry(site(source, barrier)).or_default();
            if launch.barriers.contains(&barrier)
                && mutant.as_ref().is_none_or(|mutant| mutant.report.is_clean())
            {
                *mutant = Some(Mutant::new(launch, barrier)?);
            }
        }
    }
    let named = sites.into_iter().map(|(site, mutant)| {
        let file = mutant.as_ref().map_or("a built-in", |mutant| mutant.kernel.file().name());
        let function = site.split('(').next().unwrap_or(site);
        (format!("barrier {} of `{function}` in {file}", barriers_in(site).count() + 1), mutant)
    });
    Ok(named.collect())
}

fn every_removal_is_reported(_: &Rig) -> Outcome {
    let mutants = mutants()?;
    let unnoticed = mutants.iter().filter_map(|(name, mutant)| match mutant {
        Some(mutant) => mutant.report.is_clean().then(|| format!("{name} can go unreported")),
        None => Some(format!("{name} is reached by no case")),
    });
    let unnoticed: Vec<_> = unnoticed.collect();
    eprintln!("{} of {} barrier removals are reported", mutants.len() - unnoticed.len(), mutants.len());
    assert!(unnoticed.is_empty(), "{}", unnoticed.join("\n"));
    Ok(())
}

/// Oclgrind must see a race in just those mutants in which the checker sees one that is an error, and in
/// none of their originals.
///
/// One difference is allowed. Oclgrind has no finding for atomics whose order matters, but it runs threads
/// in another order, in which their wrong results can become indices that collide in storage.
fn oclgrind_agrees(rig: &Rig) -> Outcome {
    let log = File::open(std::env::var(OCLGRIND_LOG)?)?;
    let races = |kernel: &Kernel, Recording { grid, arguments, .. }: &Recording| -> Outcome<Vec<String>> {
        launch(&rig.device, kernel, *grid, arguments)?;
        Ok(read_to_string(&log)?
            .lines()
            .filter(|line| line.contains("data race"))
            .map(String::from)
            .collect())
    };
    let (mut both, mut neither, mut knock_on, mut differences) = (0, 0, 0, Vec::new());
    for (name, mutant) in mutants()? {
        let Mutant { kernel, original, report } =
            mutant.ok_or_else(|| format!("{name} is reached by no case"))?;
        assert_eq!(races(&original.kernel, &original)?.first(), None, "with {name}");
        let has = |what| report.findings().iter().any(|finding| (finding.kind(), finding.severity()) == what);
        let theirs = races(&kernel, &original)?;
        let collisions = theirs.iter().all(|race| race.contains("Write-write data race at global memory"));
        match (has((Kind::Race, Severity::Error)), theirs.first()) {
            (true, Some(_)) => both += 1,
            (false, None) => neither += 1,
            (false, Some(_)) if collisions && has((Kind::OrderDependent, Severity::Warning)) => knock_on += 1,
            (_, theirs) => differences
                .push(format!("without {name}, Oclgrind says {theirs:?}, and the checker:\n{report}")),
        }
    }
    eprintln!(
        "races: {both} for both, {neither} for neither, {knock_on} that follow from the order of atomics"
    );
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
    Ok(())
}
