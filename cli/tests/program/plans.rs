//! `devices`, `plan`, `completions` and the common flags.

use serde_json::json;

use crate::Folder;

#[test]
fn devices_lists_every_backend() {
    let folder = Folder::with(&[]);
    let text = folder.output("devices");
    for backend in ["cuda", "opencl", "wgpu", "cpu 0: "] {
        assert!(text.lines().any(|line| line.starts_with(backend)), "{text}");
    }
    let cpu = &folder.json("devices --json --backend cpu")[0];
    assert_eq!((&cpu["backend"], &cpu["on_chip_bytes"]), (&json!("cpu"), &json!(49152)));
    assert!(cpu["name"].is_string());
}

#[test]
fn plan_places_each_array() {
    let folder = Folder::with(&[]);
    let plan = folder.json("plan --array small:f32:1024 big:f64:10000 --array tile:float3:4x5 --json");
    let field = |name: &str| {
        plan["arrays"].as_array().unwrap().iter().map(|array| array[name].clone()).collect::<Vec<_>>()
    };
    assert_eq!(field("name"), ["small", "big", "tile"]);
    assert_eq!(field("space"), ["on-chip", "global", "on-chip"]);
    assert_eq!(field("bytes"), [4096, 80000, 240]);
    assert_eq!(field("offset"), [0, 0, 4096]);
    assert_eq!(field("reason")[1], "larger than the 49152 bytes on chip");
    assert_eq!((&plan["on_chip_bytes"], &plan["global_bytes_per_group"]), (&json!(4336), &json!(80000)));
    assert!(folder.output("plan --array big:f64:10000").contains("larger than the 49152 bytes on chip"));
}

#[test]
fn types_are_spelt_as_in_rust_c_or_wgsl() {
    let folder = Folder::with(&[]);
    for (ty, bytes) in [
        ("u16", 2),
        ("float", 4),
        ("unsigned", 4),
        ("atomic<u32>", 4),
        ("double", 8),
        ("uint3", 12),
        ("vec2i", 8),
        ("vec3<f32>", 16),
        ("vec4u", 16),
    ] {
        assert_eq!(
            folder.json(&format!("plan --array a:{ty}:10 --json"))["arrays"][0]["bytes"],
            10 * bytes,
            "{ty}"
        );
    }
    for ty in ["long", "vec5f", "vec4<f64>", "vec4<32>"] {
        folder.refuses(&format!("plan --array a:{ty}:10"), &format!("unknown element type `{ty}`"));
    }
}

#[test]
fn flags_change_the_plan() {
    let folder = Folder::with(&[]);
    for (flags, space) in [
        ("--array a:f32:12288", "on-chip"),
        ("--array a:f32:12289", "global"),
        ("--array a:f32:12289 --on-chip-limit 1MiB", "on-chip"),
        ("--array a:f32:257 --on-chip-limit 1KiB", "global"),
        ("--array a:f32:1 --scratch global", "global"),
        ("--array a:f32:1:on-chip --scratch global", "on-chip"),
        ("--array a:f32:50000 --for h100", "on-chip"),
        ("--array a:f32:5000 --for webgpu", "global"),
        ("reverse.wgsl", "on-chip"),
        ("reverse.wgsl --set WIDTH=100000", "global"),
    ] {
        assert_eq!(folder.json(&format!("plan {flags} --json"))["arrays"][0]["space"], space, "{flags}");
    }
}

#[test]
fn bad_usage_is_refused() {
    let folder = Folder::with(&[]);
    for (line, cause) in [
        ("plan", "required"),
        ("plan --array a:f32", "expected NAME:TYPE:LEN"),
        ("plan --array a:quad:4", "unknown element type `quad`"),
        ("plan --array a:f32:4 a:f32:4", "`a`"),
        ("plan --array a:f64:18446744073709551615", "over 2^64 bytes"),
        ("plan --array a:f32:20000 --scratch on-chip", "80000 bytes wanted, 49152 available"),
        ("plan --array a:f32:4 --on-chip-limit 48KB", "such as 49152 or 48KiB"),
        ("plan --array a:f32:4 --backend cpu --device 9", "there is no device 9"),
        ("plan --array a:f32:4 --backend cuda --device 99", "the cuda backend is unavailable"),
        ("plan --array a:f32:4 --backend metal", "possible values: auto, cuda, opencl, wgpu, cpu"),
        ("plan absent.wgsl", "absent.wgsl: "),
    ] {
        folder.refuses(line, cause);
    }
}

#[test]
fn completions_know_commands_and_flags() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = folder.output(&format!("completions {shell}"));
        assert!(script.contains("histogram") && script.contains("on-chip-limit"), "{shell}");
    }
}
