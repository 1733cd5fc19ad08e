//! Matches a user's named arguments to a kernel's bindings.

use naga::Span;

use super::{Access, Binding, Kernel, list};
use crate::{Arg, DType, Result};

/// An argument, with what is known of its Rust type.
#[derive(Debug)]
pub struct Given<'a> {
    name: &'a str,
    arg: Arg<'a>,
    writable: bool,
    dtype: Option<DType>,
    element_bytes: u64,
}

impl<'a> Given<'a> {
    /// An argument whose elements have type `T`.
    pub fn new<T: 'static>(name: &'a str, arg: Arg<'a>, writable: bool) -> Self {
        Self { name, arg, writable, dtype: DType::inside::<T>(), element_bytes: size_of::<T>() as u64 }
    }

    /// What keeps this from being the argument for `binding`.
    fn mismatch(&self, binding: &Binding) -> Option<String> {
        let (bytes, is_value) = match &self.arg {
            Arg::Memory(region) => (region.bytes(), false),
            Arg::Value(data) => (data.len() as u64, true),
        };
        let (ty, least) = (binding.type_name(), binding.min_bytes());
        let stride = binding.stride().filter(|_| binding.is_array());
        let tiles = |stride: u64| {
            stride.is_multiple_of(self.element_bytes) || self.element_bytes.is_multiple_of(stride)
        };
        Some(match (self.dtype, binding.dtype()) {
            _ if binding.access() == Access::ReadWrite && !self.writable => {
                "is `read_write`, so it takes a buffer bound with `output`".into()
            }
            _ if binding.access() != Access::ReadWrite && self.writable => {
                "is read-only, so it is bound with `input` or `value`".into()
            }
            (Some(given), Some(declared)) if given != declared => format!("is {ty}, but was given {given}"),
            _ if bytes < least => format!("is {ty} and needs at least {least} bytes, but was given {bytes}"),
            // Host structs are often padded to 16 bytes for the sake of uniform buffers.
            _ if is_value && binding.stride().is_none() && bytes > least.next_multiple_of(16) => {
                format!("is {ty} and has {least} bytes, but was given {bytes}")
            }
            _ => {
                let stride = stride.filter(|&stride| !bytes.is_multiple_of(stride) || !tiles(stride))?;
                let size = self.element_bytes;
                format!(
                    "is {ty}, with {stride} bytes an element, but was given {bytes} bytes in elements of {size}"
                )
            }
        })
    }
}

impl Kernel {
    /// One argument for each binding, in order.
    ///
    /// An argument for a variable that only another entry point uses is ignored.
    #[doc(hidden)]
    pub fn bind<'a>(&self, given: Vec<Given<'a>>) -> Result<Vec<Arg<'a>>> {
        if let Some(unknown) =
            given.iter().find(|given| !self.0.declared.iter().any(|name| name == given.name))
        {
            let names = list(self.bindings().iter().map(Binding::name));
            let message = format!("there is no binding `{}`; the kernel uses: {names}", unknown.name);
            return Err(self.file().error(Span::UNDEFINED, message));
        }
        let argument = |binding: &Binding| {
            let mut named = given.iter().filter(|given| given.name == binding.name());
            let fault = match (named.next(), named.next()) {
                (None, _) => "was not given an argument".into(),
                (Some(_), Some(_)) => "was given two arguments".into(),
                (Some(given), None) => match given.mismatch(binding) {
                    Some(fault) => fault,
                    None => return Ok(given.arg.clone()),
                },
            };
            let span = self.module().global_variables.get_span(binding.variable());
            Err(self.file().error(span, format!("binding `{}` {fault}", binding.name())))
        };
        self.bindings().iter().map(argument).collect()
    }
}
