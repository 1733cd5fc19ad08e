//! Reading `.npy`, Matrix Market and text files. The contents decide the format, not the name.

mod market;
mod npy;
pub mod number;
mod table;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
pub use market::Sparse;
use npy::Npy;
use number::Mark;
use onchip::DType;
pub use table::Separator;

use crate::array::{Array, Element, reserve};
use crate::error::{Error, Result, count, fail, quote};

/// The largest text or Matrix Market file.
const MAX_TEXT_BYTES: u64 = 1 << 32;
/// How much of a file is looked at to tell its format.
const PROBE_BYTES: u64 = 1024;

/// What the user has said about a file's layout.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Header names, or numbers from 1. None means all.
    pub columns: Vec<String>,
    /// The line of the header, or 0 for none.
    pub header: Option<usize>,
    pub separator: Option<Separator>,
    pub decimal: Option<Mark>,
}

/// A matrix in the form that its file has.
pub enum Matrix<T> {
    Dense(Array<T>),
    Sparse(Sparse<T>),
}

enum Format {
    Npy(Npy),
    Market(String),
    Table(String),
}

/// An open file whose format is known.
pub struct Input {
    name: String,
    format: Format,
    options: Options,
}

/// The bytes of a file, or for `-` of standard input.
pub struct Stream {
    pub name: String,
    pub reader: Box<dyn Read>,
    /// The size, unless this is a pipe.
    pub bytes: Option<u64>,
}

impl Stream {
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self {
                name: "standard input".into(),
                reader: Box::new(std::io::stdin()),
                bytes: None,
            });
        }
        let name = path.display().to_string();
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
        let (metadata, file) = opened.map_err(|error| Error::new(error).within(&name))?;
        Ok(Self { name, reader: Box::new(file), bytes: metadata.is_file().then_some(metadata.len()) })
    }

    /// The first bytes, which stay in the stream.
    fn probe(&mut self) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.reader.by_ref().take(PROBE_BYTES).read_to_end(&mut start)?;
        let rest = std::mem::replace(&mut self.reader, Box::new(std::io::empty()));
        self.reader = Box::new(Cursor::new(start.clone()).chain(rest));
        Ok(start)
    }

    /// UTF-8, or UTF-16 with a byte-order mark, with each line ending in `\n`.
    pub fn into_text(self, limit: u64) -> Result<String> {
        let size = self.bytes.unwrap_or(0);
        if size > limit {
            fail!("{size} bytes of text is past the limit of {limit}");
        }
        let mut bytes = Vec::new();
        reserve(&mut bytes, size as usize)?;
        let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.reader);
        if decoder.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            fail!("the text is past the limit of {limit} bytes");
        }
        if bytes.contains(&b'\r') {
            let mut previous = 0;
            bytes.retain_mut(|byte| {
                let ends_pair = previous == b'\r' && *byte == b'\n';
                previous = std::mem::replace(byte, if *byte == b'\r' { b'\n' } else { *byte });
                !ends_pair
            });
        }
        // Bytes of other encodings can only be in names and comments: no number has any.
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
    }
}

impl Format {
    fn of(mut stream: Stream) -> Result<Self> {
        let start = stream.probe()?;
        if start.starts_with(npy::MAGIC) {
            return Npy::open(stream).map(Self::Npy);
        }
        let name = stream.name.to_lowercase();
        if name.ends_with(".npy") {
            fail!("not a .npy file: it does not start with `\\x93NUMPY`");
        }
        match start[..] {
            [b'P', b'K', 3, 4, ..] => fail!("a zip archive, such as .npz or .xlsx; save it as .npy or CSV"),
            [0x1f, 0x8b, ..] => fail!("compressed with gzip; unpack it, or pipe it in through `zcat`"),
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => fail!("UTF-32 text; save it as UTF-8"),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {}
            _ if start.contains(&0) => {
                fail!(
                    "binary data, or UTF-16 without a byte-order mark; expected .npy, Matrix Market or text"
                )
            }
            _ => {}
        }
        let text = stream.into_text(MAX_TEXT_BYTES)?;
        if market::has_banner(&text) {
            Ok(Self::Market(text))
        } else if name.ends_with(".mtx") {
            fail!(at 1, "a Matrix Market file starts with `%%MatrixMarket`")
        } else {
            Ok(Self::Table(text))
        }
    }
}

impl Input {
    pub fn new(stream: Stream, options: Options) -> Result<Self> {
        let name = stream.name.clone();
        let format = Format::of(stream).map_err(|error| error.within(&name))?;
        Ok(Self { name, format, options })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_npy(&self) -> bool {
        matches!(self.format, Format::Npy(_))
    }

    /// The type that the file is read as unless another is asked for.
    pub fn dtype(&self) -> DType {
        if let Format::Npy(npy) = &self.format { npy.dtype() } else { DType::F64 }
    }

    /// The type of a `.npy` file that has one of the device's types.
    pub fn stored_dtype(&self) -> Option<DType> {
        if let Format::Npy(npy) = &self.format { npy.stored_dtype() } else { None }
    }

    /// Reads the file, which stays sparse if it is. What was skipped or assumed is added to `notes`.
    pub fn read_matrix<T: Element>(self, notes: &mut Vec<String>) -> Result<Matrix<T>> {
        let Self { name, format, options } = self;
        let matrix = match format {
            Format::Table(text) => {
                let mut note = |note: String| notes.push(format!("{name}: {note}"));
                table::read(&text, &options, &mut note).map(Matrix::Dense)
            }
            Format::Npy(npy) => npy.read().and_then(|array| Matrix::Dense(array).select(&options.columns)),
            Format::Market(text) => market::read(&text).and_then(|matrix| matrix.select(&options.columns)),
        };
        matrix.map_err(|error| error.within(name))
    }

    /// As [`Input::read_matrix`], with the zeros of a sparse file filled in.
    pub fn read<T: Element>(self, notes: &mut Vec<String>) -> Result<Array<T>> {
        let name = self.name.clone();
        let array = self.read_matrix(notes)?.into_dense().map_err(|error| error.within(&name))?;
        Ok(Array { name, ..array })
    }
}

impl<T: Element> Matrix<T> {
    /// The rows and columns.
    pub fn table(&self) -> (usize, usize) {
        match self {
            Self::Dense(array) => array.table(),
            Self::Sparse(sparse) => (sparse.rows, sparse.columns),
        }
    }

    fn into_dense(self) -> Result<Array<T>> {
        match self {
            Self::Dense(array) => Ok(array),
            Self::Sparse(sparse) => sparse.to_dense(),
        }
    }

    /// Picks columns from a file that has no names for them.
    fn select(self, columns: &[String]) -> Result<Self> {
        if columns.is_empty() {
            return Ok(self);
        }
        let array = self.into_dense()?;
        let (rows, width) = array.table();
        let index = |column: &String| match column.trim().parse::<usize>() {
            Ok(number) if (1..=width).contains(&number) => Ok(number - 1),
            _ => fail!(
                "there is no column {}: it has {}, without names",
                quote(column),
                count(width, "column")
            ),
        };
        let picked = columns.iter().map(index).collect::<Result<Vec<_>>>()?;
        let mut values = Vec::new();
        reserve(&mut values, rows.saturating_mul(picked.len()))?;
        values.extend(array.values.chunks(width).flat_map(|row| picked.iter().map(|&column| row[column])));
        Ok(Self::Dense(Array::new(table_shape(rows, picked.len()), values)))
    }
}

/// A table of one column is a vector.
fn table_shape(rows: usize, columns: usize) -> Vec<usize> {
    if columns == 1 { vec![rows] } else { vec![rows, columns] }
}
