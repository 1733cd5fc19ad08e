//! The built-in operations.

use crate::{Finished, Folder};

#[test]
fn reduce() {
    let folder = Folder::with(&[("t.csv", "a,b,c\n4,9,1\n9,-2,3\n"), ("nan", "2\nnan\n5\n")]);
    for (flags, result) in [
        ("--op sum", "24\n"),
        ("--op min", "-2\n"),
        ("--op max --dtype i32", "9\n"),
        ("--op argmin", "4\n"),
        ("--op argmax", "1\n"),
        ("--op sum --rows", "14\n10\n"),
        ("--op min --rows", "1\n-2\n"),
        ("--op argmax --rows --dtype f32", "1\n0\n"),
        ("--op sum --columns c,1", "17\n"),
        ("--op sum --rows --columns b", "9\n-2\n"),
    ] {
        assert_eq!(folder.output(&format!("reduce t.csv {flags}")), result, "{flags}");
    }
    assert_eq!(folder.output("reduce nan --op max"), "nan\n");
    folder
        .refuses("reduce t.csv --op sum --dtype u32", "t.csv: line 3: column 2 (`b`): `-2` does not fit u32");
    let explained = folder.run("reduce t.csv --op sum --explain").stderr;
    assert!(explained.starts_with("device: ") && explained.contains("\ntime: "), "{explained}");
}

#[test]
fn reduce_keeps_the_type_and_shape_of_npy() {
    let folder = Folder::with(&[]);
    folder.write_npy("big.npy", &[2, 1, 2], &[u32::MAX, u32::MAX, 1, 2]);
    folder.write_npy("vector.npy", &[3], &[1i64, -5, 2]);
    folder.write_npy::<f32>("empty.npy", &[3, 0], &[]);
    folder.output("reduce big.npy --op sum --rows -o sums.npy");
    assert_eq!(folder.npy::<u64>("sums.npy"), (vec![2, 1], vec![8_589_934_590, 3]));
    assert_eq!(folder.output("reduce vector.npy --op sum --rows"), "-2\n");
    assert_eq!(folder.output("reduce empty.npy --op sum --rows"), "0\n0\n0\n");
    folder.refuses("reduce empty.npy --op min", "empty.npy: ");
}

const SPARSE: &str =
    "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 4\n2 1 1\n2 2 4\n3 2 1\n3 3 4\n";
const DENSE: &str = "4 1 0\n1 4 1\n0 1 4\n";

#[test]
fn residual() {
    let folder = Folder::with(&[
        ("a.mtx", SPARSE),
        ("a", DENSE),
        ("x", "1\n2\n3\n"),
        ("b", "6,10,20\n"),
        ("two", "1 2\n"),
    ]);
    for matrix in ["a", "a.mtx"] {
        assert_eq!(folder.output(&format!("residual {matrix} x b")), "0\n-2\n6\n");
        folder.refuses(
            &format!("residual {matrix} two b"),
            &format!("two: it has 2 values, but {matrix} has 3 columns"),
        );
        folder.refuses(
            &format!("residual {matrix} x two"),
            &format!("two: it has 2 values, but {matrix} has 3 rows"),
        );
    }
    folder.refuses("residual a a b", "a: expected one row or one column, but it is 3 x 3");
    folder.refuses("residual a x b --dtype i32", "computes in f32 or f64");
}

#[test]
fn a_sparse_file_stays_sparse() {
    // A dense copy would take 20 GB.
    const ROWS: usize = 50_000;
    let diagonal: String = (1..=ROWS).map(|row| format!("{row} {row} 2\n")).collect();
    let matrix = format!("%%MatrixMarket matrix coordinate real general\n{ROWS} {ROWS} {ROWS}\n{diagonal}");
    let folder = Folder::with(&[("a.mtx", &matrix), ("ones", &"1\n".repeat(ROWS))]);
    assert!(folder.output("residual a.mtx ones ones") == "-1\n".repeat(ROWS));
    assert!(folder.output("solve a.mtx") == "0.5\n".repeat(ROWS));
}

#[test]
fn interp() {
    let folder = Folder::with(&[
        ("values", "5\n7\n11\n"),
        ("uneven.csv", "t,v\n-1,0\n0,10\n4,30\n"),
        ("unsorted.csv", "t,v\n0,0\n\n2,1\n2,3\n"),
        ("queries", "-9 0.5\n1.5 9\n"),
        ("three", "1 2 3\n4 5 6\n"),
    ]);
    assert_eq!(folder.output("interp values queries"), "5 6\n9 11\n");
    assert_eq!(folder.output("interp uneven.csv queries"), "0 12.5\n17.5 30\n");
    assert_eq!(folder.output("interp three queries --columns 1,3"), "3 3\n3.5 6\n");
    folder.refuses("interp unsorted.csv queries", "unsorted.csv: line 5: ");
    folder.refuses("interp three queries", "three: expected one column of values, or two");
}

#[test]
fn radial() {
    let folder = Folder::with(&[("ramp", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n")]);
    assert_eq!(folder.output("radial ramp --size 5x1"), "2 1 0 1 2\n");
    assert_eq!(folder.output("radial ramp --size 1x2 --pixel-size 3"), "1.5\n1.5\n");
    assert_eq!(folder.numbers("radial ramp --size 2x1 --center -3,-4")[0], 5.0);
    folder.output("radial ramp --size 6x4 --center 0,0 -o image.npy");
    let (shape, image) = folder.npy::<f64>("image.npy");
    assert_eq!((shape, image[3 * 6 + 4]), (vec![4, 6], 5.0));
    folder.output("radial ramp --size 4x1 --center 0,0 -o image.png");
    assert_eq!(folder.png("image.png"), (4, vec![0, 85, 170, 255]));
    folder.refuses("radial ramp --size 100000x100000", "past the limit");
    folder.refuses("radial ramp --size 5", "expected WIDTHxHEIGHT");
}

#[test]
fn slots() {
    let folder = Folder::with(&[("cells", "1\n1\n3\n1\n"), ("outside", "0\n-1\n7\n"), ("half", "1.5\n")]);
    assert_eq!(
        folder.output("slots cells --cells 4 --capacity 4 --radius 1"),
        "0 1 3 -1\n0 1 3 -1\n0 1 2 3\n2 -1 -1 -1\n"
    );
    assert!(folder.output("slots cells --cells 4 --capacity 4 --radius 1 --wrap").starts_with("0 1 2 3\n"));
    let Finished { status, stdout, stderr } = folder.run("slots cells --cells 4 --capacity 2");
    assert_eq!((status, stdout.as_str()), (1, "-1 -1\n0 1\n-1 -1\n2 -1\n"));
    assert!(stderr.contains("1 claim"), "{stderr}");
    assert_eq!(folder.run("slots cells --cells 4 --capacity 1 -o slots.npy").status, 1);
    assert_eq!(folder.npy::<i32>("slots.npy"), (vec![4, 1], vec![-1, 0, -1, 2]));
    let outside = folder.run("slots outside --cells 2 --capacity 1");
    assert!(outside.status == 1 && outside.stderr.contains("2 items"), "{outside:?}");
    folder.refuses("slots half --cells 4 --capacity 1", "half: line 1: column 1: `1.5` does not fit i32");
    folder.refuses("slots cells --cells 1000000 --capacity 1000000", "past the limit");
}

#[test]
fn transform() {
    let turn = "0 -1 0 10\n1 0 0 20\n0 0 2 30\n";
    let folder = Folder::with(&[
        ("points", "1 2 3\n4 5 6\n"),
        ("linear", "0 -1 0\n1 0 0\n0 0 2\n"),
        ("affine", turn),
        ("square", &format!("{turn}0 0 0 1\n")),
        ("projective", &format!("{turn}0 0 1 0\n")),
    ]);
    assert_eq!(folder.output("transform points linear"), "-2 1 6\n-5 4 12\n");
    assert_eq!(folder.output("transform points affine"), "8 21 36\n5 24 42\n");
    assert_eq!(folder.output("transform points square --dtype f32"), "8 21 36\n5 24 42\n");
    folder.refuses("transform points projective", "projective: line 4: ");
    folder.refuses("transform points points", "expected a 3 x 3, 3 x 4 or 4 x 4 matrix, but it is 2 x 3");
    folder.refuses("transform affine linear", "affine: expected rows of 3 coordinates");
}

#[test]
fn histogram() {
    let folder = Folder::with(&[
        ("samples", "nan\n0.25\ninf\n-inf\n2\n0\n"),
        ("weights", "1\n0.5\n1\n1\n3\n0.25\n"),
        ("same", "7\n7\n"),
        ("none", "nan\n"),
    ]);
    assert_eq!(folder.output("histogram samples --bins 4"), "2\n0\n0\n1\n");
    assert_eq!(folder.output("histogram samples --bins 3 --range -3,3"), "0\n2\n1\n");
    assert_eq!(folder.output("histogram samples --bins 2 --weights weights"), "0.75\n3\n");
    assert_eq!(folder.output("histogram same --bins 3 --dtype i32"), "0\n2\n0\n");
    folder.output("histogram samples --bins 4 -o chart.png");
    let (width, pixels) = folder.png("chart.png");
    let bar =
        |bin: usize| pixels.iter().skip(bin * width / 4).step_by(width).filter(|&&grey| grey < 128).count();
    assert_eq!([0, 1, 2, 3].map(bar), [512, 0, 0, 256]);
    folder.refuses("histogram samples --bins 2 --weights same", "same: it has 2 values, but samples has 6");
    folder
        .refuses("histogram samples --bins 2 --range 3,-3", "the range 3 to -3 is not finite and increasing");
    folder.refuses("histogram samples --bins 0", "--bins");
    folder.refuses("histogram samples --bins 1000000000", "--bins");
    folder.refuses("histogram none --bins 2", "none: there is no finite value");
}

#[test]
fn sort() {
    let folder = Folder::with(&[("rows", "3 nan -0 0 3 -inf\n6 5 4 3 2 1\n"), ("column", "3\n1\n2\n")]);
    assert_eq!(folder.output("sort rows"), "-inf -0 0 3 3 nan\n1 2 3 4 5 6\n");
    assert_eq!(folder.output("sort rows --indices"), "5 2 3 0 4 1\n5 4 3 2 1 0\n");
    assert_eq!(folder.output("sort column --dtype u32"), "1\n2\n3\n");
}

#[test]
fn solve() {
    let folder = Folder::with(&[
        ("a.mtx", SPARSE),
        ("a", DENSE),
        ("b", "6\n12\n14\n"),
        ("indefinite", "1 0\n0 -1\n"),
        ("hollow", "0 1\n1 0\n"),
    ]);
    for flags in
        ["a b", "a.mtx b", "a b --method jacobi --max-iterations 99", "a.mtx b --method jacobi --tol 1e-7"]
    {
        let x = folder.numbers(&format!("solve {flags}"));
        assert!(
            x.len() == 3 && x.iter().zip([1.0, 2.0, 3.0]).all(|(x, exact)| (x - exact).abs() < 1e-6),
            "{flags}: {x:?}"
        );
    }
    let Finished { status, stdout, stderr } = folder.run("solve a.mtx b --max-iterations 1");
    assert_eq!((status, stdout.lines().count()), (1, 3));
    assert!(stderr.contains("did not converge"), "{stderr}");
    for flags in ["indefinite", "hollow --method jacobi"] {
        let failed = folder.run(&format!("solve {flags}"));
        assert!(failed.status == 1 && !failed.stdout.contains("nan"), "{failed:?}");
    }
    folder.refuses("solve b", "b: expected a square matrix, but it is 3 x 1");
    folder.write("vast.mtx", "%%MatrixMarket matrix coordinate real general\n200000000 200000000 1\n1 1 1\n");
    folder.refuses("solve vast.mtx", "vast.mtx: the matrix is singular");
    folder.refuses("solve a --tol -1", "--tol");
}

#[test]
fn a_stalled_f32_solve_names_the_flags_that_help() {
    let folder = Folder::with(&[]);
    folder.write_npy("a.npy", &[3, 3], &[4.1f32, 1.3, 0.7, 1.3, 3.7, 0.9, 0.7, 0.9, 5.3]);
    folder.write("b", "0.1\n-7.3\n1.9\n");
    let Finished { status, stderr, .. } = folder.run("solve a.npy b");
    assert!(status == 1 && stderr.contains("`--tol`") && stderr.contains("`--dtype f64`"), "{stderr}");
    folder.output("solve a.npy b --tol 1e-5");
    folder.output("solve a.npy b --dtype f64");
}
