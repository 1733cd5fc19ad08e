//! The WGSL front end: parses, checks and specialises a kernel once, for every backend.

mod arguments;
mod binding;
mod builder;
mod diagnostic;
mod intrinsics;
mod layout;
mod support;
#[cfg(test)]
mod tests;
mod usage;
mod value;

use std::sync::Arc;

pub use arguments::Given;
pub use binding::{Access, Binding};
pub use builder::KernelBuilder;
pub use diagnostic::SourceFile;
pub use layout::{Layout, contains_bool, scratch_layout, type_name};
use naga::valid::ModuleInfo;
use naga::{GlobalVariable, Handle, Module};
pub use value::OverrideValue;

use crate::Scratch;

#[derive(Debug)]
struct Specialized {
    id: u64,
    file: SourceFile,
    module: Module,
    info: ModuleInfo,
    bindings: Vec<Binding>,
    /// The names of all bindings in the source, used or not.
    declared: Vec<String>,
    scratch: Vec<Scratch>,
    scratch_variables: Vec<Handle<GlobalVariable>>,
    uses_f64: bool,
    /// The choices that made the kernel, without the source.
    builder: KernelBuilder,
}

/// One entry point of a WGSL compute shader, checked and with its overrides set.
///
/// Its `var<workgroup>` variables may have any size. It belongs to no device: each device compiles it on
/// first use, once for each placement. Clones are cheap.
///
/// ```
/// # use onchip_core::wgsl::Kernel;
/// let source = "
///     override N: u32;
///     var<workgroup> row: array<f32, N>;
///
///     @compute @workgroup_size(64)
///     fn main(@builtin(local_invocation_index) thread: u32) { row[thread] = 1.0; }";
/// let kernel = Kernel::wgsl(source).set("N", 100_000).build()?;
/// assert_eq!((kernel.threads(), kernel.scratch()[0].name()), ([64, 1, 1], "row"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Kernel(Arc<Specialized>);

impl Kernel {
    /// The most bytes of source in one kernel.
    pub const MAX_SOURCE_BYTES: usize = crate::native::MAX_SOURCE_BYTES as usize;

    /// Starts to build a kernel from WGSL source.
    pub fn wgsl(source: impl Into<String>) -> KernelBuilder {
        KernelBuilder::new(source.into())
    }

    /// The name of the entry point.
    pub fn entry(&self) -> &str {
        &self.entry_point().name
    }

    /// The `@workgroup_size`.
    pub fn threads(&self) -> [u32; 3] {
        self.entry_point().workgroup_size
    }

    /// The uniform and storage variables that the entry point uses, in order of group and binding.
    pub fn bindings(&self) -> &[Binding] {
        &self.0.bindings
    }

    /// The binding of this name.
    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings().iter().find(|binding| binding.name() == name)
    }

    /// The `var<workgroup>` variables that the entry point uses.
    ///
    /// Unless one was given a priority, it has one from how often it is accessed, going by loop depth,
    /// for each byte that it takes.
    pub fn scratch(&self) -> &[Scratch] {
        &self.0.scratch
    }
}

#[doc(hidden)]
impl Kernel {
    /// A hash of the source, the entry point and the overrides.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The source text, for diagnostics.
    pub fn file(&self) -> &SourceFile {
        &self.0.file
    }

    /// A valid module with one entry point, no overrides, no pending array sizes and nothing unused.
    /// Its spans point into [`Kernel::file`].
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    pub fn info(&self) -> &ModuleInfo {
        &self.0.info
    }

    pub fn entry_point(&self) -> &naga::EntryPoint {
        &self.0.module.entry_points[0]
    }

    /// The variable behind each of [`Kernel::scratch`].
    pub fn scratch_variables(&self) -> &[Handle<GlobalVariable>] {
        &self.0.scratch_variables
    }

    /// Whether this is a built-in's kernel, whose loops all end.
    pub fn is_builtin(&self) -> bool {
        self.0.builder.builtin
    }

    /// Whether scratch must start at zero. A built-in writes all but its atomics before it reads them.
    pub fn needs_zeroed_scratch(&self) -> bool {
        let module = self.module();
        let has_atomics = |&variable: &Handle<GlobalVariable>| {
            layout::contains_atomic(module, module.global_variables[variable].ty)
        };
        let scratch = self.scratch_variables();
        if self.is_builtin() { scratch.iter().any(has_atomics) } else { !scratch.is_empty() }
    }

    /// The kernel that the same choices make of other source.
    pub fn with_source(&self, source: String) -> crate::Result<Self> {
        let mut builder = self.0.builder.clone();
        builder.source = source;
        builder.build()
    }

    pub fn uses_f64(&self) -> bool {
        self.0.uses_f64
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Kernel")
            .field("file", &self.file().name())
            .field("entry", &self.entry())
            .finish_non_exhaustive()
    }
}

/// Runs `work` with a stack deep enough for recursion over any module that the front end accepts.
///
/// naga and our own passes recurse once for each level of nesting, with large frames in a debug build.
pub fn with_deep_stack<R: Send>(work: impl FnOnce() -> crate::Result<R> + Send) -> crate::Result<R> {
    let failed = |why: String| crate::Error::invalid("compile", why);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("onchip-compile".into()).stack_size(256 << 20);
        let thread =
            thread.spawn_scoped(scope, work).map_err(|error| failed(format!("no thread: {error}")))?;
        thread.join().unwrap_or_else(|_| Err(failed("the compiler failed on this kernel".into())))
    })
}

/// Names in backquotes, for a message.
fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
