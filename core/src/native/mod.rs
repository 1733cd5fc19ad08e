//! Kernels written in a backend's own language.

mod splice;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::{BackendKind, ElementType, Error, Placement, Plan, Reason, Result, Scratch};

/// The most bytes of source in one kernel, native or WGSL.
pub const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// A dialect of C.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// CUDA C++.
    Cuda,
    /// OpenCL C.
    OpenCl,
}

impl Dialect {
    /// The name of an element type in this dialect.
    pub fn type_name(self, element: &ElementType) -> &str {
        match (element.name(), self) {
            ("f32", _) => "float",
            ("f64", _) => "double",
            ("u8", _) => "unsigned char",
            ("i8", _) => "signed char",
            ("u16", _) => "unsigned short",
            ("i16", _) => "short",
            ("u32", _) => "unsigned int",
            ("i32", _) => "int",
            ("u64", Self::Cuda) => "unsigned long long",
            ("i64", Self::Cuda) => "long long",
            ("u64", Self::OpenCl) => "unsigned long",
            ("i64", Self::OpenCl) => "long",
            (name, _) => name,
        }
    }
}

#[derive(Debug, Clone, Hash)]
struct Text {
    dialect: Dialect,
    file: Cow<'static, str>,
    source: Cow<'static, str>,
    entry: Cow<'static, str>,
    defines: Vec<(String, String)>,
}

/// A kernel in CUDA C++ or OpenCL C whose scratch arrays are named on the host.
///
/// It is compiled on first use, once for each placement. Clones are cheap.
#[derive(Debug, Clone)]
pub struct NativeKernel {
    text: Arc<Text>,
    id: u64,
}

impl NativeKernel {
    fn from_text(text: Text) -> Self {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        Self { text: Arc::new(text), id: hasher.finish() }
    }

    fn new(
        dialect: Dialect,
        file: &'static str,
        source: Cow<'static, str>,
        entry: Cow<'static, str>,
    ) -> Self {
        Self::from_text(Text { dialect, file: file.into(), source, entry, defines: Vec::new() })
    }

    /// The `__global__` function named `entry` in CUDA C++ source.
    pub fn cuda(source: impl Into<Cow<'static, str>>, entry: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Dialect::Cuda, "kernel.cu", source.into(), entry.into())
    }

    /// The `__kernel` function named `entry` in OpenCL C source.
    pub fn opencl(source: impl Into<Cow<'static, str>>, entry: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Dialect::OpenCl, "kernel.cl", source.into(), entry.into())
    }

    /// Sets the file name that compiler messages give.
    #[must_use]
    pub fn named(self, file: impl Into<Cow<'static, str>>) -> Self {
        Self::from_text(Text { file: file.into(), ..Arc::unwrap_or_clone(self.text) })
    }

    /// Defines a preprocessor macro ahead of the source.
    #[must_use]
    pub fn define(self, name: impl Into<String>, value: impl ToString) -> Self {
        let mut text = Arc::unwrap_or_clone(self.text);
        text.defines.push((name.into(), value.to_string()));
        Self::from_text(text)
    }

    /// The name of the kernel's function.
    pub fn entry(&self) -> &str {
        &self.text.entry
    }
}

#[doc(hidden)]
impl NativeKernel {
    /// A hash of everything that the kernel is made of.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn dialect(&self) -> Dialect {
        self.text.dialect
    }

    /// The error for a compiler's `log`.
    pub fn error(&self, log: &str) -> Error {
        let message = format!("kernel `{}` does not compile:\n{}", self.entry(), log.trim_end());
        Error::Kernel { kernel: self.text.file.to_string(), message }
    }

    /// The defines and the source, with `parameters` appended to the entry point's and `prologue` at the
    /// start of its body. Neither may hold a line break, so that the user's line numbers stay right.
    pub fn instrument(&self, parameters: &str, prologue: &str) -> Result<String> {
        let Text { file, source, entry, defines, .. } = &*self.text;
        let spliced = splice::splice(source, entry, parameters, prologue).map_err(|why| self.error(&why))?;
        let defines: String =
            defines.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
        let file = file.replace(|c: char| c.is_control() || matches!(c, '"' | '\\' | '?'), "_");
        Ok(format!("{defines}#line 1 \"{file}\"\n{spliced}\n"))
    }

    /// Refuses the wrong backend, and any text that would not stay a name once it is pasted into code.
    pub fn check(&self, backend: BackendKind, arrays: &[Scratch]) -> Result<()> {
        let (wanted, language) = match self.text.dialect {
            Dialect::Cuda => (BackendKind::Cuda, "CUDA C++"),
            Dialect::OpenCl => (BackendKind::OpenCl, "OpenCL C"),
        };
        if backend != wanted {
            return Err(Error::Unsupported {
                operation: "launch",
                feature: format!("kernels in {language}"),
            });
        }
        Error::check_limit("launch", "bytes of source", self.text.source.len() as u64, MAX_SOURCE_BYTES)?;
        check_identifier("entry point", self.entry())?;
        for (name, value) in &self.text.defines {
            check_identifier("macro", name)?;
            if value.contains(['\n', '\r']) || value.ends_with('\\') {
                return Err(Error::invalid("launch", format!("the value of macro `{name}` is not one line")));
            }
        }
        arrays.iter().try_for_each(check_declaration)
    }
}

/// Refuses a scratch array whose name or type would not stay a name once it is pasted into code.
pub fn check_declaration(array: &Scratch) -> Result<()> {
    check_identifier("scratch array", array.name())?;
    let ty = array.element().name();
    let mut words = ty.split([' ', ':', '<', '>', ',']).filter(|word| !word.is_empty());
    if !words.next().is_some_and(is_identifier) || !words.all(|word| word.bytes().all(is_word_byte)) {
        return Err(Error::invalid(
            "launch",
            format!("the type of `{}`, {ty:?}, is not a type name", array.name()),
        ));
    }
    Ok(())
}

/// The arrays of a plan that the kernel declares: all but the buffers that a built-in uses in place.
pub fn declared_arrays(plan: &Plan) -> impl Iterator<Item = &Placement> {
    plan.arrays().iter().filter(|array| !matches!(array.reason(), Reason::InPlace { .. }))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_identifier(name: &str) -> bool {
    name.bytes().all(is_word_byte) && name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
}

fn check_identifier(what: &str, name: &str) -> Result<()> {
    if is_identifier(name) {
        return Ok(());
    }
    Err(Error::invalid("launch", format!("the {what} name {name:?} is not a C identifier")))
}
