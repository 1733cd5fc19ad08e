//! Writing results: text on standard output, or a file whose name gives its format.

mod cell;
mod picture;
mod replace;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub use cell::{Cell, Scalar};
use npyz::WriterBuilder;
pub use picture::Picture;

use crate::array::Array;
use crate::error::{Error, Result, fail};

const BUFFER_BYTES: usize = 1 << 16;

/// Standard output, or a file that is replaced once its new contents are complete.
#[derive(Debug, Clone)]
pub struct Destination(Option<PathBuf>);

impl Destination {
    /// Refuses, before any work is done, a path that cannot be a file.
    pub fn new(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != "-") else { return Ok(Self(None)) };
        if path.is_dir() {
            fail!("{}: it is a directory", path.display());
        }
        if !replace::directory_of(path).is_dir() {
            fail!("{}: its directory does not exist", path.display());
        }
        Ok(Self(Some(path.into())))
    }

    pub fn is_file(&self) -> bool {
        self.0.is_some()
    }

    /// A reader that has gone away has all that it wanted, so a closed pipe is not an error.
    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
            contents(&mut out).and_then(|()| out.flush())
        };
        let (written, name) = match &self.0 {
            Some(path) => (replace::file(path, buffered), path.display().to_string()),
            None => (buffered(&mut io::stdout().lock()), "standard output".into()),
        };
        match written {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::new(error).within(name)),
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone, Copy)]
enum Format {
    /// Rows of numbers with this between them.
    Text(u8),
    Npy,
    Raw,
    Png(Picture),
}

/// Where an array goes, and in which format.
#[derive(Debug, Clone)]
pub struct Output {
    pub destination: Destination,
    format: Format,
}

impl Output {
    /// `picture` says how the result is drawn, if it can be.
    pub fn new(path: Option<&Path>, picture: Option<Picture>) -> Result<Self> {
        let destination = Destination::new(path)?;
        let path = path.unwrap_or(Path::new("-"));
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match (extension.as_str(), picture) {
            ("" | "txt", _) => Format::Text(b' '),
            ("csv", _) => Format::Text(b','),
            ("tsv", _) => Format::Text(b'\t'),
            ("npy", _) => Format::Npy,
            ("bin", _) => Format::Raw,
            ("png", Some(picture)) => Format::Png(picture),
            ("png", None) => fail!("{}: only `radial` and `histogram` write .png", path.display()),
            _ => fail!("{}: unknown format; use .npy, .csv, .tsv, .txt, .bin or .png", path.display()),
        };
        Ok(Self { destination, format })
    }

    pub fn is_raw(&self) -> bool {
        matches!(self.format, Format::Raw)
    }

    pub fn write<T: Cell>(&self, array: &Array<T>) -> Result<()> {
        self.destination.write(|out| match self.format {
            Format::Text(separator) => write_text(array, separator, out),
            Format::Npy => {
                let shape: Vec<_> = array.shape.iter().map(|&side| side as u64).collect();
                let mut npy =
                    npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
                npy.extend(array.values.iter().map(|value| value.stored()))?;
                npy.finish()
            }
            Format::Raw => {
                array.values.iter().try_for_each(|value| out.write_all(bytemuck::bytes_of(&value.stored())))
            }
            Format::Png(picture) => picture.write(array, out),
        })
    }
}

fn write_text<T: Cell>(array: &Array<T>, separator: u8, out: &mut dyn Write) -> io::Result<()> {
    let (rows, columns) = array.table();
    for row in 0..rows {
        for (column, value) in array.values[row * columns..][..columns].iter().enumerate() {
            if column > 0 {
                out.write_all(&[separator])?;
            }
            value.print(out)?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
