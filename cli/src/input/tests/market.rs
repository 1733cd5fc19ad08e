use super::{assert_refused, read};
use crate::input::Options;

fn file(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix {kind}\n{body}")
}

#[test]
fn every_format_field_and_symmetry() {
    let cases: [(&str, &str, &[f64]); 8] = [
        (
            "coordinate real general",
            "% note\n\n2 3 3\n1 3 1.5D+00\n2 1 -2\n1 3 1\n",
            &[0., 0., 2.5, -2., 0., 0.],
        ),
        ("Coordinate Integer Symmetric", "2 2 2\r\n1 1 4\r\n2 1 7\r\n", &[4., 7., 7., 0.]),
        ("coordinate real symmetric", "2 2 1\n1 2 7\n", &[0., 7., 7., 0.]),
        ("coordinate real skew-symmetric", "2 2 1\n2 1 7\n", &[0., -7., 7., 0.]),
        ("coordinate pattern symmetric", "2 2 1\n2 1\n", &[0., 1., 1., 0.]),
        ("array real general", "2 3\n1\n2\n3\n4\n5\n6\n", &[1., 3., 5., 2., 4., 6.]),
        ("array integer symmetric", "2 2\n1\n2\n3\n", &[1., 2., 2., 3.]),
        ("array real skew-symmetric", "3 3\n1\n2\n3\n", &[0., -1., -2., 1., 0., -3., 2., 3., 0.]),
    ];
    for (kind, body, values) in cases {
        assert_eq!(read::<f64>(file(kind, body), Options::default()).unwrap().values, values, "{kind}");
    }
}

#[test]
fn damaged_files_are_refused() {
    let general = "coordinate real general";
    for (kind, body, cause) in [
        ("coordinate complex general", "1 1 0\n", "line 1: `complex` values are not supported"),
        ("coordinate real", "1 1 0\n", "line 1: expected `%%MatrixMarket matrix"),
        (general, "", "line 1: no line of sizes"),
        (general, "2 2\n", "line 2: expected the numbers of rows, columns and entries"),
        (
            general,
            "2 2 99999999999\n1 1 1\n",
            "line 2: the header claims 99999999999 entries, but the file holds 1",
        ),
        (general, "2 2 1\n1 1 1\n2 2 1\n", "claims 1 entries, but the file holds 2"),
        (general, "9999999999 2 0\n", "line 2: 9999999999 x 2 is past the limit"),
        (general, "100000 100000 0\n", "a dense copy of 100000 x 100000 is past the limit"),
        (general, "2 2 1\n0 1 1\n", "line 3: the row `0` is not a whole number from 1 to 2"),
        (general, "2 2 1\n1 3 1\n", "line 3: the column `3`"),
        (general, "2 2 1\n1 1\n", "line 3: expected a row, a column and a value"),
        (general, "2 2 1\n1 1 1,500\n", "line 3: `1,500` is not a number"),
        ("coordinate pattern general", "2 2 1\n1 1 5\n", "line 3: expected a row and a column"),
        ("coordinate integer general", "2 2 1\n1 1 0.5\n", "line 3: `0.5` is not an integer"),
        ("coordinate real symmetric", "2 3 0\n", "is square"),
        (
            "coordinate real symmetric",
            "2 2 2\n1 2 1\n2 1 1\n",
            "line 4: a matrix with symmetry lists one triangle",
        ),
        ("coordinate real skew-symmetric", "2 2 1\n1 1 1\n", "line 3: the diagonal"),
        ("array real general", "100000 100000\n1\n", "claims 10000000000 entries"),
    ] {
        assert_refused::<f64>(file(kind, body), Options::default(), cause);
    }
}
