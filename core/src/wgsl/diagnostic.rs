//! Errors that show the user's line.

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;
use naga::{Span, WithSpan};

use crate::Error;

/// WGSL source, under the name that messages give it.
#[derive(Debug)]
pub struct SourceFile(SimpleFile<String, String>);

impl SourceFile {
    pub(super) fn new(name: String, text: String) -> Self {
        Self(SimpleFile::new(name, text))
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// The source.
    pub fn text(&self) -> &str {
        self.0.source()
    }

    /// The line, from 1, on which a span starts.
    pub fn line(&self, span: Span) -> Option<u32> {
        let before = self.text().get(..span.to_range()?.start)?;
        Some(before.matches('\n').count() as u32 + 1)
    }

    /// Draws a diagnostic as rustc would.
    pub fn render(&self, diagnostic: &Diagnostic<()>) -> String {
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        let text = term::emit_into_string(&config, &self.0, diagnostic);
        text.map_or_else(|_| diagnostic.message.clone(), |text| text.trim_end().into())
    }

    /// An error that points at one place.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.report(message.into(), [(span, "")], Vec::new())
    }

    pub(super) fn report<'a>(
        &self,
        message: String,
        labels: impl IntoIterator<Item = (Span, &'a str)>,
        notes: Vec<String>,
    ) -> Error {
        let label =
            |(span, text): (Span, &str)| Some(Label::primary((), span.to_range()?).with_message(text));
        let labels: Vec<_> = labels.into_iter().filter_map(label).collect();
        let message = if labels.is_empty() { format!("{}: {message}", self.name()) } else { message };
        let text =
            self.render(&Diagnostic::error().with_message(message).with_labels(labels).with_notes(notes));
        // Whoever prints the error says "error" once.
        Error::Kernel { kernel: self.name().into(), message: text.trim_start_matches("error: ").into() }
    }

    pub(super) fn invalid<E: std::error::Error>(&self, error: &WithSpan<E>) -> Error {
        let causes = std::iter::successors(error.as_inner().source(), |cause| cause.source());
        let labels = error.spans().map(|(span, text)| (*span, text.as_str()));
        self.report(error.as_inner().to_string(), labels, causes.map(ToString::to_string).collect())
    }
}
