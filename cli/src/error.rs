//! The one message that a failed command prints.

use std::fmt::Display;

/// The result of anything that can end the program with status 2.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad usage, bad input or a device failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    /// A fault on one line of a file.
    pub fn at(line: usize, cause: impl Display) -> Self {
        Self(format!("line {line}: {cause}"))
    }

    /// Puts the name of the file or argument at fault in front.
    pub fn within(self, name: impl Display) -> Self {
        Self(format!("{name}: {}", self.0))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl From<onchip::Error> for Error {
    fn from(error: onchip::Error) -> Self {
        match &error {
            onchip::Error::Unsupported { feature, .. } if feature.contains("f64") => {
                Self(format!("{error}; `--dtype f32` reads files as f32"))
            }
            _ => Self::new(error),
        }
    }
}

/// Returns an [`Error`] with a formatted message, which may be about a line: `fail!(at line, "...")`.
macro_rules! fail {
    (at $line:expr, $($message:tt)*) => {
        return Err($crate::error::Error::at($line, format_args!($($message)*)))
    };
    ($($message:tt)*) => {
        return Err($crate::error::Error::new(format_args!($($message)*)))
    };
}
pub(crate) use fail;

/// Text from a file, in backquotes, short, and without anything that a terminal would act on.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 40;
    let mut quoted = String::from("`");
    for (index, c) in text.chars().take(SHOWN + 1).enumerate() {
        match c {
            _ if index == SHOWN => quoted.push_str("..."),
            '"' | '\'' | '\\' => quoted.push(c),
            _ => quoted.extend(c.escape_debug()),
        }
    }
    quoted + "`"
}

/// A count with its noun: "1 row", "2 rows".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}
