//! Translates a WGSL kernel to CUDA C++ or OpenCL C.
//!
//! Both dialects get the same plain C: the few spellings that differ are in `dialect`. Vectors, matrices
//! and arrays are structs with WGSL's layout, and an operation that C lacks or leaves undefined is a small
//! helper, written out only if it is used. Each WGSL function takes the module's variables that it uses
//! as parameters. The kernel proper (`entry`) finds those variables, zeroes the scratch, and calls the
//! WGSL entry point.

mod code;
mod constant;
mod dialect;
mod entry;
mod expression;
mod function;
mod library;
mod math;
mod matrix;
mod names;
mod place;
mod scalar;
mod signature;
mod statement;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeSet;
use std::rc::Rc;

use naga::{GlobalVariable, Handle, Module, Span};
use rustc_hash::{FxHashMap, FxHashSet};
pub use signature::{Parameter, Signature};

use self::names::Names;
use crate::native::Dialect;
use crate::wgsl::{Kernel, with_deep_stack};
use crate::{Error, Plan, Result, Scratch};

/// One variant of a WGSL kernel, in C.
#[derive(Debug, Clone)]
pub struct Translation {
    /// Source that needs no header.
    pub source: String,
    /// The name of the kernel in it.
    pub entry: String,
    /// How to launch it.
    pub signature: Signature,
}

/// Translates the variant of `kernel` that [`Source::Wgsl`](crate::backend::Source::Wgsl) describes.
///
/// In CUDA, the on-chip arrays take `plan.on_chip_bytes()` of dynamic shared memory.
pub fn translate(kernel: &Kernel, plan: &Plan, by_value: &[bool], dialect: Dialect) -> Result<Translation> {
    check_plan(kernel, plan)?;
    Error::check_len("emit", "by_value", by_value.len() as u64, kernel.bindings().len() as u64)?;
    let signature = Signature::new(kernel);
    with_deep_stack(|| {
        let (source, entry) = Writer::new(kernel, plan, dialect).write(by_value)?;
        Ok(Translation { source, entry, signature })
    })
}

/// Refuses a plan that was made for other arrays than the kernel's.
pub fn check_plan(kernel: &Kernel, plan: &Plan) -> Result<()> {
    let is_planned = |i: usize, array: &Scratch| {
        plan.arrays().get(i).is_some_and(|placement| {
            let planned = placement.scratch();
            (planned.name(), planned.element()) == (array.name(), array.element())
                && planned.dimensions().eq(array.dimensions())
                && (placement.head_bytes() == 0 || array.divisible)
        })
    };
    match kernel.scratch().iter().enumerate().find(|&(i, array)| !is_planned(i, array)) {
        Some((_, array)) => Err(Error::invalid(
            "emit",
            format!("the plan is not this kernel's: it does not place `{}` as declared", array.name()),
        )),
        None => Ok(()),
    }
}

/// The state of a translation. Other files of this module add the methods for their parts of it.
struct Writer<'a> {
    kernel: &'a Kernel,
    module: &'a Module,
    plan: &'a Plan,
    dialect: Dialect,
    /// The names at file scope.
    names: Rc<Names>,
    structs: Vec<Option<types::Struct>>,
    globals: Vec<entry::Global>,
    callees: Vec<Callee>,
    /// The types and helpers that have been written, each after those that it uses.
    defined: FxHashSet<String>,
    /// The number of each constant array, by its text.
    tables: FxHashMap<String, usize>,
    types: String,
    helpers: String,
    /// The first thing that could not be translated.
    fault: Option<Error>,
}

/// What a call needs to know of a function.
struct Callee {
    name: String,
    globals: BTreeSet<Handle<GlobalVariable>>,
}

impl<'a> Writer<'a> {
    fn new(kernel: &'a Kernel, plan: &'a Plan, dialect: Dialect) -> Self {
        let (names, structs) = types::name_structs(kernel.module());
        Self {
            kernel,
            module: kernel.module(),
            plan,
            dialect,
            names,
            structs,
            globals: Vec::new(),
            callees: Vec::new(),
            defined: FxHashSet::default(),
            tables: FxHashMap::default(),
            types: String::new(),
            helpers: String::new(),
            fault: None,
        }
    }

    /// The source, and the name of the kernel in it.
    fn write(mut self, by_value: &[bool]) -> Result<(String, String)> {
        let (module, info) = (self.module, self.kernel.info());
        let mut names = Names::within(&self.names);
        self.globals = module
            .global_variables
            .iter()
            .map(|(handle, _)| self.global(handle, by_value, &mut names))
            .collect();

        // A function comes after those that it calls.
        let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
        let functions: Vec<_> =
            functions.chain([(&self.kernel.entry_point().function, info.get_entry_point(0))]).collect();
        let function_names: Vec<_> = functions
            .iter()
            .map(|(function, _)| names.claim(&format!("wgsl_{}", function.name.as_deref().unwrap_or("main"))))
            .collect();
        self.names = Rc::new(names);
        let mut text = String::new();
        for ((function, info), name) in functions.into_iter().zip(function_names) {
            text += &self.function(function, info, name);
        }

        let entry = format!("onchip_kernel_{}", names::ascii(self.kernel.entry()));
        text += &self.entry(&entry);
        let preamble = self.dialect.preamble(self.kernel.uses_f64());
        let source = format!("{preamble}\n{}\n{}{text}", self.types, self.helpers);
        self.fault.map_or(Ok((source, entry)), Err)
    }

    /// Records that something has no translation, and gives a stand-in so that the caller can go on.
    fn refuse(&mut self, span: Span, what: &str) -> code::Code {
        let message = format!("onchip does not support {what} on CUDA and OpenCL");
        self.fault.get_or_insert_with(|| self.kernel.file().error(span, message));
        code::Code::atom("0")
    }
}
