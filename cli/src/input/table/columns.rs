//! Chooses a table's columns.

use super::Separator;
use super::heading::Heading;
use super::records::Record;
use crate::error::{Result, count, fail, quote};

/// The most names that a message lists.
const LISTED: usize = 12;

impl Heading<'_> {
    /// The number of columns: the first row may end in empty cells that the header has names for.
    pub fn width(&self) -> usize {
        let named = self.headers.first().map_or(0, Record::width);
        self.first.width().max(named.min(self.first.fields.len())).max(1)
    }

    /// Why names cannot be matched to columns, if they cannot.
    fn mismatch(&self) -> Option<String> {
        let header = self.headers.first().filter(|header| header.width() != self.width())?;
        let (names, fields) = (count(header.width(), "name"), count(self.width(), "field"));
        Some(format!(
            "line {}: the header has {names}, but line {} has {fields}",
            header.line, self.first.line
        ))
    }

    /// The indices of the columns that were asked for, or of all but unnamed, empty ones at the left.
    pub fn choose(
        &self,
        asked: &[String],
        separator: Separator,
        note: &mut dyn FnMut(String),
    ) -> Result<Vec<usize>> {
        let is_title = self.headers.first().is_some_and(|header| header.width() == 1);
        if let Some(mismatch) = self.mismatch().filter(|_| !is_title) {
            // With spaces for a separator a name may have several words.
            if asked.is_empty() && separator != Separator::Space {
                fail!("{mismatch}; if the rows are right, choose columns by number with `--columns`");
            }
            if self.width() > 1 {
                note(mismatch);
            }
        }
        if !asked.is_empty() {
            return asked.iter().map(|column| self.find(column.trim())).collect();
        }
        let rows = || self.headers.iter().filter(|_| !is_title).chain([&self.first]);
        let is_unused =
            |&column: &usize| rows().all(|row| row.fields.get(column).is_none_or(|cell| cell.is_empty()));
        Ok(((0..self.width() - 1).take_while(is_unused).count()..self.width()).collect())
    }

    fn find(&self, column: &str) -> Result<usize> {
        let (width, number) = (self.width(), column.parse::<usize>().ok());
        if let Some(number) = number.filter(|number| (1..=width).contains(number)) {
            return Ok(number - 1);
        }
        if width == 1 && self.headers.iter().any(|header| header.fields.join(" ").trim() == column) {
            return Ok(0);
        }
        if let Some(mismatch) = self.mismatch().filter(|_| number.is_none()) {
            fail!("{mismatch}, so {} may be any of them; choose columns by number", quote(column));
        }
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<_> {
            let is_named =
                |header: &Record<'_>, at: usize| header.fields.get(at).is_some_and(|name| same(name));
            (0..width).filter(|&at| self.headers.iter().any(|header| is_named(header, at))).collect()
        };
        let mut found = matching(&|name| name.replace("\"\"", "\"") == column);
        if found.is_empty() {
            found = matching(&|name| name.to_lowercase() == column.to_lowercase());
        }
        let column = quote(column);
        match (&found[..], self.headers.first()) {
            ([one], _) => Ok(*one),
            ([a, b, ..], _) => {
                fail!("columns {} and {} are both named {column}; choose by number", a + 1, b + 1)
            }
            (_, Some(header)) if number.is_none() => {
                let names: Vec<_> =
                    header.fields.iter().take(LISTED.min(width)).map(|name| quote(name)).collect();
                let more = if width > LISTED { ", ..." } else { "" };
                fail!(at header.line, "there is no column {column}; the header has {}{more}", names.join(", "))
            }
            _ if number.is_none() => fail!("there is no column {column}: the table has no header"),
            _ => fail!("there is no column {column}: the table has {}, from 1", count(width, "column")),
        }
    }

    /// A column's number, and its name if it has one, for a message.
    pub fn describe(&self, column: usize) -> String {
        let name = self.headers.first().and_then(|header| header.fields.get(column));
        match name.filter(|name| !name.is_empty() && self.mismatch().is_none()) {
            Some(name) => format!("column {} ({})", column + 1, quote(name)),
            None => format!("column {}", column + 1),
        }
    }
}
