//! Tells a table's title and header from its first row.
//!
//! A damaged first row must not pass for a header, so a line that could be either is left to be read as
//! data, where it fails with its line number. Whatever is skipped besides a plain header gets a note.

use super::records::{CELL_ERRORS, Record, Records, comment};
use super::{SAMPLE_ROWS, Separator};
use crate::error::{Result, count, fail, quote};
use crate::input::number::is_number;

/// What people write for a missing value.
const MISSING: [&str; 8] = ["na", "n/a", "n.a.", "null", "none", "nil", "missing", "error"];
/// Wide rows end the sample early.
const SAMPLE_FIELDS: usize = 1 << 20;

const HINT: &str = "if it is not data, start it with `#` or give the header's line with `--header`";

/// What stands above the data.
pub struct Heading<'a> {
    /// The rows of names, the nearest to the data first.
    pub headers: Vec<Record<'a>>,
    /// The first row of data.
    pub first: Record<'a>,
    /// The records from that row on.
    pub data: Records<'a>,
}

/// Whether a cell is a number, a damaged one such as `12kg`, or stands for a missing one.
fn is_value(cell: &str) -> bool {
    is_number(cell)
        || cell.chars().find(|c| c.is_alphanumeric()).is_none_or(char::is_numeric)
        || MISSING.iter().chain(&CELL_ERRORS).any(|word| cell.eq_ignore_ascii_case(word))
}

fn has_number(record: &Record<'_>) -> bool {
    record.fields.iter().any(|field| is_number(field))
}

/// The first records, each with the place from which it is read.
fn sample(mut records: Records<'_>) -> Result<Vec<(Record<'_>, Records<'_>)>> {
    let (mut sample, mut fields) = (Vec::new(), 0);
    while sample.len() < SAMPLE_ROWS && (fields < SAMPLE_FIELDS || sample.len() < 3) {
        let (mut record, from) = (Record::default(), records.clone());
        if !records.read(&mut record)? {
            break;
        }
        fields += record.fields.len();
        sample.push((record, from));
    }
    Ok(sample)
}

/// The look of a row of data.
struct Body {
    width: usize,
    /// The columns that hold numbers.
    numeric: Vec<usize>,
}

impl Body {
    /// Going by the lower half of the sample: its commonest width, and the last such row with most numbers.
    fn of(rows: &[&Record<'_>]) -> Option<Self> {
        let rows: Vec<_> = rows.iter().filter(|row| has_number(row)).collect();
        let lower = &rows[rows.len() / 2..];
        let widths: Vec<_> = lower.iter().map(|row| row.width()).collect();
        let width =
            *widths.iter().max_by_key(|&width| widths.iter().filter(|&other| other == width).count())?;
        let numeric =
            |row: &&&Record<'_>| (0..width).filter(|&column| is_number(row.fields[column])).collect();
        let numeric = lower.iter().filter(|row| row.width() == width).map(numeric).max_by_key(Vec::len)?;
        Some(Self { width, numeric })
    }

    /// Whether a record is a row of data, sound or not.
    fn matches(&self, record: &Record<'_>) -> bool {
        let cell = |&column: &usize| record.fields.get(column).copied().unwrap_or_default();
        let filled = || record.fields.iter().filter(|field| !field.is_empty());
        record.width() > 0 && filled().all(|field| is_value(field))
            || record.width() >= self.width && self.numeric.iter().map(cell).all(is_value)
    }
}

impl<'a> Heading<'a> {
    /// The heading of a table whose header is on a given line, or for 0 has none.
    pub fn stated(mut data: Records<'a>, line: usize) -> Result<Self> {
        let (mut header, mut first) = (Record::default(), Record::default());
        if line > 0 && !(data.read(&mut header)? && header.line == line) {
            fail!(at line, "`--header` names a line that is blank or past the end");
        }
        if !data.clone().read(&mut first)? {
            fail!("there are no rows of numbers");
        }
        Ok(Self { headers: (line > 0).then_some(header).into_iter().collect(), first, data })
    }

    pub fn detect(records: Records<'a>, note: &mut dyn FnMut(String)) -> Result<Self> {
        let mut sample = sample(records)?;
        let rows: Vec<_> = sample.iter().map(|(record, _)| record).collect();
        let Some(body) = Body::of(&rows) else {
            let Some(last) = rows.last() else { fail!("there are no rows of numbers") };
            fail!(at last.line, "there are no rows of numbers; this one is {}", quote(&last.fields.join(" ")));
        };
        let matching = rows.iter().position(|row| body.matches(row)).unwrap_or(0);
        // Names are a line without numbers. A line with some may be a title above that, but not below.
        let is_names = |row: &Record<'_>| !has_number(row) && row.width() >= body.width.min(2);
        let names = rows[..matching].iter().rposition(|row| is_names(row));
        let is_title = |row: &Record<'_>| {
            let stands_apart = rows[matching].line - rows[matching - 1].line > 1;
            // As in `Sensor 1`, but not `about 1.5`.
            let names_the_column =
                body.width == 1 && !row.fields.iter().any(|field| field.contains(['.', ',']));
            let is_phrase = row.width() != body.width && row.fields[0].starts_with(char::is_alphabetic);
            if has_number(row) { is_phrase && (stands_apart || names_the_column) } else { row.width() > 0 }
        };
        let start = names
            .map_or_else(|| rows[..matching].iter().take_while(|row| is_title(row)).count(), |at| at + 1);
        let (above, first) = (&rows[..start], rows[start]);

        let lacks_number = |&&column: &&usize| !first.fields.get(column).is_some_and(|cell| is_number(cell));
        if let Some(&column) =
            body.numeric.iter().find(lacks_number).filter(|_| names.is_none() && has_number(first))
            && let Some(cell) = first.fields.get(column)
        {
            let cell = if cell.is_empty() { "nothing".into() } else { quote(cell) };
            fail!(at first.line, "column {} has {cell} where later rows have a number; {HINT}", column + 1);
        }
        if let [.., upper, lower] = above
            && body.width == 1
            && (upper.width(), lower.width(), upper.line + 1) == (1, 1, lower.line)
            && !upper.fields[0].contains(' ')
        {
            fail!(at lower.line, "{} may be the header or a damaged value; {HINT}", quote(lower.fields[0]));
        }

        // Rows of group names or units adjoin the header and have its width.
        let mut headers: Vec<Record<'a>> = Vec::new();
        for &row in above.iter().rev().filter(|_| names.is_some()) {
            if headers.last().is_some_and(|below| row.line + 1 != below.line || row.width() != body.width) {
                break;
            }
            headers.push(row.clone());
        }
        if above.len() > usize::from(names.is_some()) {
            let skipped = count(above.len(), "line");
            note(format!("the data starts on line {}, below {skipped} of title or header", first.line));
        }
        let title = above.last().filter(|row| row.width() == 1 && row.line + 1 == first.line);
        if let Some(&title) = title.filter(|_| names.is_none()) {
            headers.push(title.clone());
        }
        let (first, data) = sample.swap_remove(start);
        Ok(Self { headers, first, data })
    }

    /// Takes the names from a comment just above the data, as `numpy.savetxt` writes them.
    pub fn name_from_comment(&mut self, text: &'a str, first_line: usize, separator: Separator) {
        let line = self.first.line - 1;
        let above = line.checked_sub(first_line).and_then(|index| text.lines().nth(index));
        let mut header = Record::default();
        if let Some(names) = above.and_then(comment).filter(|_| self.headers.is_empty())
            && matches!(Records::new(names, line, separator).read(&mut header), Ok(true))
            && header.width() == self.first.width()
        {
            self.headers.push(header);
        }
    }
}
