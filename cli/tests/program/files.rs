//! Standard input, and the ways that results are written.

use std::io::Read;

use crate::{Finished, Folder};

#[test]
fn numbers_print_in_the_shortest_form_that_reads_back() {
    let folder = Folder::with(&[]);
    let shortest = "0.1\n1e300\n5e-324\n0.30000000000000004\n123456789012\n-0\n-inf\nnan\n";
    assert_eq!(folder.pipe(shortest, "reduce - --op max --rows").stdout, shortest);
    assert_eq!(
        folder.pipe("0.1\n16777217\n1e-7\n", "reduce - --op max --rows --dtype f32").stdout,
        "0.1\n16777216\n1e-7\n"
    );
}

#[test]
fn the_name_gives_the_format() {
    let folder = Folder::with(&[("points", "1 2 3\n4 5 6.5\n"), ("identity", "1 0 0\n0 1 0\n0 0 1\n")]);
    for name in ["out.CSV", "out.tsv", "out.txt", "out.npy"] {
        assert_eq!(folder.output(&format!("transform points identity -o {name}")), "");
        assert_eq!(folder.output(&format!("transform {name} identity")), "1 2 3\n4 5 6.5\n");
    }
    assert_eq!(folder.text("out.CSV"), "1,2,3\n4,5,6.5\n");
    assert_eq!(folder.npy::<f64>("out.npy"), (vec![2, 3], vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.5]));
    folder.refuses("transform points identity -o out.xlsx", "out.xlsx: unknown format");
    folder.refuses("transform points identity -o out.png", "only `radial` and `histogram` write .png");
    folder.refuses("transform points identity -o absent/out.npy", "its directory does not exist");
}

#[test]
fn a_file_is_replaced_only_by_a_complete_result() {
    let folder = Folder::with(&[("data.csv", "1\n2\n"), ("bad.csv", "1\n2\nx\n")]);
    let files = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = files();
    folder.refuses("reduce bad.csv --op sum -o data.csv", "bad.csv: line 3: column 1: `x` is not a number");
    assert_eq!(folder.text("data.csv"), "1\n2\n");
    folder.output("reduce data.csv --op sum -o data.csv");
    assert_eq!((folder.text("data.csv").as_str(), files()), ("3\n", before));
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("data", "1\n2\n"), ("old.csv", "")]);
    std::fs::set_permissions(folder.path("old.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("old.csv", folder.path("link.csv")).unwrap();
    folder.output("reduce data --op sum -o link.csv");
    folder.output("reduce data --op sum -o new.csv");
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (folder.text("old.csv").as_str(), mode("old.csv"), mode("new.csv")),
        ("3\n", 0o640, mode("data"))
    );
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let folder = Folder::with(&[("table", "0\n1\n")]);
    let mut child = folder.command("radial table --size 1000x1000").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
}

#[test]
fn notes_go_to_standard_error_and_only_on_success() {
    let folder = Folder::with(&[]);
    let Finished { status, stdout, stderr } = folder.pipe("A title\nx;y\n1,5;2\n", "reduce - --op sum");
    assert_eq!((status, stdout.as_str()), (0, "3.5\n"));
    assert!(stderr.starts_with("note: standard input: the data starts on line 3"), "{stderr}");
    assert_eq!(folder.pipe("A title\nx;y\n1,5;2\n3\n", "reduce - --op sum").stderr.lines().count(), 1);
}

#[test]
fn what_is_no_table_is_refused() {
    let folder = Folder::with(&[("text.npy", "1\n"), ("bare.mtx", "2 2 1\n1 1 1\n")]);
    folder.refuses("reduce absent.csv --op sum", "absent.csv: ");
    folder.refuses("reduce . --op sum", "error: .: ");
    folder.refuses("reduce text.npy --op sum", "text.npy: not a .npy file");
    folder.refuses("reduce bare.mtx --op sum", "bare.mtx: line 1: a Matrix Market file starts with");
    folder.refuses("interp - -", "only one file can be `-`");
}
