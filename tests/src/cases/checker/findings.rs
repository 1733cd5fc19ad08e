//! Each kind of finding, and near misses that must not be reported.

use std::collections::BTreeSet;

use onchip::Kernel;
use onchip::check::{Checker, Kind, Report};

use super::on_cpu;
use crate::cases::Case;
use crate::rig::{Outcome, Rig};

const MARKED: &str = include_str!("kernels/findings.wgsl");

pub fn cases() -> Vec<Case> {
    vec![
        on_cpu("checker::finds_what_is_marked", finds_what_is_marked),
        on_cpu("checker::messages_name_the_cause", messages_name_the_cause),
        on_cpu("checker::repeats_fold", repeats_fold),
        on_cpu("checker::the_step_limit_can_be_raised", the_step_limit_can_be_raised),
        on_cpu("checker::strides_match_the_arithmetic", strides_match_the_arithmetic),
    ]
}

fn launch(checker: &Checker, entry: &str) -> Outcome<Report> {
    let (device, kernel) = (checker.device(), Kernel::wgsl(MARKED).entry(entry).build()?);
    let (mut data, mut flag) = (device.upload(&[0u32; 4096])?, device.upload(&[0u32])?);
    device.launch(&kernel, 2).output("data", &mut data).output("flag", &mut flag).run()?;
    Ok(checker.report())
}

fn check(entry: &str) -> Outcome<Report> {
    launch(&Checker::new().with_step_limit(1000), entry)
}

fn finds_what_is_marked(_: &Rig) -> Outcome {
    let lines: Vec<_> = (1u32..).zip(MARKED.lines()).collect();
    for case in lines.split(|(_, line)| line.starts_with("@compute")).skip(1) {
        let entry = case[0].1.split([' ', '(']).nth(1).ok_or("no entry point")?;
        let marks = case.iter().filter_map(|&(number, line)| Some((number, line.split_once("//~ ")?.1)));
        let expected: BTreeSet<_> = marks
            .flat_map(|(number, marks)| marks.split(", ").map(move |mark| (number, mark.to_owned())))
            .collect();
        let report = check(entry)?;
        let found = report.findings().iter().flat_map(|finding| {
            finding.lines().iter().map(|&line| (line, format!("{} {}", finding.severity(), finding.kind())))
        });
        assert_eq!(found.collect::<BTreeSet<_>>(), expected, "{entry}:\n{report}");
    }
    Ok(())
}

fn messages_name_the_cause(_: &Rig) -> Outcome {
    for (entry, variable, words) in [
        ("member_of_a_struct", Some("particles"), "thread 0 of group 0 reads `particles[1].position.y`"),
        ("workgroup_barrier_leaves_storage", Some("data"), "`workgroupBarrier()` does not order storage"),
        ("no_barrier_orders_groups", Some("data"), "group 0 reads `data[0]`, and thread 0 of group 1 writes"),
        ("published_through_a_flag", Some("data"), "atomic flag is outside WGSL's guarantees"),
        ("barrier_after_a_return", None, "63 of the 64 threads of group 1 arrive; thread 63 ends without it"),
        ("read_before_the_start", Some("tile"), "uses index -1, and the length is 64"),
        ("endless_inner_loop", None, "after 1000 steps"),
    ] {
        let report = check(entry)?;
        let finding = &report.findings()[0];
        assert!(finding.variable() == variable && finding.message().contains(words), "{finding:#?}");
    }
    Ok(())
}

fn repeats_fold(_: &Rig) -> Outcome {
    let checker = Checker::new();
    for launches in 1..=2 {
        let report = launch(&checker, "read_after_write")?;
        let counts: Vec<_> = report.findings().iter().map(|finding| finding.count()).collect();
        assert_eq!(counts, [launches * 2 * 64]);
        assert!(report.has_errors() && !report.is_clean());
    }
    Ok(())
}

fn the_step_limit_can_be_raised(_: &Rig) -> Outcome {
    // The last thread makes 63 turns.
    let stops = |limit| launch(&Checker::new().with_step_limit(limit), "barrier_in_a_uniform_branch");
    assert_eq!((stops(62)?.has_errors(), stops(63)?.has_errors()), (true, false));
    Ok(())
}

/// With 32 banks of one word, a stride of `s` elements of `w` words has degree gcd(s, 32 / w). With
/// sectors of eight words, it uses one part in min(s, 8 / w).
fn strides_match_the_arithmetic(_: &Rig) -> Outcome {
    for (element, stride, degree, percent) in [
        ("f32", 1, 1, 100),
        ("f32", 2, 2, 50),
        ("f32", 3, 1, 33),
        ("f32", 12, 4, 13),
        ("f32", 32, 32, 13),
        ("f32", 33, 1, 13),
        ("vec2f", 1, 1, 100),
        ("vec2f", 32, 16, 25),
        ("vec4f", 1, 1, 100),
        ("vec4f", 2, 2, 50),
    ] {
        let source = format!("alias Element = {element};\n{}", include_str!("kernels/strides.wgsl"));
        let (checker, kernel) = (Checker::new(), Kernel::wgsl(source).set("STRIDE", stride).build()?);
        let mut data = checker.device().upload(&[0f32; 4096])?;
        checker.device().launch(&kernel, 1).output("data", &mut data).run()?;
        let report = checker.report();
        let figure = |kind, unit| {
            let finding = report.findings().iter().find(|finding| finding.kind() == kind)?;
            finding.message().split_once(unit)?.0.parse::<u32>().ok()
        };
        let expected = ((degree > 1).then_some(degree), (percent < 100).then_some(percent));
        let found = (figure(Kind::BankConflict, "-way"), figure(Kind::Uncoalesced, "%"));
        assert_eq!(found, expected, "{element} at stride {stride}:\n{report}");
    }
    Ok(())
}
