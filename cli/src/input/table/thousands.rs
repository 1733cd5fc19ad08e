//! Catches a detected separator that may cut through numbers such as `1 234,5`.

use super::heading::Heading;
use super::records::Record;
use crate::error::{Result, fail, quote};
use crate::input::number::is_number;

/// Spaces that separate thousands, but never columns.
const FIXED_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2009}'];

const HINT: &str = "give `--separator space` for columns; for thousands, give `--decimal` and another separator, \
    such as `--separator semicolon`";

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether two neighbouring fields of a record may be groups of one number's digits.
fn joins(left: &str, right: &str) -> bool {
    let one_apart = left.as_ptr().addr() + left.len() + 1 == right.as_ptr().addr();
    let left = left.trim_start_matches(['+', '-', '\u{2212}']);
    let (group, decimals) = right.split_once([',', '.']).unwrap_or((right, ""));
    let leads = left.len() == 3 || (1..3).contains(&left.len()) && !left.starts_with('0');
    one_apart && leads && group.len() == 3 && [left, group, decimals].into_iter().all(is_digits)
}

/// For a table split at spaces. One row without such a pair of fields shows that they are columns: if it
/// had a number of fewer groups, it would be too short.
pub fn check_spaces(heading: &Heading<'_>, note: &mut dyn FnMut(String)) -> Result<()> {
    let (mut records, mut record) = (heading.data.clone(), Record::default());
    let (mut one_number, mut decimal_comma, mut leading_zero) = (true, false, false);
    while records.read(&mut record)? {
        let mut pairs = 0;
        for pair in record.fields.windows(2).filter(|pair| joins(pair[0], pair[1])) {
            pairs += 1;
            decimal_comma |= pair[1].contains(',');
            leading_zero |= pair[1].starts_with('0');
        }
        if pairs == 0 {
            return Ok(());
        }
        one_number &= pairs + 1 == record.fields.len();
    }
    let (first, names) = (&heading.first, heading.headers.first().map(Record::width));
    let all_named = names == Some(heading.width());
    let row = quote(&first.fields.join(" "));
    if !all_named && (decimal_comma || one_number && (leading_zero || names == Some(1))) {
        fail!(at first.line, "the spaces in {row} may separate columns or thousands; {HINT}");
    }
    if decimal_comma || one_number && !all_named {
        note(format!("line {}: the spaces in {row} were taken to separate columns; {HINT}", first.line));
    }
    Ok(())
}

/// For a table split at commas: whoever sets thousands apart with fixed spaces may write decimal commas.
pub fn check_commas(heading: &Heading<'_>, text: &str) -> Result<()> {
    let all_named = heading.headers.first().is_some_and(|header| header.width() == 2);
    if heading.width() != 2 || all_named || text.is_ascii() {
        return Ok(());
    }
    let (mut records, mut record) = (heading.data.clone(), Record::default());
    while records.read(&mut record)? {
        if record.fields[0].contains(FIXED_SPACES) && is_number(&record.fields.join(",")) {
            let row = quote(&record.fields.join(","));
            fail!(at record.line, "{row} may be one number or two; give `--decimal comma` or `--separator comma`");
        }
    }
    Ok(())
}
