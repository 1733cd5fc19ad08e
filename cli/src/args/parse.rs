//! The values of flags.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use onchip::{ElementType, Scratch, Space};

type Parsed<T> = Result<T, String>;

fn number<T: FromStr<Err: Display>>(text: &str) -> Parsed<T> {
    text.trim().parse().map_err(|error| format!("`{text}`: {error}"))
}

pub fn finite(text: &str) -> Parsed<f64> {
    Some(number::<f64>(text).map_err(|_| format!("`{text}` is not a number"))?)
        .filter(|value| value.is_finite())
        .ok_or_else(|| format!("`{text}` is not finite"))
}

pub fn positive(text: &str) -> Parsed<f64> {
    Some(finite(text)?).filter(|&value| value > 0.0).ok_or_else(|| "it must be above 0".into())
}

pub fn not_negative(text: &str) -> Parsed<f64> {
    Some(finite(text)?).filter(|&value| value >= 0.0).ok_or_else(|| "it cannot be negative".into())
}

/// `49152`, `48KiB` or `1MiB`.
pub fn bytes(text: &str) -> Parsed<u64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit.trim().to_lowercase().as_str() {
        "" | "b" => 0,
        "k" | "kib" => 10,
        "m" | "mib" => 20,
        "g" | "gib" => 30,
        _ => return Err("expected a whole number of bytes, KiB, MiB or GiB, such as 49152 or 48KiB".into()),
    };
    number::<u64>(digits)?.checked_mul(1 << shift).ok_or_else(|| "it is over 2^64 bytes".into())
}

/// `-3,3`.
pub fn pair(text: &str) -> Parsed<[f64; 2]> {
    let (first, second) = text.split_once(',').ok_or("expected two numbers with a comma between them")?;
    Ok([finite(first)?, finite(second)?])
}

/// `640x480`.
pub fn size(text: &str) -> Parsed<[usize; 2]> {
    let (width, height) = text.split_once(['x', 'X']).ok_or("expected WIDTHxHEIGHT, such as 640x480")?;
    Ok([number(width)?, number(height)?])
}

/// `X[,Y[,Z]]`.
pub fn groups(text: &str) -> Parsed<[u32; 3]> {
    match text.split(',').map(number).collect::<Parsed<Vec<_>>>()?[..] {
        [x] => Ok([x, 1, 1]),
        [x, y] => Ok([x, y, 1]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("a grid has at most three dimensions".into()),
    }
}

/// `NAME:TYPE:LEN`, where `LEN` may be `32x33`, and `:on-chip` or `:global` may follow.
pub fn scratch(text: &str) -> Parsed<Scratch> {
    let (name, element, lengths, pin) = match text.split(':').collect::<Vec<_>>()[..] {
        [name, element, lengths] => (name, element, lengths, None),
        [name, element, lengths, "on-chip"] => (name, element, lengths, Some(Space::OnChip)),
        [name, element, lengths, "global"] => (name, element, lengths, Some(Space::Global)),
        _ => return Err("expected NAME:TYPE:LEN, such as tile:f32:1024, and then :on-chip or :global".into()),
    };
    let element = ElementType::from_str(element).map_err(|error| error.to_string())?;
    let lengths = lengths.split('x').map(number).collect::<Parsed<Vec<_>>>()?;
    let scratch = lengths.into_iter().fold(Scratch::value(name.to_owned(), element), Scratch::by);
    Ok(pin.into_iter().fold(scratch, Scratch::pinned))
}

fn named(text: &str) -> Parsed<(String, &str)> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.trim().into(), value))
}

/// A number, which may have one of WGSL's suffixes or be a hexadecimal integer.
fn literal(text: &str) -> Option<f64> {
    let integer = |text: &str| match text.to_lowercase().split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => i64::from_str_radix(&format!("{sign}{digits}"), 16).ok(),
        _ => text.parse().ok(),
    };
    if let Some(digits) = text.strip_suffix('u') {
        return u32::try_from(integer(digits)?).ok().map(f64::from);
    }
    if let Some(digits) = text.strip_suffix('i') {
        return i32::try_from(integer(digits)?).ok().map(f64::from);
    }
    let float = finite(text.strip_suffix(['f', 'h']).unwrap_or(text));
    float.ok().or_else(|| integer(text).map(|value| value as f64))
}

/// `NAME=VALUE`, with a number, `true` or `false`.
pub fn setting(text: &str) -> Parsed<(String, f64)> {
    let (name, value) = named(text)?;
    let value = value.trim().parse::<bool>().ok().map(f64::from).or_else(|| literal(value.trim()));
    Ok((name, value.ok_or("expected `true`, `false` or a finite number, such as 4, 4u, -4i, 0x10 or 0.5f")?))
}

/// Where a binding's first contents come from.
#[derive(Debug, Clone)]
pub enum Source {
    File(PathBuf),
    Zeros(u64),
    Values(String),
}

/// `NAME=FILE`, `NAME=zeros:N` or `NAME=values:1,2.5,3`.
pub fn binding(text: &str) -> Parsed<(String, Source)> {
    let (name, source) = named(text)?;
    let source = match source.split_once(':') {
        Some(("zeros", len)) => Source::Zeros(number(len)?),
        Some(("values", values)) => Source::Values(values.into()),
        _ => Source::File(source.into()),
    };
    Ok((name, source))
}

/// `NAME` or `NAME=FILE`.
pub fn result(text: &str) -> Parsed<(String, Option<PathBuf>)> {
    match named(text) {
        Ok((_, "")) => Err("expected a file after `=`".into()),
        Ok((name, file)) => Ok((name, Some(file.into()))),
        Err(_) => Ok((text.into(), None)),
    }
}
