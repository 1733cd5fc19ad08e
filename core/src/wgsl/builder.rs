//! From source text to a specialised module.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::sync::Arc;

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::compact::{KeepUnused, compact};
use naga::proc::IndexableLength;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{
    AddressSpace, ArraySize, GlobalVariable, Handle, Module, Scalar, ShaderStage, Span, Type, TypeInner,
};

use super::layout::{scratch_layout, type_name};
use super::{
    Binding, Kernel, OverrideValue, SourceFile, Specialized, intrinsics, list, support, usage,
    with_deep_stack,
};
use crate::native::MAX_SOURCE_BYTES;
use crate::{ElementType, Error, Result, Scratch, Space};

/// The most threads in a group on any device.
const MAX_THREADS: u64 = 1024;

/// The choices that turn WGSL source into a [`Kernel`].
#[derive(Debug, Clone)]
#[must_use]
pub struct KernelBuilder {
    file: String,
    pub(super) source: String,
    entry: Option<String>,
    overrides: Vec<(String, f64)>,
    pins: Vec<(String, Space)>,
    priorities: Vec<(String, i32)>,
    pub(super) builtin: bool,
}

impl KernelBuilder {
    pub(super) fn new(source: String) -> Self {
        let (overrides, pins, priorities) = Default::default();
        Self { file: "kernel.wgsl".into(), source, entry: None, overrides, pins, priorities, builtin: false }
    }

    /// Sets the file name that messages give.
    pub fn named(self, file: impl Into<String>) -> Self {
        Self { file: file.into(), ..self }
    }

    /// Chooses the entry point. A shader with one compute entry point needs no choice.
    pub fn entry(self, name: impl Into<String>) -> Self {
        Self { entry: Some(name.into()), ..self }
    }

    /// Sets an `override`, by its name or its `@id`.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<OverrideValue>) -> Self {
        self.overrides.push((name.into(), value.into().0));
        self
    }

    /// Fixes the space of a `var<workgroup>` variable.
    pub fn pin(mut self, variable: impl Into<String>, space: Space) -> Self {
        self.pins.push((variable.into(), space));
        self
    }

    /// Sets the priority of a `var<workgroup>` variable. Estimated priorities are all negative.
    pub fn priority(mut self, variable: impl Into<String>, priority: i32) -> Self {
        self.priorities.push((variable.into(), priority));
        self
    }

    pub(crate) fn builtin(self) -> Self {
        Self { builtin: true, ..self }
    }

    /// Parses and checks the shader.
    ///
    /// # Errors
    /// [`Error::Kernel`], with the line, for invalid or unsupported WGSL, an unknown or unset override, or
    /// an unknown entry point or variable.
    pub fn build(mut self) -> Result<Kernel> {
        Error::check_limit("build", "bytes of source", self.source.len() as u64, MAX_SOURCE_BYTES)?;
        let source = std::mem::take(&mut self.source);
        let source = source.strip_prefix('\u{feff}').map(String::from).unwrap_or(source);
        let file = SourceFile::new(self.file.clone(), source);
        with_deep_stack(move || self.specialize(file))
    }

    fn specialize(self, file: SourceFile) -> Result<Kernel> {
        let mut module = naga::front::wgsl::parse_str(file.text()).map_err(|error| {
            file.report(error.message().into(), error.labels(), error.notes().map(String::from).collect())
        })?;
        if self.builtin {
            intrinsics::supply(&mut module);
        }
        validate(&module, &file)?;
        let declared = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        let declared = declared.filter_map(|(_, global)| global.name.clone()).collect();
        self.choose_entry(&mut module, &file)?;
        let module = self.apply_overrides(module, &file)?;
        support::check(&module, &file)?;
        let info = validate(&module, &file)?;
        let threads = module.entry_points[0].workgroup_size.iter().map(|&side| u64::from(side)).product();
        Error::check_limit("build", "threads per group", threads, MAX_THREADS)?;

        let globals = &module.global_variables;
        let mut bindings: Vec<_> =
            globals.iter().filter_map(|(handle, _)| Binding::of(&module, handle, &file)).collect();
        bindings.sort_by_key(|binding| globals[binding.variable()].binding);
        let mut scratch_variables: Vec<_> = globals
            .iter()
            .filter(|(_, global)| global.space == AddressSpace::WorkGroup)
            .map(|(handle, _)| handle)
            .collect();
        scratch_variables
            .sort_by_key(|&variable| globals.get_span(variable).to_range().map(|range| range.start));
        let scratch = self.declare_scratch(&module, &scratch_variables, &file)?;

        let mut hasher = DefaultHasher::new();
        (file.name(), file.text(), &module.entry_points[0].name, self.builtin).hash(&mut hasher);
        self.overrides.iter().for_each(|(name, value)| (name, value.to_bits()).hash(&mut hasher));
        let uses_f64 = uses_f64(&module, &info);
        let id = hasher.finish();
        Ok(Kernel(Arc::new(Specialized {
            id,
            file,
            module,
            info,
            bindings,
            declared,
            scratch,
            scratch_variables,
            uses_f64,
            builder: self,
        })))
    }

    fn choose_entry(&self, module: &mut Module, file: &SourceFile) -> Result<()> {
        module.entry_points.retain(|entry| entry.stage == ShaderStage::Compute);
        let names = list(module.entry_points.iter().map(|entry| entry.name.as_str()));
        module.entry_points.retain(|entry| self.entry.as_ref().is_none_or(|name| *name == entry.name));
        let message = match (module.entry_points.len(), &self.entry) {
            (1, _) => return Ok(()),
            (0, None) => "there is no `@compute` entry point".into(),
            (_, None) => format!("there are several entry points; choose one of {names}"),
            (_, Some(name)) => format!("there is no compute entry point `{name}`; there are: {names}"),
        };
        Err(file.error(Span::UNDEFINED, message))
    }

    /// Gives each override its value, and drops all that the entry point does not use.
    fn apply_overrides(&self, mut module: Module, file: &SourceFile) -> Result<Module> {
        let key = |o: &naga::Override| o.id.map(|id| id.to_string()).or(o.name.clone()).unwrap_or_default();
        let mut values = PipelineConstants::default();
        for (name, value) in &self.overrides {
            let found =
                module.overrides.iter().find(|(_, o)| o.name.as_ref() == Some(name) || key(o) == *name);
            let Some((handle, declared)) = found else {
                let names = list(module.overrides.iter().filter_map(|(_, o)| o.name.as_deref()));
                return Err(
                    file.error(Span::UNDEFINED, format!("there is no override `{name}`; there are: {names}"))
                );
            };
            if !holds(&module.types[declared.ty].inner, *value) {
                let message = format!(
                    "override `{name}` is {}, which cannot hold {value}",
                    type_name(&module, declared.ty)
                );
                return Err(file.error(module.overrides.get_span(handle), message));
            }
            values.insert(key(declared), *value);
        }

        compact(&mut module, KeepUnused::No);
        values.retain(|name, _| module.overrides.iter().any(|(_, o)| key(o) == *name));
        if let Some((handle, unset)) =
            module.overrides.iter().find(|(_, o)| o.init.is_none() && !values.contains_key(&key(o)))
        {
            let message = format!(
                "override `{}` has no default and was not set",
                unset.name.as_deref().unwrap_or_default()
            );
            return Err(file.error(module.overrides.get_span(handle), message));
        }
        // An array's length expression is an override with no name, and naga panics if a named one follows.
        for (handle, declared) in module.overrides.iter_mut() {
            declared.name.get_or_insert_with(|| format!("length {}", handle.index()));
        }
        let info = validate(&module, file)?;
        let (resolved, _) =
            process_overrides(&module, &info, None, &values).map_err(|error| match error {
                PipelineConstantError::ValidationError(error) => match *error.as_inner() {
                    // Every type was valid until its length was known.
                    ValidationError::Type { handle, .. } => bad_length(&module, handle, file),
                    _ => file.invalid(&error),
                },
                error => file.error(Span::UNDEFINED, format!("with these overrides: {error}")),
            })?;
        let mut module = resolved.into_owned();
        fix_array_sizes(&mut module, file)?;
        compact(&mut module, KeepUnused::No);
        Ok(module)
    }

    fn declare_scratch(
        &self,
        module: &Module,
        variables: &[Handle<GlobalVariable>],
        file: &SourceFile,
    ) -> Result<Vec<Scratch>> {
        let usages = variables.iter().zip(usage::estimate(module, variables));
        let mut scratch: Vec<_> = usages.map(|(&variable, usage)| declare(module, variable, usage)).collect();
        let mut change = |name: &str, change: &dyn Fn(Scratch) -> Scratch| {
            let names = list(scratch.iter().map(Scratch::name));
            let array = scratch.iter_mut().find(|array| array.name() == name).ok_or_else(|| {
                file.error(
                    Span::UNDEFINED,
                    format!("the kernel uses no workgroup variable `{name}`; it uses: {names}"),
                )
            })?;
            *array = change(array.clone());
            // What the caller says outranks an estimate.
            array.seldom_used = false;
            Ok(())
        };
        self.pins.iter().try_for_each(|(name, space)| change(name, &|array| array.pinned(*space)))?;
        self.priorities
            .iter()
            .try_for_each(|(name, priority)| change(name, &|array| array.with_priority(*priority)))?;
        Ok(scratch)
    }
}

/// Validates with every capability, so that [`support::check`] is the one to refuse a feature.
fn validate(module: &Module, file: &SourceFile) -> Result<ModuleInfo> {
    Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(module)
        .map_err(|error| file.invalid(&error))
}

/// Whether an override of this type can take `value` without changing it by more than rounding.
fn holds(ty: &TypeInner, value: f64) -> bool {
    match ty.scalar() {
        Some(Scalar::U32) => f64::from(value as u32) == value,
        Some(Scalar::I32) => f64::from(value as i32) == value,
        Some(Scalar::BOOL) => value == 0.0 || value == 1.0,
        Some(Scalar::F32) => (value as f32).is_finite(),
        _ => value.is_finite(),
    }
}

/// Replaces each array size that names an override with the override's value.
fn fix_array_sizes(module: &mut Module, file: &SourceFile) -> Result<()> {
    let types: Vec<_> = module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect();
    for (handle, mut ty) in types {
        let TypeInner::Array { size: size @ ArraySize::Pending(_), .. } = &mut ty.inner else { continue };
        let len = match size.resolve(module.to_ctx()) {
            Ok(IndexableLength::Known(len)) => NonZeroU32::new(len),
            _ => None,
        };
        *size = ArraySize::Constant(len.ok_or_else(|| bad_length(module, handle, file))?);
        // Types are unique, so one that now equals another needs a name of its own.
        if module.types.get(&ty).is_some() {
            ty.name = Some(format!("sized_array_{}", handle.index()));
        }
        module.types.replace(handle, ty);
    }
    Ok(())
}

/// The error for an array type whose length the overrides make unusable.
fn bad_length(module: &Module, ty: Handle<Type>, file: &SourceFile) -> Error {
    let user = module.global_variables.iter().find(|(_, global)| global.ty == ty);
    let span = user.map_or(Span::UNDEFINED, |(variable, _)| module.global_variables.get_span(variable));
    let name = user.and_then(|(_, global)| global.name.as_deref()).unwrap_or("an array");
    file.error(span, format!("with these overrides `{name}` has no elements, or too many"))
}

/// The planner's view of a workgroup variable. Its priority is the logarithm of accesses per byte.
fn declare(module: &Module, variable: Handle<GlobalVariable>, usage: usage::Usage) -> Scratch {
    let global = &module.global_variables[variable];
    let (mut ty, mut dimensions) = (global.ty, Vec::new());
    while let TypeInner::Array { base, size: ArraySize::Constant(len), .. } = module.types[ty].inner {
        dimensions.push(u64::from(len.get()));
        ty = base;
    }
    let layout = scratch_layout(module, ty);
    let element = ElementType::new(type_name(module, ty), layout.stride(), layout.align);
    let density = usage.accesses / scratch_layout(module, global.ty).bytes as f64;
    let priority = (density.log2().clamp(-100.0, 100.0) * 4.0).round() as i32 - 1000;
    let of_numbers = matches!(module.types[ty].inner, TypeInner::Scalar(scalar) if scalar != Scalar::BOOL);
    let divisible = of_numbers && dimensions.len() == 1 && !usage.as_a_whole;
    let mut array = dimensions
        .into_iter()
        .fold(Scratch::value(global.name.clone().unwrap_or_default(), element), Scratch::by)
        .with_priority(priority);
    (array.seldom_used, array.divisible) = (usage.seldom, divisible);
    array
}

fn uses_f64(module: &Module, info: &ModuleInfo) -> bool {
    let is_f64 = |ty: &TypeInner| ty.scalar() == Some(Scalar::F64);
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let mut functions = functions.chain([(&module.entry_points[0].function, info.get_entry_point(0))]);
    module.types.iter().any(|(_, ty)| is_f64(&ty.inner))
        || functions.any(|(function, info)| {
            function.expressions.iter().any(|(handle, _)| is_f64(info[handle].ty.inner_with(&module.types)))
        })
}
