//! Finds what separates a table's columns.

use super::SAMPLE_ROWS;
use super::records::{Record, Records, comment};
use crate::error::{Result, fail};
use crate::input::number::is_number;

/// What stands between two columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Separator {
    Tab,
    Semicolon,
    Bar,
    Comma,
    /// Any run of spaces and tabs
    Space,
}

/// What one line looks like when split at a separator.
#[derive(Default)]
struct Split {
    /// The digits that end up in numbers, if the line has the separator at all.
    digits: usize,
    all_numbers: bool,
}

impl Separator {
    /// In order of preference: `1,5;2` has a decimal comma.
    const MARKS: [Self; 4] = [Self::Tab, Self::Semicolon, Self::Bar, Self::Comma];

    pub fn char(self) -> char {
        match self {
            Self::Tab => '\t',
            Self::Semicolon => ';',
            Self::Bar => '|',
            Self::Comma => ',',
            Self::Space => ' ',
        }
    }

    /// The separator that a first line such as `sep=;` gives to spreadsheets.
    pub fn declared(line: &str) -> Option<Self> {
        let declared = line.trim_matches('"').strip_prefix("sep=")?;
        Self::MARKS.into_iter().find(|separator| declared.starts_with(separator.char()))
    }

    fn split(self, line: &str) -> Split {
        let mut record = Record::default();
        // A quoted field may go on past this line; the fields before it still count.
        let unfinished = Records::new(line, 1, self).read(&mut record).is_err();
        if record.fields.len() + usize::from(unfinished) < 2 {
            return Split::default();
        }
        let mut split = Split { digits: 0, all_numbers: !unfinished };
        for field in record.fields.iter().filter(|field| !field.is_empty()) {
            // `1,5 250` is not 1 and 5250.
            if is_number(field) && !(self == Self::Comma && field.contains(' ')) {
                split.digits += field.bytes().filter(u8::is_ascii_digit).count().max(1);
            } else {
                split.all_numbers = false;
            }
        }
        split
    }

    /// The separator that makes the most of the numbers in the lower half of the first lines. The upper
    /// half may be a title.
    pub fn detect(text: &str, first_line: usize) -> Result<Self> {
        let lines = text.lines().zip(first_line..);
        let lines = lines.filter(|(line, _)| line.contains(char::is_alphanumeric) && comment(line).is_none());
        let sample: Vec<_> = lines.take(SAMPLE_ROWS).map(|(line, number)| (start_of(line), number)).collect();
        let votes: Vec<_> = sample.iter().filter_map(|&(line, number)| Some((vote(line)?, number))).collect();
        let votes = &votes[votes.len() / 2..];
        let backers = |choice: Vote| votes.iter().filter(|(vote, _)| *vote == choice).count();
        match votes.iter().max_by_key(|(vote, _)| backers(*vote)) {
            None => Ok(Self::Space),
            Some(&(Vote::For(separator), _)) => Ok(separator),
            Some(&(Vote::CommaOrSpace, line)) => {
                match sample.iter().rfind(|(line, _)| vote(line).is_none()) {
                    Some((header, _)) => Ok(if header.contains(',') { Self::Comma } else { Self::Space }),
                    None => fail!(at line, "commas or spaces may separate the columns; give `--separator`"),
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Vote {
    For(Separator),
    /// As in `Site 1,5`.
    CommaOrSpace,
}

/// Enough of a long line to judge it by.
fn start_of(line: &str) -> &str {
    const BYTES: usize = 4096;
    if line.len() <= BYTES {
        return line;
    }
    let start = &line[..line.floor_char_boundary(BYTES)];
    start.rfind(|c: char| c.is_ascii_digit()).map_or(start, |last| &start[..=last])
}

/// A line without numbers, or of one column, has no vote.
fn vote(line: &str) -> Option<Vote> {
    let splits = Separator::MARKS.into_iter().rev().map(|separator| (separator, separator.split(line)));
    let (mark, marked) = splits.max_by_key(|(_, split)| split.digits)?;
    let spaced = Separator::Space.split(line);
    Some(match mark {
        _ if spaced.digits.max(marked.digits) == 0 => return None,
        _ if marked.digits >= spaced.digits => Vote::For(mark),
        _ if marked.digits == 0 || spaced.all_numbers => Vote::For(Separator::Space),
        Separator::Comma => Vote::CommaOrSpace,
        _ => Vote::For(mark),
    })
}
