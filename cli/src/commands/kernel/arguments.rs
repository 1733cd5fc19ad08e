//! The arguments of a launch, as `run` and `check` take them.

use std::io::Read;
use std::path::{Path, PathBuf};

use onchip::{Access, Binding, Buffer, DType, Device, Kernel, Launch};

use super::layout::{Layout, WORD_BYTES, Word, read_scalar};
use super::{Choices, repeated};
use crate::args::parse::{self, Source};
use crate::array::{Array, Element, reserve, with_type};
use crate::context::{Context, download, upload};
use crate::error::{Error, Result, fail};
use crate::input::Stream;
use crate::input::number::{self, Notation};
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The WGSL file
    #[arg(value_name = "KERNEL.wgsl")]
    path: PathBuf,
    /// The size of the grid, in groups
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse::groups)]
    pub groups: [u32; 3],
    #[command(flatten)]
    choices: Choices,
    /// Bind a variable to a file (.bin is raw bytes), to zeros:N elements, or to values:1,2.5,3 in member order
    #[arg(long, value_name = "NAME=SOURCE", value_parser = parse::binding)]
    bind: Vec<(String, Source)>,
    /// Print a read_write variable afterwards, or write it to a file
    #[arg(long, value_name = "NAME[=FILE]", value_parser = parse::result)]
    pub out: Vec<(String, Option<PathBuf>)>,
}

/// A buffer for each `--bind`.
pub struct Buffers<'a>(Vec<(&'a str, Buffer<Word>)>);

fn is_writable(kernel: &Kernel, name: &str) -> bool {
    kernel.binding(name).is_some_and(|binding| binding.access() == Access::ReadWrite)
}

impl Arguments {
    pub fn kernel(&self, context: &mut Context) -> Result<Kernel> {
        self.choices.build(&self.path, context)
    }

    /// Where each `--out` goes. One without a file of its own goes to `default`.
    pub fn outputs<'a>(
        &self,
        kernel: &'a Kernel,
        default: Option<&Path>,
    ) -> Result<Vec<(&'a Binding, Output)>> {
        let writable = || kernel.bindings().iter().filter(|binding| binding.access() == Access::ReadWrite);
        if default.is_some() && self.out.iter().filter(|(_, file)| file.is_none()).count() != 1 {
            fail!("`-o` takes the result of one `--out NAME`; write several with `--out NAME=FILE`");
        }
        let files =
            self.out.iter().filter_map(|(_, file)| file.as_deref().or(default)).filter(|&file| file != "-");
        if let Some(file) = repeated(&files.map(|file| (file.display().to_string(), ())).collect::<Vec<_>>())
        {
            fail!("{file}: two results would be written to it");
        }
        let output = |(name, file): &(String, Option<PathBuf>)| {
            let Some(binding) = writable().find(|binding| binding.name() == name) else {
                let names: Vec<_> = writable().map(|binding| format!("`{}`", binding.name())).collect();
                let (path, names) =
                    (self.path.display(), if names.is_empty() { "none".into() } else { names.join(", ") });
                fail!(
                    "{path}: `--out {name}` is not a `read_write` variable that the kernel uses; it uses: {names}"
                );
            };
            Ok((binding, Output::new(file.as_deref().or(default), None)?))
        };
        self.out.iter().map(output).collect()
    }

    pub fn buffers(&self, kernel: &Kernel, device: &Device, context: &mut Context) -> Result<Buffers<'_>> {
        let mut buffers = Vec::new();
        for (name, source) in &self.bind {
            let buffer = match kernel.binding(name) {
                Some(binding) => fill(binding, source, device, context).map_err(|error| {
                    let error =
                        error.within(format_args!("binding `{name}`, of type {}", binding.type_name()));
                    error.within(format_args!("{}:{}", self.path.display(), binding.line()))
                })?,
                // The library knows whether this is a mistake or belongs to another entry point.
                None => device.zeros(1)?,
            };
            buffers.push((name.as_str(), buffer));
        }
        Ok(Buffers(buffers))
    }
}

impl Buffers<'_> {
    pub fn bind<'a>(&'a mut self, kernel: &Kernel, launch: Launch<'a>) -> Launch<'a> {
        self.0.iter_mut().fold(launch, |launch, (name, buffer)| {
            if is_writable(kernel, name) { launch.output(name, buffer) } else { launch.input(name, &*buffer) }
        })
    }

    pub fn write(&self, outputs: &[(&Binding, Output)], context: &Context) -> Result<()> {
        for (binding, output) in outputs {
            let Some((_, buffer)) = self.0.iter().find(|(name, _)| *name == binding.name()) else { continue };
            let (words, layout) = (download([buffer.len()], buffer)?.values, Layout::of(binding));
            match binding.dtype() {
                _ if output.is_raw() => {
                    context.before_writing(&output.destination);
                    output.destination.write(|out| out.write_all(bytemuck::cast_slice(&words)))
                }
                Some(dtype) => with_type!(dtype, T => {
                    context.write(output, &layout.unpack(&words, |_, bytes| bytemuck::pod_read_unaligned::<T>(bytes))?)
                }),
                None => context.write(output, &layout.unpack(&words, read_scalar)?),
            }?;
        }
        Ok(())
    }
}

fn fill(binding: &Binding, source: &Source, device: &Device, context: &mut Context) -> Result<Buffer<Word>> {
    let layout = Layout::of(binding);
    // f64 holds the members of a struct of several types exactly, until each is given its own.
    let dtype = binding.dtype().unwrap_or(DType::F64);
    let words = match source {
        Source::Zeros(len) => return Ok(device.zeros(layout.words(*len)?)?),
        Source::Values(text) => with_type!(dtype, T => layout.pack(&parse_values::<T>(text)?)?),
        Source::File(path) if path != "-" && matches!(path.try_exists(), Ok(false)) => fail!(
            "{}: there is no such file; to give the contents here, write `values:1,2.5,3` or `zeros:N`",
            path.display()
        ),
        Source::File(path)
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bin")) =>
        {
            let stream = context.stream(path)?;
            return upload_raw(stream, device).map_err(|error| error.within(path.display()));
        }
        Source::File(path) => {
            let input = context.open(path)?;
            if let (Some(stored), Some(declared)) = (input.stored_dtype(), binding.dtype())
                && stored != declared
                && context.flags.dtype != Some(declared)
            {
                fail!("{} holds {stored}; `--dtype {declared}` converts it", input.name());
            }
            with_type!(dtype, T => layout.pack(&context.read::<T>(input)?)?)
        }
    };
    upload(device, words)
}

fn parse_values<T: Element>(text: &str) -> Result<Array<T>> {
    let values = text.split(',').map(|value| number::parse(value.trim(), Notation::PLAIN));
    let values = values.collect::<Result<Vec<_>>>()?;
    Ok(Array::new([values.len()], values))
}

fn upload_raw(mut stream: Stream, device: &Device) -> Result<Buffer<Word>> {
    let mut bytes = Vec::new();
    reserve(&mut bytes, stream.bytes.unwrap_or(0) as usize)?;
    stream.reader.read_to_end(&mut bytes)?;
    match bytemuck::try_cast_slice(&bytes) {
        Ok(words) => Ok(device.upload(words)?),
        Err(_) => Err(Error::new(format_args!("{} bytes is not a multiple of {WORD_BYTES}", bytes.len()))),
    }
}
