//! Splits text into records and fields.
//!
//! This is CSV's grammar, plus runs of spaces as a separator, comments, and spaces around quotes. Unlike a
//! forgiving CSV parser it refuses a stray quote, which would swallow the rows after it.

use super::Separator;
use crate::error::{Result, fail};

/// The most fields in a record.
const MAX_FIELDS: usize = 1 << 24;

/// What spreadsheets put in a cell whose formula failed. It is data, though it starts like a comment.
pub const CELL_ERRORS: [&str; 8] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!"];

/// What follows the mark, if `line` is a comment.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let text = ["#", "%", "//", "```"].iter().find_map(|mark| line.strip_prefix(mark))?;
    (!CELL_ERRORS.iter().any(|error| line.starts_with(error))).then_some(text)
}

/// One row, which has several lines only if a quoted field does.
#[derive(Debug, Clone, Default)]
pub struct Record<'a> {
    pub line: usize,
    /// Without their quotes and the spaces around them.
    pub fields: Vec<&'a str>,
}

impl<'a> Record<'a> {
    /// The fields of one line, even if it starts like a comment.
    pub fn of_line(text: &'a str, separator: Separator) -> Option<Self> {
        let (mut records, mut record) = (Records::new(text, 0, separator), Self::default());
        records.skip_spaces();
        records.read_fields(&mut record).ok().map(|()| record)
    }

    /// The number of fields up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }
}

/// The records of a text, without comments and blank rows.
#[derive(Debug, Clone)]
pub struct Records<'a> {
    rest: &'a str,
    line: usize,
    pub separator: Separator,
    /// The text that the last read passed over, and its first line.
    skipped: (&'a str, usize),
}

impl<'a> Records<'a> {
    /// `text` starts on `line`.
    pub fn new(text: &'a str, line: usize, separator: Separator) -> Self {
        Self { rest: text, line, separator, skipped: ("", line) }
    }

    /// The comments and blank rows that the last read passed over, with their lines.
    pub fn skipped(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.skipped.0.lines().zip(self.skipped.1..)
    }

    /// Overwrites `record` with the next one, if there is one.
    pub fn read(&mut self, record: &mut Record<'a>) -> Result<bool> {
        let start = self.rest;
        self.skipped = ("", self.line);
        while !self.rest.is_empty() {
            record.line = self.line;
            record.fields.clear();
            self.skip_spaces();
            // pandas writes a missing value that is alone in its row as `""`.
            let quoted = self.rest.starts_with('"');
            if !self.rest.starts_with('\n') && !self.at_comment() {
                self.read_fields(record)?;
            }
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            self.line += 1;
            if record.width() > 0 || quoted && record.fields.len() == 1 {
                return Ok(true);
            }
            self.skipped.0 = &start[..start.len() - self.rest.len()];
        }
        Ok(false)
    }

    fn at_comment(&self) -> bool {
        !self.rest.starts_with(char::is_whitespace) && comment(self.rest).is_some()
    }

    fn at_line_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with('\n')
    }

    fn skip_spaces(&mut self) {
        let tabs = self.separator != Separator::Tab;
        self.rest = self.rest.trim_start_matches(|c| c == ' ' || tabs && c == '\t');
    }

    /// Stops at the end of the line, or at a comment that follows a number.
    fn read_fields(&mut self, record: &mut Record<'a>) -> Result<()> {
        loop {
            if record.fields.len() == MAX_FIELDS {
                fail!(at record.line, "the row is past the limit of {MAX_FIELDS} columns");
            }
            let field = if self.rest.starts_with('"') { self.quoted()? } else { self.unquoted() };
            record.fields.push(field.trim());
            let before = self.rest.len();
            self.skip_spaces();
            if self.at_line_end() || self.rest.starts_with('#') && ends_in_digit(field) && self.at_comment() {
                return Ok(());
            }
            match self.rest.strip_prefix(self.separator.char()) {
                Some(rest) => self.rest = rest,
                None if self.separator == Separator::Space && self.rest.len() < before => {}
                None if record.line == self.line => fail!(at self.line, "text follows a closing quote"),
                None => fail!(at record.line, "a quote is not closed on this line"),
            }
            self.skip_spaces();
        }
    }

    fn unquoted(&mut self) -> &'a str {
        let (separator, bytes) = (self.separator.char() as u8, self.rest.as_bytes());
        let ends = |at: usize| match bytes[at] {
            b'\n' => true,
            b'\t' if separator == b' ' => true,
            b'#' if self.rest[..at].ends_with([' ', '\t']) => {
                ends_in_digit(&self.rest[..at]) && comment(&self.rest[at..]).is_some()
            }
            byte => byte == separator,
        };
        let (field, rest) = self.rest.split_at((0..bytes.len()).find(|&at| ends(at)).unwrap_or(bytes.len()));
        self.rest = rest;
        field
    }

    /// Doubled quotes stay doubled: no number has any.
    fn quoted(&mut self) -> Result<&'a str> {
        let inside = &self.rest[1..];
        let mut end = 0;
        loop {
            let Some(quote) = inside[end..].find('"') else { fail!(at self.line, "a quote is never closed") };
            end += quote;
            if !inside[end + 1..].starts_with('"') {
                break;
            }
            end += 2;
        }
        self.line += inside[..end].matches('\n').count();
        self.rest = &inside[end + 1..];
        Ok(&inside[..end])
    }
}

fn ends_in_digit(text: &str) -> bool {
    text.trim_end().ends_with(|c: char| c.is_ascii_digit())
}
