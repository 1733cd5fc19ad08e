use super::{assert_refused, columns, open, read};
use crate::input::number::Mark;
use crate::input::{Options, Separator};

const VALUES: [f64; 6] = [1.5, -2.0, 1200.25, 0.004, 5.0, 6000.0];

#[track_caller]
fn assert_reads(text: &str, options: Options, shape: &[usize], values: &[f64]) {
    let array = read::<f64>(text, options).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!((&array.shape[..], &array.values[..]), (shape, values), "{text:?}");
}

fn notes(text: &str) -> Vec<String> {
    notes_with(text, Options::default())
}

fn notes_with(text: &str, options: Options) -> Vec<String> {
    let mut notes = Vec::new();
    open(text.as_bytes(), true, options).unwrap().read::<f64>(&mut notes).unwrap();
    notes
}

#[test]
fn every_ordinary_form_gives_the_same_table() {
    for text in [
        "1.5,-2\n1200.25,0.004\n5,6000\n",
        "x,y\r\n1.5,-2\r\n1200.25,0.004\r\n5,6000",
        "x,y\r1.5,-2\r1200.25,0.004\r5,6000\r",
        "\u{feff}1.5, -2\n1200.25 , 4e-3\n+5.,6E3\n",
        "x;y\n1,5;-2\n1200,25;0,004\n5;6000\n",
        "x;y\n1,5;\u{2212}2\n1.200,25;0,004\n5;6\u{a0}000\n",
        "x\ty\n1,5\t-2\n1200,25\t0,004\n5\t6000\n",
        "1,5 -2\n1200,25 0,004\n5 6000\n",
        "  1.5   -2\n1200.25\t.004\n 0.5D+01 6.0d3\n",
        "x|y\n1.5|-2\n1200.25|0.004\n5|6000\n",
        "\"x\",\"y, in\nmetres\"\n\"1.5\",\"-2\"\n\"1,200.25\", \"0.004\"\n\"5\",\"6000\"\n",
        "x,y\n\"1,5\",-2\n\"1200,25\",\"0,004\"\n5,6000\n",
        "# made by a script, \"v2\n\n1.5,-2 # first\n  \n% note\n1200.25,0.004\n,\n5,6000\n,\n,\n",
        "Run 12, March 2024\n\nx,y\n1.5,-2\n1200.25,0.004\n5,6000\n",
        "Run 12\nx y\n1.5 -2\n1200.25 0.004\n5 6000\n",
        "Exported,2024\nRows,3\n\nx,y\n[m],[s]\n1.5,-2\n1200.25,0.004\n5,6000\n",
        "sep=;\nx;y\n1.5;-2\n1200.25;0.004\n5;6000\n",
        "```csv\nx,y,\n1.5,-2,\n1200.25,0.004,\n5,6000,\n```\n",
        ",,\n,x,y\n,1.5,-2\n,1200.25,0.004\n,5,6000\n",
        "2theta,counts\n1.5,-2\n1200.25,0.004\n5,6000\n",
    ] {
        assert_reads(text, Options::default(), &[3, 2], &VALUES);
    }
}

#[test]
fn encodings() {
    let text = "\u{feff}température\ty\r\n1.5\t-2\r\n";
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
        assert_eq!(read::<f64>(&bytes, columns("température")).unwrap().values, [1.5]);
        assert_refused::<f64>(&bytes[2..], Options::default(), "UTF-16 without a byte-order mark");
    }
    assert_eq!(read::<f64>(b"temp\xe9rature;y\n1,5;2\n", Options::default()).unwrap().values, [1.5, 2.0]);
}

#[test]
fn a_comma_is_a_separator_unless_there_is_another() {
    assert_reads("0,1\n2,3\n", Options::default(), &[2, 2], &[0.0, 1.0, 2.0, 3.0]);
    assert_reads("0,1;\n2,3;\n", Options::default(), &[2], &[0.1, 2.3]);
    assert_reads("Run 12345\n\nx,y\n0,1\n", Options::default(), &[1, 2], &[0.0, 1.0]);
    assert_reads("day,n\n12 Jan 2020,3\n13 Jan 2020,4\n", columns("n"), &[2], &[3.0, 4.0]);
    assert_reads("name size\nAnn 1,5\nBo 2,5\n", columns("size"), &[2], &[1.5, 2.5]);
}

#[test]
fn flags_settle_what_is_ambiguous() {
    let decimal = |mark| Options { decimal: Some(mark), ..Options::default() };
    assert_reads("value\n1,5\n2\n", decimal(Mark::Comma), &[2], &[1.5, 2.0]);
    assert_reads("1,234;5\n", decimal(Mark::Comma), &[1, 2], &[1.234, 5.0]);
    assert_reads("1,234;5\n", decimal(Mark::Point), &[1, 2], &[1234.0, 5.0]);
    assert_reads("Site 1,5\n", Options { separator: Some(Separator::Comma), ..columns("2") }, &[1], &[5.0]);
    assert_reads(
        "a \"title\n,0,1\n0,5,6\n",
        Options { header: Some(2), ..columns("2,3") },
        &[1, 2],
        &[5.0, 6.0],
    );
    assert_reads("t,2019\n1,7\n", Options { header: Some(1), ..columns("2019") }, &[1], &[7.0]);
    assert_reads("x,1\n2,3\n", Options { header: Some(0), ..columns("2") }, &[2], &[1.0, 3.0]);
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    let text = "id,X ,y,note\na,1,2,\"one, \"\"two\"\"\nthree\"\nb,3,4,\n";
    assert_reads(text, columns("y,x,2"), &[2, 3], &[2.0, 1.0, 1.0, 4.0, 3.0, 3.0]);
    assert_reads("# t v\n0 5\n1 6\n", columns("v"), &[2], &[5.0, 6.0]);
    assert_reads("t,v\ns,V/m\n0,5\n", columns("v"), &[1], &[5.0]);
    assert_reads("Sensor 1\n0.5\n1.5\n", Options::default(), &[2], &[0.5, 1.5]);
    assert_reads("A report\n\"\"\nvalue\n0.5\n", columns("value"), &[1], &[0.5]);
    assert_reads("v,note\n1,\"a\nb\"\n", columns("v"), &[1], &[1.0]);
    assert_reads("a,b\nx,1,2\n", columns("3"), &[1], &[2.0]);
    assert_reads("a;b\n0,5;1,234\n", columns("b"), &[1], &[1.234]);
    for (text, asked, cause) in [
        (text, "z", "line 1: there is no column `z`; the header has `id`, `X`, `y`, `note`"),
        (text, "5", "the table has 4 columns"),
        (text, "0", "the table has 4 columns"),
        ("1,2\n", "x", "the table has no header"),
        ("x,x\n1,2\n", "x", "columns 1 and 2 are both named `x`"),
        ("a,b\nx,1,2\n", "b", "line 1: the header has 2 names, but line 2 has 3 fields"),
        ("a;b\n0,5;1.234\n", "b", "line 2: column 2 (`b`): the `.` in `1.234` may mark thousands"),
        ("wavelength,1,2\n400,5,6\n", "2", "line 1: column 1 has `wavelength`"),
        ("a,b\n1,\"x\n2,y\n3,z\n", "a", "line 2: a quote is never closed"),
        ("a,b\n1,\"x\n2,\"y\n3,z\n", "a", "line 2: a quote is not closed on this line"),
        ("k,v\na,1\nb,2\nTotal,3\n", "v", "line 4: the last row, `Total`, may be a total"),
        ("New York 8\nParis 2\nRome 3\n", "2", "line 1: column 2 has `York`"),
        ("Site 1,5\nSite 2,6\n", "2", "line 2: commas or spaces may separate"),
    ] {
        assert_refused::<f64>(text, columns(asked), cause);
    }
}

#[test]
fn no_row_is_dropped_or_misread() {
    for (text, cause) in [
        ("", "there are no rows of numbers"),
        ("x,y\n", "line 1: there are no rows of numbers"),
        ("1,2\n3\n4,5\n", "line 2: the row `3` has 1 field, but line 1 has 2"),
        ("1\n2,3\n4,5\n", "line 2: the row `2 3` has 2 fields, but line 1 has 1"),
        ("1,5\n2\n3,25\n", "has 2; if commas mark decimals, give `--decimal comma`"),
        ("1,2,\n3,4,5\n", "line 1: column 3 has nothing"),
        (",1\n,2\n,3\n,4\n,5\n,6\n7,8\n", "line 1: column 1 has nothing"),
        ("x,y\n1,\n3,4\n", "line 2: column 2 (`y`) is empty"),
        ("x,y\n1,2\nx,y\n3,4\n", "line 3: column 1 (`x`): `x` is not a number"),
        ("1,2\nx,y\n3,4\n5,6\n", "line 2: column 1: `x` is not a number"),
        ("1,oops\n3,4\n5,6\n", "line 1: column 2 has `oops`"),
        ("x,y\noops,2\n3,4\n5,6\n", "line 2: column 1 (`x`): `oops` is not a number"),
        ("x,y\nn/a,n/a\n3,4\n", "line 2: column 1 (`x`): `n/a` is not a number"),
        ("1.2.3\n4\n5\n", "line 1: column 1: `1.2.3` is not a number"),
        ("about 1.5\n4\n5\n", "line 1: column 1 has `about`"),
        ("NA\n4\n5\n", "line 1: column 1: `NA` is not a number"),
        ("value\nabc\n4\n5\n", "line 2: `abc` may be the header or a damaged value"),
        ("1\n#N/A\n3\n", "line 2: column 1: `#N/A` is not a number"),
        ("1\t#DIV/0!\n2\t3\n", "line 1: column 2 has `#DIV/0!`"),
        ("v\n1\n\"\"\n3\n", "line 3: column 1 (`v`) is empty"),
        ("1\t100 200\n", "line 1: column 2: `100 200` may be one number or several"),
        ("1,2\n3,4\nTotal,6\n", "line 3: column 1: `Total` is not a number"),
        ("value\n1,5\n2,5\n", "line 2: `1,5` may be one number or two"),
        ("x,y\n1,5,2,5\n", "line 1: the header has 2 names, but line 2 has 4 fields"),
        ("1,234;5\n2,345;6\n", "line 1: column 1: the `,` in `1,234` may mark thousands or decimals"),
        ("1.5;2\n3,5;4\n", "line 2: column 1: `3,5` does not have the table's decimal mark"),
        ("d,v\n2020-01,2\n", "line 2: column 1 (`d`): `2020-01` is not a number; choose the columns"),
        ("1\n1e999\n", "line 2: column 1: `1e999` does not fit f64"),
        ("1\n--2\n", "`--2` is not a number"),
        ("1\n\x1b[2J\n", "`\\u{1b}[2J` is not a number"),
    ] {
        assert_refused::<f64>(text, Options::default(), cause);
    }
}

#[test]
fn what_is_skipped_besides_a_header_gets_a_note() {
    assert!(notes("# comment\nx,y\n1,2\n").is_empty());
    assert_eq!(
        notes("Title\nx,y\n1,2\n"),
        ["file: the data starts on line 3, below 2 lines of title or header"]
    );
    assert_eq!(notes("x,y\nfoo,bar\n1,2\n").len(), 1);
}

#[test]
fn a_comment_that_looks_like_a_row_gets_a_note() {
    for (text, asked, lines) in [
        ("color,w\nred,1\n#ff0000,2\nblue,4\n", "w", "line 3"),
        ("id,w\n#1,1\nb,2\n#3,4", "w", "lines 2, 4"),
        ("#1,1\nb,2\n", "2", "line 1"),
        ("k;w\na;1,5\n% change;2,5\n", "w", "line 3"),
        ("k w\na 1\n# 2\n//host 3\n", "w", "lines 3, 4"),
        ("1 2\n# 3 4\n5 6\n", "1,2", "line 2"),
        ("1\n#2\n#3\n#4\n#5\n#6\n#7\n#8\n", "1", "lines 2, 3, 4, 5, 6 and 2 others"),
    ] {
        let (notes, start) =
            (notes_with(text, columns(asked)), format!("file: {lines}: skipped as a comment"));
        assert!(notes.len() == 1 && notes[0].starts_with(&start), "{text:?}: {notes:?}");
    }
    assert!(notes("# x,y\n1,2\n# checked, twice\n# 1,2,3\n#\n# \"\n3,4\n").is_empty());
    assert_reads("color,w\nred,1\n\"#ff0000\",2\n", columns("w"), &[2], &[1.0, 2.0]);
}

#[test]
fn a_blank_row_that_may_be_empty_cells_gets_a_note() {
    for (text, line) in [("v\n10\n\n30\n", 3), ("v\n\n20\n30\n", 2), ("10\n \n30\n", 2), ("1,2\n,\n3,4\n", 2)]
    {
        let (notes, start) = (notes(text), format!("file: line {line}: skipped as blank"));
        assert!(notes.len() == 1 && notes[0].starts_with(&start), "{text:?}: {notes:?}");
    }
    assert_reads("v\n10\n\n30\n", Options::default(), &[2], &[10.0, 30.0]);
    for text in ["\n10\n30\n\n\n", "1,2\n\n3,4\n,\n", "1 2\n \n3 4\n"] {
        assert!(notes(text).is_empty(), "{text:?}");
    }
}

#[test]
fn spaces_between_thousands_are_not_taken_for_columns() {
    let text = "1 234,5\n2 345,5\n";
    for text in
        [text, "-1 000 234,5\n", "1 234,5 7,5\n8,5 2 345,5\n", "sum\n1 234\n2 345\n", "1 000\n2 500\n"]
    {
        assert_refused::<f64>(text, Options::default(), "may separate columns or thousands");
    }
    assert_refused::<f64>("12,5\n1\u{a0}234,5\n", Options::default(), "may be one number or two");
    let stated = |separator, decimal| Options { separator: Some(separator), decimal, ..Options::default() };
    assert_reads(text, stated(Separator::Space, None), &[2, 2], &[1.0, 234.5, 2.0, 345.5]);
    assert_reads(text, stated(Separator::Semicolon, Some(Mark::Comma)), &[2], &[1234.5, 2345.5]);
    for text in ["1 234\n2 345\n", "1 234.5\n2 345.5\n", "net amount\n1 234,5\n"] {
        assert!(notes(text).concat().contains("were taken to separate columns"), "{text:?}");
    }
    for text in
        ["1 234,5\n2 45,5\n", "1  234,5\n", "0 234,5\n1 345,5\n", "x y\n1 234\n", "1 234 5\n", "1,5 234,5\n"]
    {
        assert!(notes(text).is_empty(), "{text:?}");
    }
}

#[test]
fn special_values_and_types() {
    let values = read::<f64>("nan\nInf\n-infinity\n-0\nNaN\n", Options::default()).unwrap().values;
    assert_eq!(format!("{values:?}"), "[NaN, inf, -inf, -0.0, NaN]");
    assert_eq!(read::<i32>("12.0 -1e3\n", Options::default()).unwrap().values, [12, -1000]);
    // Rounding this to f64 first would give the next f32.
    assert_eq!(read::<f32>("7.038531e-26\n", Options::default()).unwrap().values, [7.038531e-26]);
    assert_refused::<u32>("1\n-1\n", Options::default(), "line 2: column 1: `-1` does not fit u32");
    assert_refused::<i32>("2.5\n", Options::default(), "`2.5` does not fit i32");
    assert_refused::<i32>("nan\n", Options::default(), "`nan` does not fit i32");
    assert_refused::<f32>("1e60\n", Options::default(), "`1e60` does not fit f32");
}

#[test]
fn rows_remember_their_lines() {
    let array = read::<f64>("x\n1\n2\n\n# gap\n3\n4\n", Options::default()).unwrap();
    assert_eq!([0, 1, 2, 3].map(|row| array.locate(row)), ["line 2", "line 3", "line 6", "line 7"]);
}

/// Any table, in any of the common layouts, reads back; and with one cell damaged it is refused.
#[test]
fn generated_tables() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let (rows, width) = (rng.usize(2..7), rng.usize(2..5));
        let values: Vec<_> =
            (0..rows * width).map(|_| f64::from(rng.i32(-9999..9999)) / [1.0, 4.0][rng.usize(..2)]).collect();
        let separator = [",", ", ", ";", "\t", " ", "   "][rng.usize(..6)];
        let mark = if separator.starts_with(',') || rng.bool() { "." } else { "," };
        let mut cells: Vec<_> = values.iter().map(|value| value.to_string().replace('.', mark)).collect();
        let header = ["a", "b", "c", "d"][..width].join(separator) + "\n";
        let heading =
            ["".into(), header.clone(), format!("Results of run 7\n\n{header}")][rng.usize(..3)].clone();
        let end = ["\n", "\r\n", "\n\n"][rng.usize(..3)];
        let text = |cells: &[String]| {
            cells.chunks(width).fold(heading.clone(), |text, row| text + &row.join(separator) + end)
        };
        assert_reads(&text(&cells), Options::default(), &[rows, width], &values);

        cells[rng.usize(..rows * width)] = ["oops", "n/a", "1x", "?"][rng.usize(..4)].into();
        assert_refused::<f64>(text(&cells), Options::default(), "line ");
    }
}
