//! NumPy's `.npy` format.

use std::io::{Cursor, ErrorKind, Read};

use npyz::{Endianness, NpyHeader, Order, TypeChar};
use onchip::DType;

use super::Stream;
use crate::array::{Array, Element, MAX_ELEMENTS, reserve, zeros};
use crate::error::{Error, Result, fail};

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
/// The elements that are read at a time.
const CHUNK: usize = 1 << 16;

/// How one element is stored.
#[derive(Debug, Clone, Copy)]
struct Stored {
    kind: TypeChar,
    bytes: usize,
    big_endian: bool,
}

impl Stored {
    fn of(dtype: &npyz::DType) -> Result<Self> {
        if let npyz::DType::Plain(plain) = dtype
            && let (kind @ TypeChar::Bool, bytes @ 1)
            | (kind @ (TypeChar::Int | TypeChar::Uint), bytes @ (1 | 2 | 4 | 8))
            | (kind @ TypeChar::Float, bytes @ (2 | 4 | 8)) = (plain.type_char(), plain.size_field())
        {
            return Ok(Self {
                kind,
                bytes: bytes as usize,
                big_endian: plain.endianness() == Endianness::Big,
            });
        }
        fail!("the element type {} is not supported; expected floats, integers or bool", dtype.descr())
    }

    fn dtype(self) -> Option<DType> {
        match (self.kind, self.bytes) {
            (TypeChar::Float, 4) => Some(DType::F32),
            (TypeChar::Float, 8) => Some(DType::F64),
            (TypeChar::Uint, 4) => Some(DType::U32),
            (TypeChar::Int, 4) => Some(DType::I32),
            _ => None,
        }
    }

    fn decode(self, element: &[u8]) -> f64 {
        let push = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if self.big_endian { element.iter().fold(0, push) } else { element.iter().rfold(0, push) };
        let unused = 64 - 8 * self.bytes;
        match (self.kind, self.bytes) {
            (TypeChar::Float, 2) => half::f16::from_bits(bits as u16).into(),
            (TypeChar::Float, 4) => f32::from_bits(bits as u32).into(),
            (TypeChar::Float, _) => f64::from_bits(bits),
            (TypeChar::Int, _) => ((bits << unused) as i64 >> unused) as f64,
            (TypeChar::Bool, _) => f64::from(bits != 0),
            _ => bits as f64,
        }
    }
}

/// A file whose header has been read.
pub struct Npy {
    stored: Stored,
    dtype: DType,
    shape: Vec<usize>,
    fortran: bool,
    data: Box<dyn Read>,
    /// Whether the data is known to be as long as the header says.
    complete: bool,
}

impl Npy {
    pub fn open(mut stream: Stream) -> Result<Self> {
        let (header, header_bytes) = read_header(&mut stream.reader)?;
        let stored = Stored::of(&header.dtype())?;
        let shape: Vec<_> = header.shape().iter().map(|&side| side as usize).collect();
        let claimed = u128::from(header.len()) * stored.bytes as u128;
        if let Some(held) = stream.bytes.map(|bytes| bytes.saturating_sub(header_bytes as u64))
            && claimed != held.into()
        {
            fail!(
                "the header claims {claimed} bytes of data, for shape {shape:?}, but the file holds {held}"
            );
        }
        if claimed == 0 && shape.iter().map(|&side| side.max(1)).product::<usize>() > MAX_ELEMENTS {
            fail!("the empty shape {shape:?} is past the limit of {MAX_ELEMENTS} rows or columns");
        }
        let dtype = stored.dtype().unwrap_or(match stored.kind {
            TypeChar::Float => DType::F32,
            TypeChar::Int => DType::I32,
            _ => DType::U32,
        });
        let fortran = header.order() == Order::Fortran;
        let mut npy =
            Self { stored, dtype, shape, fortran, data: stream.reader, complete: stream.bytes.is_some() };
        if (stored.kind, stored.bytes) == (TypeChar::Int, 8) {
            npy.choose_sign(claimed)?;
        }
        Ok(npy)
    }

    /// 64-bit integers become `i32`, unless only `u32` holds them.
    fn choose_sign(&mut self, claimed: u128) -> Result<()> {
        let mut bytes = Vec::new();
        reserve(&mut bytes, if self.complete { claimed as usize } else { 0 })?;
        self.data.by_ref().take(u64::try_from(claimed + 1).unwrap_or(u64::MAX)).read_to_end(&mut bytes)?;
        let values = || bytes.chunks_exact(8).map(|element| self.stored.decode(element));
        if values().any(|value| value > i32::MAX.into()) && values().all(|value| value >= 0.0) {
            self.dtype = DType::U32;
        }
        self.data = Box::new(Cursor::new(bytes));
        Ok(())
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn stored_dtype(&self) -> Option<DType> {
        self.stored.dtype()
    }

    pub fn read<T: Element>(mut self) -> Result<Array<T>> {
        let Self { stored, ref shape, .. } = self;
        let len: usize = shape.iter().product();
        let verbatim = stored.dtype() == Some(T::DTYPE) && stored.big_endian == cfg!(target_endian = "big");
        let mut values = Vec::<T>::new();
        // A pipe's header cannot be checked, so there memory grows only as data arrives.
        reserve(&mut values, if self.complete { len } else { 0 })?;
        let mut buffer = vec![0u64; CHUNK.min(len)];
        while values.len() < len {
            let elements = CHUNK.min(len - values.len());
            let chunk = &mut bytemuck::cast_slice_mut(&mut buffer)[..elements * stored.bytes];
            self.data.read_exact(chunk).map_err(|error| {
                ended(error, format!("the header claims {len} elements, but the data ends before that"))
            })?;
            reserve(&mut values, elements)?;
            if verbatim {
                values.extend_from_slice(bytemuck::cast_slice(chunk));
                continue;
            }
            for value in chunk.chunks_exact(stored.bytes).map(|element| stored.decode(element)) {
                let Some(value) = T::fit(value) else {
                    let (index, dtype) = (values.len(), T::DTYPE);
                    fail!("element {index} is {value:?}, which does not fit {dtype}; see `--dtype`");
                };
                values.push(value);
            }
        }
        if self.data.read(&mut [0])? > 0 {
            fail!("there is more data than the {len} elements that the header claims");
        }
        if self.fortran {
            values = to_row_major(&values, shape)?;
        }
        Ok(Array::new(self.shape, values))
    }
}

fn ended(error: std::io::Error, message: String) -> Error {
    if error.kind() == ErrorKind::UnexpectedEof { Error::new(message) } else { error.into() }
}

/// The header, and the bytes that it takes.
fn read_header(reader: &mut dyn Read) -> Result<(NpyHeader, usize)> {
    let mut header = Vec::new();
    let mut read = |bytes: usize| {
        let mut part = vec![0; bytes];
        reader
            .read_exact(&mut part)
            .map_err(|error| ended(error, "the file ends within its header".into()))?;
        header.extend_from_slice(&part);
        Ok::<_, Error>(part)
    };
    let length_bytes = match read(MAGIC.len() + 2)?[MAGIC.len()..] {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        ref version => {
            fail!(".npy version {}.{} is not supported; expected 1, 2 or 3", version[0], version[1])
        }
    };
    let length = read(length_bytes)?.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > MAX_HEADER_BYTES {
        fail!("a header of {length} bytes is past the limit of {MAX_HEADER_BYTES}");
    }
    screen(&String::from_utf8_lossy(&read(length)?))?;
    let parsed = NpyHeader::from_reader(&header[..]).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.split([':', '\n']).next().unwrap_or_default().escape_debug().to_string();
        Error::new(format_args!("the header is damaged: {cause}"))
    })?;
    Ok((parsed, header.len()))
}

/// Refuses what `npyz` should not see: it multiplies sides unchecked, and nesting takes it exponential time.
fn screen(header: &str) -> Result<()> {
    if header.contains('[') {
        fail!("arrays of records, dates or times are not supported; save a plain array of numbers");
    }
    let shape = header.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
    let Some((shape, _)) = shape.filter(|_| header.matches(['(', '{']).count() == 2) else {
        fail!("the header is damaged: it is not one dictionary with one shape");
    };
    let mut sides = shape.split(',').map(str::trim).filter(|side| !side.is_empty());
    if sides.try_fold(1usize, |len, side| len.checked_mul(side.parse::<usize>().ok()?.max(1))).is_none() {
        fail!("the header claims the shape {}, which no file can hold", crate::error::quote(shape));
    }
    Ok(())
}

fn to_row_major<T: Element>(values: &[T], shape: &[usize]) -> Result<Vec<T>> {
    // The side, row-major stride and present index of each dimension, the first of which runs fastest.
    let mut stride = values.len();
    let mut axes = Vec::new();
    for &side in shape.iter().filter(|&&side| side > 1) {
        stride /= side;
        axes.push((side, stride, 0));
    }
    let (mut ordered, mut at) = (zeros(values.len())?, 0);
    for &value in values {
        ordered[at] = value;
        for (side, stride, index) in &mut axes {
            *index += 1;
            at += *stride;
            if index < side {
                break;
            }
            *index = 0;
            at -= *side * *stride;
        }
    }
    Ok(ordered)
}
