//! Findings, as users see them.

use std::cmp::Reverse;
use std::fmt;

use codespan_reporting::diagnostic::{self, Diagnostic, Label, LabelStyle};
use naga::Span;
use onchip_core::wgsl::SourceFile;

/// What a [`Finding`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Two threads use one element, at least one writes it, and no barrier of the right kind lies
    /// between. It is an error, or a warning if both write the same value.
    Race,
    /// Only some threads of a group reach a barrier. It is an error.
    DivergentBarrier,
    /// An index is out of range. A write is an error, and a read is a warning.
    OutOfBounds,
    /// Scratch that is not atomic is read before any write. It is a warning.
    UnwrittenRead,
    /// No barrier parts an atomic load, store or exchange of scratch from another thread's update. It is
    /// a warning.
    OrderDependent,
    /// The threads of a warp want different words from one bank of on-chip memory. It is a note.
    BankConflict,
    /// A warp uses only a part of the storage that it fetches. It is a note.
    Uncoalesced,
    /// A loop or a call ran past the step limit. It is an error.
    StepLimit,
}

impl Kind {
    /// The name in messages, such as `race` or `divergent-barrier`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Race => "race",
            Self::DivergentBarrier => "divergent-barrier",
            Self::OutOfBounds => "out-of-bounds",
            Self::UnwrittenRead => "unwritten-read",
            Self::OrderDependent => "order-dependent",
            Self::BankConflict => "bank-conflict",
            Self::Uncoalesced => "uncoalesced",
            Self::StepLimit => "step-limit",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How much a [`Finding`] matters. An error is the greatest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The kernel could be faster.
    Note,
    /// The kernel may not do what was meant.
    Warning,
    /// The kernel can give wrong results, or hang.
    Error,
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The parts of a finding's text.
pub(super) struct Description {
    kind: Kind,
    severity: Severity,
    variable: Option<String>,
    headline: String,
    labels: Vec<(Span, String)>,
    note: Option<&'static str>,
    help: &'static str,
    weight: u64,
}

impl Description {
    pub fn new(kind: Kind, severity: Severity, variable: Option<String>, headline: String) -> Self {
        Self { kind, severity, variable, headline, labels: Vec::new(), note: None, help: "", weight: 0 }
    }

    /// Points at a place. The last is the main one.
    pub fn label(mut self, span: Span, text: String) -> Self {
        self.labels.push((span, text));
        self
    }

    pub fn note(self, note: &'static str) -> Self {
        Self { note: Some(note), ..self }
    }

    /// Says what to change.
    pub fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// Of the cases that fold into one finding, the gravest is shown, and of those the heaviest.
    pub fn weight(self, weight: u64) -> Self {
        Self { weight, ..self }
    }

    fn message(&self) -> String {
        let labels: Vec<_> = self.labels.iter().map(|(_, text)| text.as_str()).collect();
        let note = self.note.map(|note| format!(" Note: {note}.")).unwrap_or_default();
        format!("{}: {}.{note} Help: {}.", self.headline, labels.join(", and "), self.help)
    }

    fn draw(&self, file: &SourceFile) -> String {
        let labels = self.labels.iter().enumerate().filter_map(|(i, (span, text))| {
            let start = span.to_range()?.start;
            let first_line = file.text().get(span.to_range()?)?.lines().next()?;
            let style = if i + 1 == self.labels.len() { LabelStyle::Primary } else { LabelStyle::Secondary };
            Some(Label::new(style, (), start..start + first_line.len()).with_message(text))
        });
        let severity = match self.severity {
            Severity::Note => diagnostic::Severity::Note,
            Severity::Warning => diagnostic::Severity::Warning,
            Severity::Error => diagnostic::Severity::Error,
        };
        let notes =
            self.note.map(|note| format!("note: {note}")).into_iter().chain([format!("help: {}", self.help)]);
        let diagnostic = Diagnostic::new(severity).with_code(self.kind).with_message(&self.headline);
        file.render(&diagnostic.with_labels_iter(labels).with_notes_iter(notes))
    }
}

/// One fault at one place in a kernel, however often it happened. It prints as rustc's messages do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    identity: Identity,
    severity: Severity,
    count: u64,
    weight: u64,
    message: String,
    drawing: String,
}

/// Cases that agree in all of this are one finding.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Identity {
    kind: Kind,
    lines: Vec<u32>,
    variable: Option<String>,
    file: String,
    help: &'static str,
}

impl Finding {
    /// What it is about.
    pub fn kind(&self) -> Kind {
        self.identity.kind
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The variable that was accessed. A barrier or a loop has none.
    pub fn variable(&self) -> Option<&str> {
        self.identity.variable.as_deref()
    }

    /// The name that the kernel's source was given.
    pub fn file(&self) -> &str {
        &self.identity.file
    }

    /// The one or two source lines, counted from 1, in ascending order.
    pub fn lines(&self) -> &[u32] {
        &self.identity.lines
    }

    /// What happened, to which threads, and what to change, on one line. The wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How many times it happened.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.drawing)?;
        if self.count > 1 && self.severity() > Severity::Note {
            let indent = self.drawing.lines().last().and_then(|help| help.find('=')).unwrap_or(0);
            write!(f, "\n{:indent$}= seen {} times", "", self.count)?;
        }
        Ok(())
    }
}

/// What a checker has found. It prints as its findings and a line of totals.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    findings: Vec<Finding>,
}

impl Report {
    /// The errors, then the warnings, then the notes, each in the order in which they were found.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    /// Whether there is neither an error nor a warning. There may be notes.
    pub fn is_clean(&self) -> bool {
        self.count(Severity::Note) == self.findings.len()
    }

    /// For tests.
    ///
    /// # Panics
    /// With the whole report, unless it [is clean](Report::is_clean).
    #[track_caller]
    pub fn assert_clean(&self) {
        assert!(self.is_clean(), "the checker found faults:\n\n{self}");
    }

    fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity() == severity).count()
    }

    pub(super) fn add(&mut self, file: &SourceFile, description: Description, count: u64) {
        let Description { kind, severity, help, weight, .. } = description;
        let mut lines: Vec<_> = description.labels.iter().filter_map(|(span, _)| file.line(*span)).collect();
        lines.sort_unstable();
        lines.dedup();
        let identity =
            Identity { kind, lines, variable: description.variable.clone(), file: file.name().into(), help };
        let finding = |identity, count| Finding {
            identity,
            severity,
            count,
            weight,
            message: description.message(),
            drawing: description.draw(file),
        };
        match self.findings.iter_mut().find(|known| known.identity == identity) {
            Some(known) if (known.severity, known.weight) >= (severity, weight) => known.count += count,
            Some(known) => *known = finding(identity, known.count + count),
            None => self.findings.push(finding(identity, count)),
        }
        self.findings.sort_by_key(|finding| Reverse(finding.severity));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| write!(f, "{finding}\n\n"))?;
        let [errors, warnings, notes] =
            [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
                let count = self.count(severity);
                format!("{count} {severity}{}", if count == 1 { "" } else { "s" })
            });
        write!(f, "{errors}, {warnings}, {notes}")
    }
}
