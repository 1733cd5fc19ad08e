//! What every command does alike: open the device, read its files, time the work and write the result.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use onchip::{BackendKind, Buffer, DType, Device, Pod};

use crate::args::Common;
use crate::array::{Array, Element, zeros};
use crate::error::{Result, fail};
use crate::input::{Input, Matrix, Options, Stream};
use crate::output::{Cell, Destination, Output, Picture};
use crate::progress::Progress;

/// Prints a line on standard error. If that is closed, there is nobody left to tell.
pub fn report(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub struct Context {
    pub flags: Common,
    pub progress: Progress,
    /// What the readers assumed. It is printed last, so that a failure has only its one message.
    pub notes: Vec<String>,
    opened_a_file: bool,
    opened_standard_input: bool,
}

impl Context {
    pub fn new(flags: Common) -> Self {
        Self {
            flags,
            progress: Progress::new(),
            notes: Vec::new(),
            opened_a_file: false,
            opened_standard_input: false,
        }
    }

    pub fn device(&self) -> Result<Device> {
        self.progress.set("opening the device");
        let device = match (self.flags.backend.0, self.flags.device) {
            (Some(backend), index) => Device::open(backend, index.unwrap_or(0))?,
            (None, index) => {
                let best = Device::best()?;
                match index.filter(|&index| index != best.info().index) {
                    Some(index) => Device::open(best.info().backend, index)?,
                    None => best,
                }
            }
        };
        Ok(self.configure(&device))
    }

    /// A handle that plans as the flags say.
    pub fn configure(&self, device: &Device) -> Device {
        let device = device.with_policy(self.flags.scratch);
        self.flags.on_chip_limit.iter().fold(device, |device, &bytes| device.with_on_chip_limit(bytes))
    }

    /// The backends that `--backend` selects.
    pub fn backends(&self) -> impl Iterator<Item = BackendKind> {
        BackendKind::ALL
            .iter()
            .copied()
            .filter(|&kind| self.flags.backend.0.is_none_or(|asked| asked == kind))
    }

    pub fn stream(&mut self, path: &Path) -> Result<Stream> {
        if path == "-" && std::mem::replace(&mut self.opened_standard_input, true) {
            fail!("only one file can be `-`, standard input");
        }
        let stream = Stream::open(path)?;
        self.progress.set(format!("reading {}", stream.name));
        Ok(stream)
    }

    /// `--columns` and `--header` go to the first file that is opened.
    pub fn open(&mut self, path: &Path) -> Result<Input> {
        let Common { separator, decimal, header, ref columns, .. } = self.flags;
        let mut options = Options { separator, decimal, ..Options::default() };
        if !std::mem::replace(&mut self.opened_a_file, true) {
            (options.header, options.columns) = (header, columns.clone());
        }
        Input::new(self.stream(path)?, options)
    }

    pub fn read<T: Element>(&mut self, input: Input) -> Result<Array<T>> {
        self.progress.set(format!("reading {}", input.name()));
        input.read(&mut self.notes)
    }

    pub fn read_matrix<T: Element>(&mut self, input: Input) -> Result<Matrix<T>> {
        self.progress.set(format!("reading {}", input.name()));
        input.read_matrix(&mut self.notes)
    }

    /// The type to compute in.
    pub fn dtype(&self, input: &Input) -> DType {
        self.flags.dtype.unwrap_or(input.dtype())
    }

    /// The type to compute in, for a command that needs floats: `f32` if the first file is, unless another
    /// `.npy` file is `f64`.
    pub fn float_dtype(&self, first: &Input, others: &[&Input]) -> Result<DType> {
        let narrow = first.dtype() == DType::F32
            && others.iter().all(|other| other.stored_dtype() != Some(DType::F64));
        match self.flags.dtype {
            Some(dtype) if !dtype.is_float() => {
                fail!("this command computes in f32 or f64, not `--dtype {dtype}`")
            }
            Some(dtype) => Ok(dtype),
            None => Ok(if narrow { DType::F32 } else { DType::F64 }),
        }
    }

    /// Runs `work` and waits for it. With `--explain`, says where it runs, by what plan and for how long.
    pub fn compute<P: Display, R>(
        &self,
        device: &Device,
        plan: onchip::Result<P>,
        work: impl FnOnce() -> onchip::Result<R>,
    ) -> Result<R> {
        let plan = plan?;
        self.progress.set(format!("running on {}", device.info()));
        device.synchronize()?;
        let start = Instant::now();
        let result = work()?;
        device.synchronize()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.explain(format_args!(
            "device: {}\n{plan}\ntime: {milliseconds:.3} ms, with compilation and without transfers",
            device.info()
        ));
        Ok(result)
    }

    pub fn explain(&self, text: impl Display) {
        if self.flags.explain {
            self.progress.suspend(|| report(text));
        }
    }

    /// Where `-o` sends an array.
    pub fn output(&self, picture: Option<Picture>) -> Result<Output> {
        Output::new(self.flags.output.as_deref(), picture)
    }

    pub fn write<T: Cell>(&self, output: &Output, array: &Array<T>) -> Result<()> {
        self.before_writing(&output.destination);
        output.write(array)
    }

    /// Writes a result that is text, whatever the file is named.
    pub fn print(&self, text: impl Display) -> Result<()> {
        let destination = Destination::new(self.flags.output.as_deref())?;
        self.before_writing(&destination);
        destination.write(|out| writeln!(out, "{text}"))
    }

    pub fn before_writing(&self, destination: &Destination) {
        if destination.is_file() { self.progress.set("writing the result") } else { self.progress.finish() }
    }
}

/// Moves values to the device, freeing the host's copy.
pub fn upload<T: Pod>(device: &Device, values: Vec<T>) -> Result<Buffer<T>> {
    Ok(device.upload(&values)?)
}

/// Copies a result to the host.
pub fn download<T: Pod>(shape: impl Into<Vec<usize>>, buffer: &Buffer<T>) -> Result<Array<T>> {
    let mut values = zeros(buffer.len())?;
    buffer.read(&mut values)?;
    Ok(Array::new(shape, values))
}
