//! Known values of public files, which are in the folder that `ONCHIP_DATA` names. Without it these are ignored.
//!
//! The files are not part of the project. Put unchanged copies in that folder:
//!
//! - `494_bus.mtx` (D. Tylavsky), `Erdos971.mtx` (J. Grossman, P. Iain, R. Castro) and `lpi_galenet.mtx`
//!   (H. Greenberg) are from the SuiteSparse Matrix Collection (Davis and Hu 2011, doi:10.1145/2049662.2049663),
//!   under CC BY 4.0. The repository `DrTimothyAldenDavis/SuiteSparse` has them at commit `038d6635`.
//! - `co2-mm-mlo.csv` is NOAA's Mauna Loa record, under PDDL 1.0, as the repository `datasets/co2-ppm` has it
//!   at commit `146bdc60`. The record grows, so other versions give other values.

#[path = "program/harness.rs"]
mod harness;

use std::path::Path;

use harness::Folder;
use libtest_mimic::{Arguments, Trial};

type Check = fn(&Folder);

const CHECKS: [(&str, &str, Check); 5] = [
    ("bus_product", "494_bus.mtx", bus_product),
    ("bus_solve", "494_bus.mtx", bus_solve),
    ("erdos_degrees", "Erdos971.mtx", erdos_degrees),
    ("galenet_product", "lpi_galenet.mtx", galenet_product),
    ("co2", "co2-mm-mlo.csv", co2),
];

fn main() {
    let data = std::env::var_os("ONCHIP_DATA").filter(|data| !data.is_empty());
    let trials = CHECKS.map(|(name, file, check)| {
        let path = data.as_ref().map(|data| Path::new(data).join(file));
        let trial = Trial::test(name, move || {
            let folder = Folder::with(&[]);
            folder.write(file, std::fs::read(path.ok_or("ONCHIP_DATA is not set")?)?);
            check(&folder);
            Ok(())
        });
        trial.with_ignored_flag(data.is_none())
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// A x ones, as 0 - A x (-ones). The row sums of the dense copy must agree.
fn product(folder: &Folder, matrix: &str, rows: usize, columns: usize) -> Vec<f64> {
    folder.write("x", "-1\n".repeat(columns));
    folder.write("b", "0\n".repeat(rows));
    let product = folder.numbers(&format!("residual {matrix} x b"));
    let sums = folder.numbers(&format!("reduce {matrix} --op sum --rows"));
    assert!(sums.len() == rows && sums.iter().zip(&product).all(|(a, b)| (a - b).abs() < 1e-9));
    product
}

fn bus_product(folder: &Folder) {
    assert!((norm(&product(folder, "494_bus.mtx", 494, 494)) - 2198.66525601).abs() < 1e-8);
}

/// The residual is computed here, from the file's own lines.
fn bus_solve(folder: &Folder) {
    let x = folder.numbers("solve 494_bus.mtx");
    let mut residual = vec![1.0; 494];
    for line in folder.text("494_bus.mtx").lines().filter(|line| !line.starts_with('%')).skip(1) {
        let entry: Vec<f64> = line.split(' ').map(|field| field.parse().unwrap()).collect();
        let (row, column) = (entry[0] as usize - 1, entry[1] as usize - 1);
        residual[row] -= entry[2] * x[column];
        if row != column {
            residual[column] -= entry[2] * x[row];
        }
    }
    let relative = norm(&residual) / 494f64.sqrt();
    assert!(relative <= 1e-8, "{relative:e}");
}

fn erdos_degrees(folder: &Folder) {
    let degrees = product(folder, "Erdos971.mtx", 472, 472);
    assert_eq!((degrees[0], degrees.iter().copied().fold(0.0, f64::max)), (5.0, 41.0));
    assert_eq!((degrees.iter().sum(), degrees.iter().filter(|&&degree| degree == 0.0).count()), (2628.0, 39));
}

fn galenet_product(folder: &Folder) {
    let product = product(folder, "lpi_galenet.mtx", 8, 14);
    assert_eq!((product.iter().sum(), product.iter().map(|value| value * value).sum()), (8.0, 18.0));
}

fn co2(folder: &Folder) {
    let reduce = |op| folder.numbers(&format!("reduce co2-mm-mlo.csv --columns 3 --op {op}"))[0];
    assert_eq!(["min", "argmin", "max", "argmax"].map(reduce), [312.42, 7.0, 432.34, 818.0]);
    assert_eq!(folder.output("histogram co2-mm-mlo.csv --columns 3 --bins 1"), "820\n");
    folder.write("year", "2000.0\n");
    assert!((folder.numbers("interp co2-mm-mlo.csv year --columns 2,3")[0] - 368.855).abs() < 1e-9);
    folder.refuses(
        "reduce co2-mm-mlo.csv --op max --columns Trend",
        "the header has 6 names, but line 2 has 7 fields",
    );
    folder
        .refuses("reduce co2-mm-mlo.csv --op max --columns 1", "line 2: column 1: `1958-03` is not a number");
}
