//! The readers, on files held in memory.

mod fuzz;
mod market;
mod npy;
mod table;

use std::io::Cursor;

use super::{Input, Options, Stream};
use crate::array::{Array, Element};
use crate::error::Result;

/// `sized` says whether it is a file, whose size is known, or a pipe.
fn open(bytes: &[u8], sized: bool, options: Options) -> Result<Input> {
    let size = sized.then_some(bytes.len() as u64);
    Input::new(
        Stream { name: "file".into(), reader: Box::new(Cursor::new(bytes.to_vec())), bytes: size },
        options,
    )
}

fn read<T: Element>(bytes: impl AsRef<[u8]>, options: Options) -> Result<Array<T>> {
    open(bytes.as_ref(), true, options)?.read(&mut Vec::new())
}

fn columns(list: &str) -> Options {
    Options { columns: list.split(',').map(String::from).collect(), ..Options::default() }
}

#[track_caller]
fn assert_refused<T: Element>(bytes: impl AsRef<[u8]>, options: Options, cause: &str) {
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    match read::<T>(bytes, options) {
        Ok(array) => panic!("{shown:?} was read as {array:?}"),
        Err(error) => {
            let message = error.to_string();
            assert!(message.starts_with("file: ") && message.contains(cause), "{shown:?}: {message}");
        }
    }
}
