//! Numbers as people and programs write them.

use crate::array::Element;
use crate::error::{Result, fail, quote};

/// What may stand between thousands, besides the mark that is not the decimal one.
const GROUP_SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// The decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Mark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Mark {
    /// The decimal mark, and the one that may stand between thousands.
    fn chars(self) -> (char, char) {
        if self == Self::Point { ('.', ',') } else { (',', '.') }
    }

    /// The mark that a cell proves its file to have. `1,234` and `1.234` prove nothing.
    pub fn shown_by(cell: &str) -> Option<Self> {
        let reads = |mark| respell(cell, mark).is_some_and(|plain| plain.parse::<f64>().is_ok());
        match cell.contains(['.', ',']).then(|| (reads(Self::Point), reads(Self::Comma)))? {
            (true, false) => Some(Self::Point),
            (false, true) => Some(Self::Comma),
            _ => None,
        }
    }
}

/// How a file writes numbers.
#[derive(Debug, Clone, Copy)]
pub struct Notation {
    mark: Mark,
    /// Whether the user gave the mark, so that the other one alone can mean thousands.
    stated: bool,
    /// Whether this is a table, where thousands may be set apart.
    table: bool,
}

impl Notation {
    /// A decimal point, and nothing between thousands.
    pub const PLAIN: Self = Self { mark: Mark::Point, stated: false, table: false };

    pub fn of_table(mark: Mark, stated: bool) -> Self {
        Self { mark, stated, table: true }
    }
}

/// The cell as Rust would write it, unless its marks are misplaced.
fn respell(cell: &str, mark: Mark) -> Option<String> {
    let (decimal, other) = mark.chars();
    let unsigned = cell.strip_prefix(['+', '-', '\u{2212}']).unwrap_or(cell);
    let mut plain = String::from(if cell.starts_with(['-', '\u{2212}']) { "-" } else { "+" });
    let (whole, rest) =
        unsigned.split_at(unsigned.find([decimal, 'e', 'E', 'd', 'D']).unwrap_or(unsigned.len()));
    let is_gap = |c| c == other || GROUP_SPACES.contains(&c);
    if let Some((first, groups)) = whole.split_once(is_gap) {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !leads || groups.split(is_gap).any(|group| group.len() != 3) || rest.contains(char::is_alphabetic)
        {
            return None;
        }
    }
    // A comma with no digit on one side is punctuation.
    if rest.contains(other) || rest.starts_with(',') && (whole.is_empty() || rest.len() == 1) {
        return None;
    }
    plain.extend(whole.chars().filter(|&c| !is_gap(c)));
    plain.extend(rest.chars().map(|c| match c {
        ',' => '.',
        'd' | 'D' => 'e',
        '\u{2212}' => '-',
        _ => c,
    }));
    Some(plain)
}

/// Whether the cell is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    let reads = |mark| respell(cell, mark).is_some_and(|plain| plain.parse::<f64>().is_ok());
    reads(Mark::Point) || reads(Mark::Comma)
}

/// Reads a cell. A value that `T` cannot hold is an error; floats round to the nearest.
pub fn parse<T: Element>(cell: &str, notation: Notation) -> Result<T> {
    if notation.mark == Mark::Point
        && let Ok(value) = cell.parse::<T>()
        && value.into().is_finite()
    {
        return Ok(value);
    }
    let (decimal, other) = notation.mark.chars();
    let plain = respell(cell, notation.mark)
        .filter(|_| notation.table || !cell.contains(|c| c == other || GROUP_SPACES.contains(&c)));
    let Some((wide, plain)) = plain.and_then(|plain| Some((plain.parse::<f64>().ok()?, plain))) else {
        if notation.table && cell.contains(other) && is_number(cell) {
            fail!("{} does not have the table's decimal mark, `{decimal}`; see `--decimal`", quote(cell));
        }
        fail!("{} is not a number", quote(cell));
    };
    if !notation.stated && cell.contains(other) && Mark::shown_by(cell).is_none() {
        let cell = quote(cell);
        fail!(
            "the `{other}` in {cell} may mark thousands or decimals; give `--decimal point` or `--decimal comma`"
        );
    }
    if !notation.stated && cell.contains(' ') {
        fail!(
            "{} may be one number or several; give `--decimal` for one, or `--separator space`",
            quote(cell)
        );
    }
    let overflows = |value: &T| (*value).into().is_infinite() && plain.contains(|c: char| c.is_ascii_digit());
    match plain.parse().ok().or_else(|| T::fit(wide)).filter(|value| !overflows(value)) {
        Some(value) => Ok(value),
        None => fail!("{} does not fit {}", quote(cell), T::DTYPE),
    }
}
