//! Notes the comments and blank rows that may be data.

use super::Separator;
use super::heading::Heading;
use super::records::{Record, Records, comment};
use crate::error::count;
use crate::input::number::is_number;

/// The most lines that a note lists.
const LISTED: usize = 5;

/// The first few of some lines, and how many others there are.
#[derive(Default)]
struct Lines {
    listed: Vec<String>,
    others: usize,
}

impl Lines {
    fn add(&mut self, line: usize) {
        if self.listed.len() < LISTED { self.listed.push(line.to_string()) } else { self.others += 1 }
    }

    fn describe(&self) -> Option<String> {
        let listed = self.listed.join(", ");
        match (self.listed.len(), self.others) {
            (0, _) => None,
            (1, _) => Some(format!("line {listed}")),
            (_, 0) => Some(format!("lines {listed}")),
            (_, others) => Some(format!("lines {listed} and {}", count(others, "other"))),
        }
    }
}

/// The doubtful lines among a table's rows.
pub struct Skipped<'a> {
    heading: &'a Heading<'a>,
    columns: &'a [usize],
    comments: Lines,
    blanks: Lines,
}

impl<'a> Skipped<'a> {
    pub fn new(heading: &'a Heading<'a>, columns: &'a [usize]) -> Self {
        Self { heading, columns, comments: Lines::default(), blanks: Lines::default() }
    }

    /// Looks at what `records` last passed over. Blank rows at the end shift no index.
    pub fn inspect(&mut self, records: &Records<'_>, at_end: bool) {
        let (heading, separator) = (self.heading, records.separator);
        let top = heading.headers.first().unwrap_or(&heading.first).line;
        for (text, line) in records.skipped() {
            if comment(text).is_some() {
                // The mark may belong to a label, as in `#ff0000`, or stand before the row.
                let unmarked = text.trim_start().trim_start_matches(['#', '%', '/']);
                if self.is_row(text, separator) || self.is_row(unmarked, separator) {
                    self.comments.add(line);
                }
            } else if !at_end && line > top {
                let has_cells = separator != Separator::Space && text.contains(separator.char());
                if has_cells || heading.width() == 1 {
                    self.blanks.add(line);
                }
            }
        }
    }

    fn is_row(&self, text: &str, separator: Separator) -> bool {
        Record::of_line(text, separator).is_some_and(|row| {
            let has_number = |&column: &usize| row.fields.get(column).is_some_and(|cell| is_number(cell));
            (row.width() == self.heading.width() || row.fields.len() == self.heading.first.fields.len())
                && self.columns.iter().all(has_number)
        })
    }

    pub fn report(&self, note: &mut dyn FnMut(String)) {
        if let Some(lines) = self.comments.describe() {
            note(format!(
                "{lines}: skipped as a comment, but it looks like a row; if the mark is part of a label, put the label in quotes"
            ));
        }
        if let Some(lines) = self.blanks.describe() {
            note(format!(
                "{lines}: skipped as blank, so later rows move up; write `nan` for a missing value"
            ));
        }
    }
}
