//! `run`, `check` and `emit`.

use crate::{Finished, Folder};

const PARTICLES: &str = "run particles.wgsl --groups 1 --bind tally=zeros:1 --bind corners=zeros:2";

#[test]
fn run_gives_one_result_in_every_placement() {
    let folder = Folder::with(&[("rows.csv", "a,b,c\n1,2,3\n4,5,6.5\n")]);
    for (flags, space) in
        [("--scratch auto", "on-chip"), ("--scratch global", "global"), ("--on-chip-limit 8", "global")]
    {
        let run = folder.run(&format!(
            "run reverse.wgsl --groups 2 --set WIDTH=3 --bind data=rows.csv --out data --explain {flags}"
        ));
        assert_eq!((run.status, run.stdout.as_str()), (0, "3\n2\n1\n6.5\n5\n4\n"), "{}", run.stderr);
        assert!(run.stderr.starts_with("device: ") && run.stderr.contains("\ntime: "), "{}", run.stderr);
        assert!(
            run.stderr.lines().any(|line| line.starts_with("row ") && line.contains(space)),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn values_are_typed_and_padded_as_the_shader_declares() {
    let folder = Folder::with(&[]);
    let line = format!("{PARTICLES} --bind motion=values:2,0.5,0,-1,-3 --bind positions=values:0,0,0,1,1,-5");
    assert_eq!(folder.output(&format!("{line} --out positions")), "1 0 -2\n2 1 -7\n");
    assert_eq!(folder.output(&format!("{line} --out tally --out corners")), "1\n-0.3\n0 0\n1 2\n");
    folder.output(&format!("{line} --out positions=p.bin --out corners=c.npy --out tally -o t.csv"));
    let padded = [1.0f32, 0.0, -2.0, 0.0, 2.0, 1.0, -7.0, 0.0];
    assert_eq!(std::fs::read(folder.path("p.bin")).unwrap(), bytemuck::cast_slice::<_, u8>(&padded));
    assert_eq!(folder.npy::<u32>("c.npy"), (vec![2, 2], vec![0, 0, 1, 2]));
    assert_eq!(folder.text("t.csv"), "1\n-0.3\n");
    let again = format!("{PARTICLES} --bind motion=values:1,1,1,1,0 --bind positions=p.bin --out positions");
    assert_eq!(folder.output(&again), "2 1 -1\n3 2 -6\n");
}

#[test]
fn a_npy_file_keeps_its_type() {
    let folder = Folder::with(&[]);
    folder.write_npy("wide.npy", &[4], &[1.0f64, 2.0, 3.0, 4.0]);
    let line = "run reverse.wgsl --groups 1 --bind data=wide.npy --out data";
    folder.refuses(line, "reverse.wgsl:6: binding `data`, of type array<f32>: wide.npy holds f64");
    assert_eq!(folder.output(&format!("{line} --dtype f32")), "4\n3\n2\n1\n");
}

#[test]
fn bad_arguments_name_the_binding_and_its_line() {
    let folder = Folder::with(&[
        ("odd.bin", "12345"),
        ("short.bin", "1234"),
        ("wide.csv", "1,2,3,4\n5,6,7,8\n9,1,2,3\n"),
    ]);
    let (motion, positions) = ("--bind motion=zeros:1", "--bind positions=zeros:2");
    for (flags, cause) in [
        (motion.to_string(), "particles.wgsl:15"),
        (
            format!("{positions} --bind motion=values:1,2"),
            "particles.wgsl:14: binding `motion`, of type Step: it has 5 scalars, but was given 2 values",
        ),
        (
            format!("{positions} --bind motion=values:1.5,0,0,0,0"),
            "value 1 is 1.5, which does not fit its member, of type u32",
        ),
        (format!("{positions} --bind motion=values:1,x,0,0,0"), "`x` is not a number"),
        (format!("{positions} --bind motion=odd.bin"), "odd.bin: 5 bytes is not a multiple of 4"),
        (format!("{positions} --bind motion=short.bin"), "needs at least 32 bytes"),
        (
            format!("{motion} --bind positions=values:1,2,3,4"),
            "it has 3 scalars an element, but was given 4 values",
        ),
        (
            format!("{motion} --bind positions=1,2,3"),
            "1,2,3: there is no such file; to give the contents here, write `values:",
        ),
        (format!("{motion} --bind positions=wide.csv"), "was given rows of 4"),
        (format!("{motion} --bind positions=zeros:0"), "at least 1 element"),
        (format!("{motion} --bind positions=zeros:18446744073709551615"), "out of device memory"),
        (format!("{motion} {positions} {positions}"), "two arguments"),
        (format!("{motion} {positions} --bind speed=zeros:1"), "there is no binding `speed`"),
        (format!("{motion} {positions} --out motion"), "is not a `read_write` variable"),
        (
            format!("{motion} {positions} --out tally --out corners -o both.npy"),
            "`-o` takes the result of one",
        ),
        (format!("{motion} {positions} --out tally=a.npy --out corners=a.npy"), "two results"),
    ] {
        folder.refuses(&format!("{PARTICLES} {flags}"), cause);
    }
    folder.refuses(
        "run particles.wgsl --groups 1 --bind corners=zeros:1",
        "it has 2 elements, but was given 1",
    );
}

#[test]
fn bad_kernels_name_their_line() {
    let folder = Folder::with(&[
        ("typo.wgsl", "@compute @workgroup_size(1)\nfn main() { let x = ; }\n"),
        ("unset.wgsl", "\noverride N: u32;\n@compute @workgroup_size(N)\nfn main() {}\n"),
        ("two.wgsl", "@compute @workgroup_size(1) fn a() {}\n@compute @workgroup_size(1) fn b() {}\n"),
    ]);
    folder.write("long.wgsl", vec![b' '; (4 << 20) + 1]);
    folder.refuses("run typo.wgsl --groups 1", "typo.wgsl:2");
    folder.refuses("run unset.wgsl --groups 1", "unset.wgsl:2");
    folder.refuses("run unset.wgsl --groups 1 --set M=1", "there is no override `M`");
    folder.refuses("run unset.wgsl --groups 1 --set N=1 --set N=2", "gives `N` twice");
    folder.refuses("run two.wgsl --groups 1", "several entry points");
    folder.refuses("run two.wgsl --groups 1,1,1,1", "at most three dimensions");
    folder.refuses("run long.wgsl --groups 1", "long.wgsl: 4194305 bytes of text is past the limit");
    assert_eq!(folder.output("run two.wgsl --groups 2,3,4 --entry b"), "");
}

#[test]
fn check_reports_a_race_with_both_lines() {
    let folder = Folder::with(&[]);
    let line = "check race.wgsl --groups 1 --bind data=zeros:8";
    let text = folder.run(line);
    assert!(text.status == 1 && text.stdout.contains("tile[thread] = data[thread] + thread;"), "{text:?}");

    let json = folder.run(&format!("{line} --json --out data"));
    let findings: serde_json::Value = serde_json::from_str(&json.stdout).unwrap();
    let race = &findings["findings"][0];
    assert_eq!([&race["kind"], &race["severity"], &race["variable"]], ["race", "error", "tile"]);
    assert_eq!((json.status, &race["lines"]), (1, &serde_json::json!([9, 10])));
    assert!(race["message"].as_str().unwrap().contains("tile"));
    folder.refuses(&format!("{line} --backend wgpu"), "the checker runs on the CPU");
}

#[test]
fn check_passes_a_sound_kernel_and_stops_a_long_one() {
    let folder = Folder::with(&[]);
    folder.output("check reverse.wgsl --groups 1 --bind data=values:1,2,3,4 --out data=out.txt");
    assert_eq!(folder.text("out.txt"), "4\n3\n2\n1\n");
    let line = "check reverse.wgsl --groups 1 --set WIDTH=6400 --bind data=zeros:6400 --json";
    assert_eq!(folder.json(line)["findings"], serde_json::json!([]));
    let stopped = folder.run(&format!("{line} --step-limit 10"));
    assert!(stopped.status == 1 && stopped.stdout.contains("step-limit"), "{stopped:?}");
}

#[test]
fn emit_follows_the_plan() {
    let folder = Folder::with(&[]);
    let targets = [("cuda", "__shared__"), ("opencl", "__local"), ("wgsl", "var<workgroup>")];
    for (target, on_chip) in &targets[..if cfg!(feature = "wgpu") { 3 } else { 2 }] {
        let emit = |flags: &str| folder.output(&format!("emit reverse.wgsl --target {target} {flags}"));
        let uses = |flags: &str| emit(flags).matches(on_chip).count();
        assert!(uses("--set WIDTH=100") > uses("--set WIDTH=100000"), "{target}");
        assert!(uses("--scratch auto") > uses("--scratch global"), "{target}");
    }
    folder.refuses("emit reverse.wgsl --target metal", "possible values: cuda, opencl, wgsl");
}

#[test]
fn emit_says_when_it_plans_for_another_backend() {
    let folder = Folder::with(&[]);
    let Finished { status, stderr, .. } = folder.run("emit reverse.wgsl --target cuda");
    assert!(status == 0 && stderr.contains("49152 bytes") && stderr.contains("`--for h100"), "{stderr}");
    for line in ["emit reverse.wgsl --target cuda --for h100", "plan reverse.wgsl"] {
        assert_eq!(folder.run(line).stderr, "", "{line}");
    }
}

#[test]
fn rows_are_not_fused_into_elements() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> p: array<vec4f>;\n\
        @compute @workgroup_size(1) fn main() { p[0].x += 10; }\n";
    let folder = Folder::with(&[
        ("k.wgsl", kernel),
        ("pairs", "x,y\n1,2\n3,4\n5,6\n7,8\n"),
        ("column", "1\n2\n3\n4\n5\n6\n7\n8\n"),
        ("row", "1,2,3,4,5,6,7,8\n"),
    ]);
    folder.write_npy("blocks.npy", &[2, 2, 2], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    let line = |file: &str| format!("run k.wgsl --groups 1 --bind p={file} --out p");
    folder.refuses(&line("pairs"), "it has 4 scalars an element, but was given rows of 2");
    for file in ["column", "row", "blocks.npy"] {
        assert_eq!(folder.output(&line(file)), "11 2 3 4\n5 6 7 8\n", "{file}");
    }
}

#[test]
fn overrides_take_wgsl_literals() {
    let kernel = "override V: f32;\n@group(0) @binding(0) var<storage, read_write> v: f32;\n\
        @compute @workgroup_size(1) fn main() { v = V; }\n";
    let folder = Folder::with(&[("k.wgsl", kernel)]);
    let line = |value: &str| format!("run k.wgsl --groups 1 --bind v=zeros:1 --out v --set V={value}");
    for (text, value) in
        [("4u", 4.0), ("-4i", -4.0), ("0.5f", 0.5), ("0x1f", 31.0), ("0x10u", 16.0), ("1e2", 100.0)]
    {
        assert_eq!(folder.numbers(&line(text)), [value], "{text}");
    }
    for text in ["4.5u", "-1u", "inf", "four"] {
        folder.refuses(&line(text), "expected `true`, `false` or a finite number");
    }
}
