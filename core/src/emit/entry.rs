//! The module's variables, and the kernel that sets them up and calls the WGSL entry point.
//!
//! The kernel's parameters are those of [`Signature::parameters`](super::Signature::parameters).

use naga::{
    AddressSpace, ArraySize, Binding, BuiltIn, GlobalVariable, Handle, Scalar, Span, Type, TypeInner,
};

use super::Writer;
use super::code::{Code, Line, parenthesized};
use super::names::Names;
use super::place::{Kind, Place};
use super::types::{Shape, is_runtime_sized};
use crate::native::Dialect;
use crate::wgsl::Access;
use crate::{Placement, Scratch, Space};

const ID: Shape = Shape::vector(3, Scalar::U32);

/// One of the module's variables, in C.
pub(super) struct Global {
    /// The variable, as functions see it.
    pub place: Place,
    /// The type and name of each parameter through which a function receives it.
    variables: Vec<(String, String)>,
    /// Whether the kernel holds the value itself, and so passes its address.
    held: bool,
    kernel_parameters: Vec<String>,
    /// What the kernel declares for it.
    setup: Vec<String>,
}

impl Global {
    pub fn parameters(&self) -> impl Iterator<Item = String> {
        self.variables.iter().map(|(ty, name)| format!("{ty} {name}"))
    }

    pub fn arguments(&self) -> impl Iterator<Item = Code> {
        self.variables.iter().map(|(_, name)| Code::atom(name))
    }

    /// Declares a pointer to `bytes`, which is an expression for a pointer to bytes.
    fn point(&mut self, ty: &str, name: &str, bytes: &Code) {
        let ty = format!("{}{ty}*", self.place.qualifier);
        self.setup.push(format!("{ty} {name} = {};", bytes.cast(&ty)));
        self.variables.push((ty, name.into()));
    }
}

fn offset(bytes: &Code, by: u64) -> Code {
    if by == 0 { bytes.clone() } else { bytes.binary("+", &Code::atom(by.to_string())) }
}

impl Writer<'_> {
    pub(super) fn global(
        &mut self,
        handle: Handle<GlobalVariable>,
        by_value: &[bool],
        names: &mut Names,
    ) -> Global {
        let (kernel, variable) = (self.kernel, &self.module.global_variables[handle]);
        let name = names.claim(variable.name.as_deref().unwrap_or_default());
        let place = Place::private(Code::atom(&name).deref());
        let mut global = Global {
            place,
            variables: Vec::new(),
            held: false,
            kernel_parameters: Vec::new(),
            setup: Vec::new(),
        };
        let binding =
            kernel.bindings().iter().zip(by_value).find(|(binding, _)| binding.variable() == handle);
        let scratch =
            kernel.scratch_variables().iter().zip(self.plan.arrays()).find(|(found, _)| **found == handle);
        match (binding, scratch) {
            (Some((binding, false)), _) => {
                self.buffer(&mut global, &name, variable.ty, binding.access(), names)
            }
            (_, Some((_, array))) => {
                global.place.qualifier = self.dialect.qualifier(array.space()).into();
                let ty = self.pointed_to(&mut global.place, &name, variable.ty);
                let block = if array.space() == Space::OnChip { "onchip_shared" } else { "onchip_slice" };
                global.point(&ty, &name, &offset(&Code::atom(block), self.plan.packed_offset(array)));
                self.divide(&mut global, &ty, array, names);
            }
            _ => {
                let ty = self.type_name(variable.ty);
                if variable.space == AddressSpace::Private {
                    let init = variable.init.map(|init| self.constant(&self.module.global_expressions, init));
                    global
                        .setup
                        .push(format!("{ty} {name} = {};", init.unwrap_or_else(|| self.zero(variable.ty))));
                } else {
                    global.place.qualifier = "const ".into();
                    global.kernel_parameters.push(format!("const {ty} {name}"));
                }
                global.held = true;
                global.variables.push((format!("{}{ty}*", global.place.qualifier), name));
            }
        }
        global
    }

    /// Gives a spilled array of elements `ty` its head on chip, if it has one.
    fn divide(&self, global: &mut Global, ty: &str, array: &Placement, names: &mut Names) {
        let bytes @ 1.. = array.head_bytes() else { return };
        let head = names.claim(&format!("{}_head", global.place.code));
        global.place.qualifier = self.dialect.qualifier(Space::OnChip).into();
        global.point(ty, &head, &offset(&Code::atom("onchip_shared"), self.plan.on_chip_bytes() - bytes));
        let [head_len, tail_len] = [bytes, array.bytes() - bytes]
            .map(|bytes| Code::uint((bytes / array.scratch().element().bytes()) as u32));
        global.place.kind = Kind::Divided { head: Code::atom(head), head_len, tail_len };
    }

    /// The type that the pointer `name` to a variable points to. For an array that is its element.
    fn pointed_to(&mut self, place: &mut Place, name: &str, ty: Handle<Type>) -> String {
        let TypeInner::Array { base, size: ArraySize::Constant(len), .. } = self.module.types[ty].inner
        else {
            return self.type_name(ty);
        };
        (place.code, place.kind) = (Code::atom(name), Kind::Elements(Code::uint(len.get())));
        self.element_name(base)
    }

    /// The offset and the element type of the runtime-sized array that a type is or ends in.
    fn tail(&self, ty: Handle<Type>) -> Option<(u64, Handle<Type>)> {
        match self.module.types[ty].inner {
            TypeInner::Array { base, size: ArraySize::Dynamic, .. } => Some((0, base)),
            TypeInner::Struct { ref members, .. } => {
                members.last().and_then(|last| Some((last.offset.into(), self.tail(last.ty)?.1)))
            }
            _ => None,
        }
    }

    fn buffer(
        &mut self,
        global: &mut Global,
        name: &str,
        ty: Handle<Type>,
        access: Access,
        names: &mut Names,
    ) {
        // Other threads write a writable buffer between barriers, which `restrict` would deny.
        let (constant, restrict) = match access {
            Access::ReadWrite => ("", ""),
            _ => ("const ", self.dialect.pick(" __restrict__", " restrict")),
        };
        let qualifier = format!("{}{constant}", self.dialect.qualifier(Space::Global));
        (global.place.qualifier, global.place.in_buffer) = (qualifier.clone(), true);

        // Each pointer into the buffer: its type, its name and its offset.
        let mut pointers = Vec::new();
        let tail = self.tail(ty);
        let len = tail.map(|_| names.claim(&format!("{name}_len")));
        if let Some(((at, element), len)) = tail.zip(len.as_ref().map(Code::atom)) {
            let elements = if at == 0 { name.into() } else { names.claim(&format!("{name}_elements")) };
            if is_runtime_sized(&self.module.types[ty].inner) {
                (global.place.code, global.place.kind) = (Code::atom(name), Kind::Elements(len));
            } else {
                global.place.kind = Kind::Header { elements: Code::atom(&elements), len };
            }
            pointers.extend((at > 0).then(|| (self.type_name(ty), name.into(), 0)));
            pointers.push((self.element_name(element), elements, at));
        } else {
            pointers.push((self.pointed_to(&mut global.place, name, ty), name.into(), 0));
        }

        let bytes = if self.dialect == Dialect::Cuda {
            let pointer = format!("{qualifier}{}*", pointers.remove(0).0);
            global.kernel_parameters.push(format!("{pointer}{restrict} {name}"));
            global.variables.push((pointer, name.into()));
            Code::atom(name).cast(&format!("{qualifier}unsigned char*"))
        } else {
            let [buffer, start] =
                ["buffer", "offset"].map(|part| Code::atom(names.claim(&format!("{name}_{part}"))));
            global.kernel_parameters.push(format!("{qualifier}uchar*{restrict} {buffer}, ulong {start}"));
            buffer.binary("+", &start)
        };
        pointers.iter().for_each(|(ty, name, at)| global.point(ty, name, &offset(&bytes, *at)));
        if let Some(len) = len {
            global.kernel_parameters.push(format!("uint {len}"));
            global.variables.push(("uint".into(), len));
        }
    }

    /// The definition of the kernel, once every function has been translated.
    pub(super) fn entry(&mut self, name: &str) -> String {
        let (dialect, threads) = (self.dialect, self.kernel.threads().iter().product::<u32>());
        let bindings = self.kernel.bindings().iter().map(|binding| &self.globals[binding.variable().index()]);
        let mut parameters: Vec<_> = bindings.flat_map(|global| global.kernel_parameters.clone()).collect();
        if self.plan.spills() {
            let spill = "__global uchar* onchip_spill, ulong onchip_spill_offset";
            parameters.push(dialect.pick("unsigned char* onchip_spill", spill).into());
        }
        parameters.push(
            "uint onchip_first_group, uint onchip_grid_x, uint onchip_grid_y, uint onchip_grid_z".into(),
        );

        let mut thread = dialect.pick(Code::atom("threadIdx.x"), Code::atom("get_local_id(0)").cast("uint"));
        if threads.is_power_of_two() {
            // The mask changes nothing, but shows the compiler that most clamps on scratch can go.
            thread = thread.binary("&", &Code::uint(threads - 1));
        }
        let mut lines = vec![Line::Text(format!("const uint onchip_thread = {thread};"))];
        self.scratch_blocks(threads, &mut lines);
        lines.extend(self.globals.iter().flat_map(|global| &global.setup).cloned().map(Line::Text));

        let mut arguments = Vec::new();
        for argument in &self.kernel.entry_point().function.arguments {
            arguments.push(self.input(argument.ty, argument.binding.as_ref(), &mut lines).text);
        }
        if let Some(callee) = self.callees.last() {
            for global in callee.globals.iter().map(|global| &self.globals[global.index()]) {
                arguments.extend(
                    global.arguments().map(|name| if global.held { name.address() } else { name }.text),
                );
            }
            lines.push(Line::Effect(parenthesized(&callee.name, &arguments)));
        }
        let start = dialect.pick(
            format!("extern \"C\" __global__ void __launch_bounds__({threads}) {name}"),
            format!("__kernel __attribute__((reqd_work_group_size({threads}, 1, 1))) void {name}"),
        );
        Line::definition(parenthesized(&start, &parameters), lines).trim_end().to_string() + "\n"
    }

    /// Declares the group's on-chip block and its slice of spill memory, and zeroes them.
    fn scratch_blocks(&self, threads: u32, lines: &mut Vec<Line>) {
        let (dialect, plan) = (self.dialect, self.plan);
        let each = |start: &str, end: u64, store: String| {
            let head = format!("for (uint i = {start}onchip_thread; i < {end}u; i += {threads}u)");
            Line::Block(head, vec![Line::Effect(store)])
        };
        let zero_vectors = |block: &str, space, count| {
            let zero = dialect.pick("make_uint4(0u, 0u, 0u, 0u)", "(uint4)(0u)");
            each("", count, format!("(({}uint4*){block})[i] = {zero}", dialect.qualifier(space)))
        };
        let (on_chip, mut zeroing) = (plan.on_chip_bytes(), Vec::new());
        if on_chip > 0 {
            lines.push(Line::Text(dialect.pick(
                "extern __shared__ __align__(16) unsigned char onchip_shared[];".into(),
                format!("__local uchar onchip_shared[{on_chip}] __attribute__((aligned(16)));"),
            )));
            let whole = on_chip / 16 * 16;
            zeroing.extend((whole > 0).then(|| zero_vectors("onchip_shared", Space::OnChip, whole / 16)));
            zeroing.extend(
                (whole < on_chip)
                    .then(|| each(&format!("{whole}u + "), on_chip, "onchip_shared[i] = 0".into())),
            );
        }
        if plan.spills() {
            let start = dialect.pick(
                "unsigned char* onchip_slice = onchip_spill + (size_t)blockIdx.x",
                "__global uchar* onchip_slice = onchip_spill + onchip_spill_offset + get_group_id(0)",
            );
            let bytes = plan.packed_slice_bytes();
            lines.push(Line::Text(format!("{start} * {}u;", bytes.next_multiple_of(Scratch::MAX_ALIGN))));
            zeroing.push(zero_vectors("onchip_slice", Space::Global, bytes.div_ceil(16)));
        }
        if self.kernel.needs_zeroed_scratch() {
            lines.append(&mut zeroing);
            lines.push(Line::Effect(dialect.barrier(plan.spills())));
        }
    }

    /// An argument of the entry point: a built-in value, or a struct of them.
    fn input(&mut self, ty: Handle<Type>, binding: Option<&Binding>, lines: &mut Vec<Line>) -> Code {
        match (binding, &self.module.types[ty].inner) {
            (Some(&Binding::BuiltIn(builtin)), _) => self.builtin(builtin, lines),
            (_, TypeInner::Struct { members, .. }) => {
                let parts = members
                    .iter()
                    .map(|member| self.input(member.ty, member.binding.as_ref(), lines))
                    .collect();
                self.compose(ty, parts)
            }
            _ => self.refuse(Span::UNDEFINED, "this input of the entry point"),
        }
    }

    /// A built-in value. Each is declared the first time that it is needed.
    fn builtin(&mut self, builtin: BuiltIn, lines: &mut Vec<Line>) -> Code {
        let (thread, size) = (Code::atom("onchip_thread"), self.kernel.threads());
        let (name, value) = match builtin {
            BuiltIn::LocalInvocationIndex => return thread,
            BuiltIn::WorkGroupSize => return self.build(ID, size.map(Code::uint).into()),
            BuiltIn::NumWorkGroups => {
                let sides = ["x", "y", "z"].map(|axis| Code::atom(format!("onchip_grid_{axis}")));
                ("onchip_grid", self.build(ID, sides.into()))
            }
            BuiltIn::LocalInvocationId => {
                let along = |axis: usize| {
                    let (step, rest) =
                        (size[..axis].iter().product(), size[axis + 1..].iter().product::<u32>());
                    let steps = if step > 1 { thread.binary("/", &Code::uint(step)) } else { thread.clone() };
                    match (size[axis], rest) {
                        (1, _) => Code::uint(0),
                        (_, 1) => steps,
                        (side, _) => steps.binary("%", &Code::uint(side)),
                    }
                };
                ("onchip_local_id", self.build(ID, (0..3).map(along).collect()))
            }
            BuiltIn::WorkGroupId => {
                let mut launched = [0, 1, 2].map(|axis| self.dialect.group_index(axis));
                launched[0] = Code::atom("onchip_first_group").binary("+", &launched[0]);
                let launched = self.build(ID, launched.into());
                let operands = [
                    self.declare_id("onchip_launched", &launched, lines),
                    self.builtin(BuiltIn::NumWorkGroups, lines),
                ];
                ("onchip_group_id", self.apply(ID, "group_id", &operands))
            }
            BuiltIn::GlobalInvocationId => {
                let group = self.builtin(BuiltIn::WorkGroupId, lines);
                let local = self.builtin(BuiltIn::LocalInvocationId, lines);
                let along = |axis: usize| match size[axis] {
                    1 => group.component(axis),
                    side => group
                        .component(axis)
                        .binary("*", &Code::uint(side))
                        .binary("+", &local.component(axis)),
                };
                ("onchip_global_id", self.build(ID, (0..3).map(along).collect()))
            }
            _ => return self.refuse(Span::UNDEFINED, "this built-in value"),
        };
        self.declare_id(name, &value, lines)
    }

    fn declare_id(&mut self, name: &str, value: &Code, lines: &mut Vec<Line>) -> Code {
        if self.defined.insert(name.into()) {
            lines.push(Line::Text(format!("const {ID} {name} = {value};")));
        }
        Code::atom(name)
    }
}
