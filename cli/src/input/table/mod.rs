//! Text tables as people save them.
//!
//! The separator, the header and the decimal mark are settled first. From then on every row must agree
//! with them, or the file is refused.

mod columns;
mod heading;
mod records;
mod separator;
mod skipped;
mod thousands;

use heading::Heading;
use records::{Record, Records, comment};
pub use separator::Separator;
use skipped::Skipped;

use super::number::{self, Mark, Notation, is_number};
use super::{Options, table_shape};
use crate::array::{Array, Element, reserve};
use crate::error::{Error, Result, count, fail, quote};

/// The rows that the separator and the header are judged by.
const SAMPLE_ROWS: usize = 400;

pub fn read<T: Element>(text: &str, options: &Options, note: &mut dyn FnMut(String)) -> Result<Array<T>> {
    let declared = text.lines().next().and_then(Separator::declared);
    let first_line = options.header.unwrap_or(0).max(1 + usize::from(declared.is_some()));
    let mut text = text.splitn(first_line, '\n').nth(first_line - 1).unwrap_or_default();
    if options.header == Some(first_line) {
        text = comment(text).unwrap_or(text);
    }
    let separator = match (options.separator.or(declared), options.decimal) {
        (Some(separator), _) => separator,
        (None, decimal) => match Separator::detect(text, first_line)? {
            Separator::Comma if decimal == Some(Mark::Comma) && !text.contains('"') => Separator::Space,
            detected => detected,
        },
    };
    let records = Records::new(text, first_line, separator);
    let mut heading = match options.header {
        Some(line) => Heading::stated(records, line)?,
        None => Heading::detect(records, note)?,
    };
    let detected = options.separator.or(declared).is_none();
    if detected && separator == Separator::Comma && options.decimal.is_none() {
        refuse_split_decimals(&heading)?;
        thousands::check_commas(&heading, text)?;
    }
    heading.name_from_comment(text, first_line, separator);
    if detected && separator == Separator::Space {
        thousands::check_spaces(&heading, note)?;
    }
    let columns = heading.choose(&options.columns, separator, note)?;

    let commas_in_cells = text.contains(if separator == Separator::Comma { '"' } else { ',' });
    let mark = match options.decimal {
        Some(mark) => mark,
        None if commas_in_cells => find_mark(heading.data.clone())?,
        None => Mark::Point,
    };
    read_rows(
        &heading,
        &columns,
        options.columns.is_empty(),
        Notation::of_table(mark, options.decimal.is_some()),
        note,
    )
}

/// One name over rows such as `1,5` is more likely one column with decimal commas than a title over two.
fn refuse_split_decimals(heading: &Heading<'_>) -> Result<()> {
    let [header] = &heading.headers[..] else { return Ok(()) };
    let cell = heading.first.fields.join(",");
    if header.fields.len() == 1 && heading.first.fields.len() == 2 && is_number(&cell) {
        fail!(
            at heading.first.line,
            "{} may be one number or two, under the one name {}; give `--decimal comma` or `--separator comma`",
            quote(&cell),
            quote(header.fields[0]),
        );
    }
    Ok(())
}

/// The decimal mark of the first cell that shows one.
fn find_mark(mut records: Records<'_>) -> Result<Mark> {
    let mut record = Record::default();
    while records.read(&mut record)? {
        if let Some(mark) = record.fields.iter().find_map(|cell| Mark::shown_by(cell)) {
            return Ok(mark);
        }
    }
    Ok(Mark::Point)
}

fn is_total(label: &str) -> bool {
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|word| label.trim_end_matches(':').eq_ignore_ascii_case(word))
}

/// `all` says that the user chose no columns, so that no other column may have a value.
fn read_rows<T: Element>(
    heading: &Heading<'_>,
    columns: &[usize],
    all: bool,
    notation: Notation,
    note: &mut dyn FnMut(String),
) -> Result<Array<T>> {
    let (mut records, mut record) = (heading.data.clone(), Record::default());
    let (first, width) = (&heading.first, heading.width());
    let (mut values, mut line_runs, mut rows, mut next_line) = (Vec::new(), Vec::new(), 0, 0);
    let (commas, mut total) = (records.separator == Separator::Comma, None);
    let mut skipped = Skipped::new(heading, columns);
    while records.read(&mut record)? {
        skipped.inspect(&records, false);
        let Record { line, ref fields } = record;
        let filled = record.width();
        if filled != width && (fields.len() != first.fields.len() || all && filled > width) {
            let halves = [first, &record].into_iter().find(|row| row.fields.len() == 2);
            let is_decimal =
                filled + width == 3 && halves.is_some_and(|row| is_number(&row.fields.join(",")));
            let hint =
                if is_decimal && commas { "; if commas mark decimals, give `--decimal comma`" } else { "" };
            let (found, shown) = (count(filled, "field"), quote(&fields[..filled.min(20)].join(" ")));
            fail!(at line, "the row {shown} has {found}, but line {} has {width}{hint}", first.line);
        }
        if let Some(column) = (0..columns[0]).take_while(|_| all).find(|&column| !fields[column].is_empty()) {
            fail!(at line, "{} has a value, but is empty on line {}", heading.describe(column), first.line);
        }
        total = fields.iter().take(2).find(|label| rows > 1 && is_total(label)).map(|label| (line, *label));
        reserve(&mut values, columns.len())?;
        for &column in columns {
            let cell = fields[column];
            values.push(number::parse(cell, notation).map_err(|error| {
                let is_text = all && width > 1 && rows == 0 && !is_number(cell);
                let hint = if is_text { "; choose the columns to read with `--columns`" } else { "" };
                let name = heading.describe(column);
                match cell {
                    "" => Error::at(line, format_args!("{name} is empty; write `nan` for a missing value")),
                    _ => Error::at(line, format_args!("{name}: {error}{hint}")),
                }
            })?);
        }
        if line != next_line {
            reserve(&mut line_runs, 1)?;
            line_runs.push((rows, line));
        }
        (rows, next_line) = (rows + 1, line + 1);
    }
    if let Some((line, label)) = total {
        fail!(at line, "the last row, {}, may be a total and not data; start it with `#`, or rename it", quote(label));
    }
    skipped.inspect(&records, true);
    skipped.report(note);
    Ok(Array { line_runs, ..Array::new(table_shape(rows, columns.len()), values) })
}
