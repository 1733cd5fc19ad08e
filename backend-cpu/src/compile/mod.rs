//! Compiles naga's module to a [`Program`].
//!
//! The module is valid, so operands have the types that their operators need. Methods give `None` where
//! one does not, or for a construct that the front end should have refused, and that becomes an error.

mod bits;
mod expression;
mod geometry;
mod math;
mod operator;
mod place;
mod statement;
mod value;

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, Arena, Binding, BuiltIn, Expression, FastIndexMap, Function, Handle, Module, Scalar, Span,
    Type,
};
use onchip_core::wgsl::{Kernel, scratch_layout, with_deep_stack};
use onchip_core::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use value::{Number, Value};

use crate::program::{Home, Instruction, Label, Place, Program, Register, preset};
use crate::shape::Shape;

/// The registers of all the threads of a group must have fewer words than this: 4 GiB.
const MAX_REGISTERS: u32 = 1 << 30;

pub(crate) fn compile(kernel: &Kernel) -> Result<Program> {
    with_deep_stack(|| {
        let module = kernel.module();
        let types = kernel.scratch_variables().iter().map(|&variable| module.global_variables[variable].ty);
        let bytes = types.map(|ty| scratch_layout(module, ty).bytes);
        Error::check_limit("launch", "bytes of scratch per group", bytes.sum(), 4 * u64::from(u32::MAX))?;

        let mut compiler = Compiler::new(kernel);
        let compiled = compiler.module();
        if compiler.program.register_words() >= MAX_REGISTERS.into() {
            let message = "the private variables and values of a group take 4 GiB or more";
            return Err(kernel.file().error(Span::UNDEFINED, message));
        }
        compiled.ok_or_else(|| kernel.file().error(compiler.span, "the CPU backend cannot run this"))?;
        Ok(compiler.program)
    })
}

/// How to call a function.
#[derive(Clone)]
struct Signature {
    entry: usize,
    link: Register,
    parameters: Vec<Register>,
    result: Option<(Register, Shape)>,
}

/// What is known inside one function, or among the module's constants.
struct Scope<'k> {
    expressions: &'k Arena<Expression>,
    info: Option<&'k FunctionInfo>,
    names: Option<&'k FastIndexMap<Handle<Expression>, String>>,
    /// The expressions that have been compiled, by index.
    values: Vec<Option<Value>>,
    /// Those of them that are made of constants alone.
    fixed: FxHashSet<Handle<Expression>>,
    arguments: Vec<Value>,
    locals: Vec<Place>,
    result: Register,
    end: Label,
}

impl<'k> Scope<'k> {
    fn new(expressions: &'k Arena<Expression>) -> Self {
        let (info, names, fixed, arguments, locals, result, end) = Default::default();
        Self {
            expressions,
            info,
            names,
            values: vec![None; expressions.len()],
            fixed,
            arguments,
            locals,
            result,
            end,
        }
    }

    fn of(function: &'k Function, info: &'k FunctionInfo) -> Self {
        Self {
            info: Some(info),
            names: Some(&function.named_expressions),
            ..Self::new(&function.expressions)
        }
    }
}

struct Compiler<'k> {
    kernel: &'k Kernel,
    module: &'k Module,
    program: Program,
    /// These four follow the module's arenas.
    shapes: Vec<Shape>,
    constants: Vec<Value>,
    globals: Vec<Place>,
    functions: Vec<Signature>,
    /// The register that holds each word that has been needed as a constant.
    words: FxHashMap<u32, Register>,
    scope: Scope<'k>,
    /// The source of what is being compiled.
    span: Span,
    /// Whether computations go to the program's setup.
    in_setup: bool,
}

impl<'k> Compiler<'k> {
    fn new(kernel: &'k Kernel) -> Self {
        let module = kernel.module();
        let (setup, code, entry, labels, variables, accesses, barriers, repeats) = Default::default();
        let program = Program {
            kernel: kernel.clone(),
            setup,
            code,
            entry,
            labels,
            variables,
            accesses,
            barriers,
            repeats,
            registers: preset::BINDING_WORDS + kernel.bindings().len() as u32,
            scratch_words: 0,
        };
        let (constants, globals, functions, span, in_setup) = Default::default();
        let (shapes, scope) = (Shape::of_types(module), Scope::new(&module.global_expressions));
        let words = FxHashMap::from_iter([(0, preset::ZERO)]);
        Self { kernel, module, program, shapes, constants, globals, functions, words, scope, span, in_setup }
    }

    fn module(&mut self) -> Option<()> {
        let (kernel, module) = (self.kernel, self.module);
        for (handle, _) in module.global_expressions.iter() {
            let constant = self.once(|compiler| compiler.value(handle))?;
            self.constants.push(constant);
        }
        for (handle, global) in module.global_variables.iter() {
            let shape = self.shape(global.ty);
            let (home, start) = match global.space {
                AddressSpace::Private => (Home::Registers, self.allocate(shape.words())),
                AddressSpace::WorkGroup => {
                    self.program.scratch_words += shape.words();
                    (Home::Scratch, self.program.scratch_words - shape.words())
                }
                _ => (
                    Home::Binding(kernel.bindings().iter().position(|binding| binding.variable() == handle)?),
                    0,
                ),
            };
            let place = self.declare(global.name.as_deref(), home, start, shape);
            self.globals.push(place);
        }
        module
            .functions
            .iter()
            .try_for_each(|(handle, function)| self.function(function, &kernel.info()[handle]))?;
        self.entry_point()
    }

    fn function(&mut self, function: &'k Function, info: &'k FunctionInfo) -> Option<()> {
        self.scope = Scope::of(function, info);
        let (entry, link) = (self.program.code.len(), self.allocate(1));
        let mut parameters = Vec::new();
        for argument in &function.arguments {
            let shape = self.shape(argument.ty);
            let space = self.module.types[argument.ty].inner.pointer_space();
            let register = self.allocate(if space.is_some() { 1 } else { shape.words() });
            let value = match space {
                None => Value::at(register, shape),
                // Such a pointer is passed as the number of the register that it points to.
                Some(AddressSpace::Function | AddressSpace::Private) => {
                    let place = self.declare(argument.name.as_deref(), Home::Registers, 0, shape);
                    Value::Pointer(Place { shift: register, ..place })
                }
                Some(_) => return None,
            };
            parameters.push(register);
            self.scope.arguments.push(value);
        }
        let shape = function.result.as_ref().map(|result| self.shape(result.ty));
        self.scope.result = self.allocate(shape.as_ref().map_or(0, Shape::words));
        self.body(function)?;
        self.program.code.push(Instruction::Return { link });
        let result = shape.map(|shape| (self.scope.result, shape));
        self.functions.push(Signature { entry, link, parameters, result });
        Some(())
    }

    fn entry_point(&mut self) -> Option<()> {
        let function = &self.kernel.entry_point().function;
        self.scope = Scope::of(function, self.kernel.info().get_entry_point(0));
        self.program.entry = self.program.code.len();
        for (handle, global) in self.module.global_variables.iter() {
            if global.space == AddressSpace::Private {
                let value = global.init.map(|init| self.constants[init.index()].clone());
                self.initialize(&self.globals[handle.index()].clone(), value)?;
            }
        }
        for argument in &function.arguments {
            let value = self.input(argument.ty, argument.binding.as_ref())?;
            self.scope.arguments.push(value);
        }
        self.body(function)?;
        self.program.code.push(Instruction::Exit);
        Some(())
    }

    fn body(&mut self, function: &'k Function) -> Option<()> {
        for (_, local) in function.local_variables.iter() {
            let shape = self.shape(local.ty);
            let start = self.allocate(shape.words());
            let place = self.declare(local.name.as_deref(), Home::Registers, start, shape);
            let value = self.optional_value(local.init)?;
            self.initialize(&place, value)?;
            self.scope.locals.push(place);
        }
        self.scope.end = self.label();
        self.block(&function.body, statement::Exits::default())?;
        self.put(self.scope.end);
        Some(())
    }

    /// An argument of the entry point: a built-in value, or a struct of them.
    fn input(&mut self, ty: Handle<Type>, binding: Option<&Binding>) -> Option<Value> {
        let Some(Binding::BuiltIn(built_in)) = binding else {
            let naga::TypeInner::Struct { members, .. } = &self.module.types[ty].inner else { return None };
            let members = members.iter().map(|member| self.input(member.ty, member.binding.as_ref()));
            let members = members.collect::<Option<Vec<_>>>()?;
            return self.compose(self.shape(ty), &members);
        };
        let size = self.kernel.threads();
        let unsigned = |register| Number { register, scalar: Scalar::U32 };
        let local = |compiler: &mut Self, axis: usize| {
            let along = move |[thread]: [u32; 1]| crate::interpret::position(thread, size)[axis];
            compiler.once(|compiler| compiler.map([unsigned(preset::THREAD)], along))
        };
        let along = |axis: u32| {
            let (group, side) = (unsigned(preset::GROUP + axis), size[axis as usize]);
            Some(match built_in {
                BuiltIn::LocalInvocationIndex => unsigned(preset::THREAD),
                BuiltIn::LocalInvocationId => local(self, axis as usize),
                BuiltIn::GlobalInvocationId => {
                    let local = local(self, axis as usize);
                    self.map([group, local], move |[group, local]: [u32; 2]| {
                        group.wrapping_mul(side).wrapping_add(local)
                    })
                }
                BuiltIn::WorkGroupId => group,
                BuiltIn::WorkGroupSize => self.constant(side),
                BuiltIn::NumWorkGroups => unsigned(preset::GRID + axis),
                _ => return None,
            })
        };
        let axes = if *built_in == BuiltIn::LocalInvocationIndex { 1 } else { 3 };
        (0..axes).map(along).collect::<Option<_>>().map(Value::Numbers)
    }

    fn shape(&self, ty: Handle<Type>) -> Shape {
        self.shapes[ty.index()].clone()
    }
}
