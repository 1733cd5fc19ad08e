//! Translates one function, and decides which of its expressions get a variable.
//!
//! WGSL evaluates an expression where naga emits it; C does so where its text stands. An expression with
//! one use therefore stays *pending* as text, to be pasted into that use. If a statement comes first,
//! which might change what it reads, it is saved in a variable ahead of that statement.

use std::collections::{BTreeMap, BTreeSet};

use naga::proc::TypeResolution;
use naga::valid::FunctionInfo;
use naga::{Constant, Expression, Function, GlobalVariable, Handle, LocalVariable, Scalar, TypeInner};

use super::code::{Code, Line, parenthesized};
use super::dialect::INLINE;
use super::names::Names;
use super::place::Place;
use super::types::Shape;
use super::{Callee, Writer};

/// An expression longer than this gets a variable. That keeps lines readable and nesting shallow.
const MAX_EXPRESSION_BYTES: usize = 90;

/// What an expression came to.
#[derive(Debug, Clone)]
pub(super) enum Value {
    Plain(Code),
    Pointer(Place),
}

/// The translation of one function.
pub(super) struct Body<'w, 'a> {
    pub w: &'w mut Writer<'a>,
    pub function: &'a Function,
    info: &'a FunctionInfo,
    pub names: Names,
    arguments: Vec<String>,
    locals: Vec<String>,
    /// The named scalar constants that it mentions.
    constants: BTreeMap<Handle<Constant>, String>,
    /// The module's variables that it or its callees use.
    pub globals: BTreeSet<Handle<GlobalVariable>>,
    /// The value of each variable that naga made for a `&&` or `||`, where C's operator can do instead.
    pub conditions: BTreeMap<Handle<LocalVariable>, Code>,
    is_constant: Vec<bool>,
    values: Vec<Option<Value>>,
    uses_left: Vec<usize>,
    pending: Vec<Handle<Expression>>,
    /// The statements so far of the innermost block.
    pub lines: Vec<Line>,
    /// What `continue` is in the innermost loop.
    pub next_turn: String,
}

/// Removes the `return` that naga puts at the end of each path through a function.
fn drop_last_returns(lines: &mut Vec<Line>) {
    match lines.last_mut() {
        Some(Line::Text(text)) if text == "return;" => drop(lines.pop()),
        Some(Line::If(_, accept, reject)) => [accept, reject].into_iter().for_each(drop_last_returns),
        _ => {}
    }
}

impl<'a> Writer<'a> {
    /// The definition of a function whose callees have been translated.
    pub(super) fn function(
        &mut self,
        function: &'a Function,
        info: &'a FunctionInfo,
        name: String,
    ) -> String {
        let mut body = Body::new(self, function, info);
        let mut statements = body.block(&function.body);
        drop_last_returns(&mut statements);
        let mut lines = body.declarations();
        lines.append(&mut statements);

        let Body { arguments, globals, .. } = body;
        let own = function.arguments.iter().zip(arguments);
        let mut parameters: Vec<_> =
            own.map(|(argument, name)| format!("{} {name}", self.type_name(argument.ty))).collect();
        parameters.extend(globals.iter().flat_map(|global| self.globals[global.index()].parameters()));
        let result = function.result.as_ref().map_or("void".into(), |result| self.type_name(result.ty));
        let head = parenthesized(&format!("{INLINE} {result} {name}"), &parameters);
        self.callees.push(Callee { name, globals });
        Line::definition(head, lines)
    }
}

impl<'w, 'a> Body<'w, 'a> {
    fn new(w: &'w mut Writer<'a>, function: &'a Function, info: &'a FunctionInfo) -> Self {
        let mut names = Names::within(&w.names);
        let mut claim = |name: &Option<String>| names.claim(name.as_deref().unwrap_or("condition"));
        let arguments = function.arguments.iter().map(|argument| claim(&argument.name)).collect();
        let locals = function.local_variables.iter().map(|(_, local)| claim(&local.name)).collect();
        let mut is_constant: Vec<bool> = Vec::new();
        for (_, expression) in function.expressions.iter() {
            is_constant.push(match expression {
                Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
                Expression::Splat { value, .. } => is_constant[value.index()],
                Expression::Compose { components, .. } => {
                    components.iter().all(|part| is_constant[part.index()])
                }
                _ => false,
            });
        }
        Self {
            w,
            function,
            info,
            names,
            arguments,
            locals,
            constants: BTreeMap::new(),
            globals: BTreeSet::new(),
            conditions: BTreeMap::new(),
            is_constant,
            values: vec![None; function.expressions.len()],
            uses_left: function.expressions.iter().map(|(handle, _)| info[handle].ref_count).collect(),
            pending: Vec::new(),
            lines: Vec::new(),
            next_turn: String::new(),
        }
    }

    /// The constants and variables at the top of the function.
    fn declarations(&mut self) -> Vec<Line> {
        let (module, mut variables) = (self.w.module, Vec::new());
        for (handle, local) in self.function.local_variables.iter() {
            if !self.conditions.contains_key(&handle) {
                let value = local.init.map(|init| self.take(init)).unwrap_or_else(|| self.w.zero(local.ty));
                let (ty, name) = (self.w.type_name(local.ty), &self.locals[handle.index()]);
                variables.push(Line::Text(format!("{ty} {name} = {value};")));
            }
        }
        let constants = self.constants.iter().map(|(&handle, name)| {
            let Constant { ty, init, .. } = module.constants[handle];
            let value = self.w.constant(&module.global_expressions, init);
            Line::Text(format!("const {} {name} = {value};", self.w.type_name(ty)))
        });
        constants.chain(variables).collect()
    }

    pub fn ty(&self, handle: Handle<Expression>) -> &'a TypeResolution {
        &self.info[handle].ty
    }

    pub fn inner(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.ty(handle).inner_with(&self.w.module.types)
    }

    /// The shape of an expression that validation has shown to be a scalar, a vector or a matrix.
    pub fn shape(&self, handle: Handle<Expression>) -> Shape {
        Shape::of(self.inner(handle)).unwrap_or(Scalar::U32.into())
    }

    /// Uses an expression once.
    pub fn take_value(&mut self, handle: Handle<Expression>) -> Value {
        let uses = &mut self.uses_left[handle.index()];
        *uses = uses.saturating_sub(1);
        if let Some(value) = &self.values[handle.index()] {
            return value.clone();
        }
        match self.function.expressions[handle] {
            Expression::FunctionArgument(i) => {
                let argument = Code::atom(&self.arguments[i as usize]);
                match self.inner(handle) {
                    TypeInner::Pointer { .. } => Value::Pointer(Place::private(argument.deref())),
                    _ => Value::Plain(argument),
                }
            }
            Expression::LocalVariable(local) => {
                Value::Pointer(Place::private(Code::atom(&self.locals[local.index()])))
            }
            Expression::GlobalVariable(global) => {
                self.globals.insert(global);
                Value::Pointer(self.w.globals[global.index()].place.clone())
            }
            _ => Value::Plain(self.constant(handle)),
        }
    }

    /// Uses an expression once, as a C value.
    pub fn take(&mut self, handle: Handle<Expression>) -> Code {
        match self.take_value(handle) {
            Value::Plain(code) => code,
            Value::Pointer(place) => place.code.address(),
        }
    }

    /// Uses an expression once, as text that may be repeated within one C expression.
    pub fn take_repeatable(&mut self, handle: Handle<Expression>) -> Code {
        let code = self.take(handle);
        if code.is_path() { code } else { self.save(handle, code) }
    }

    /// Uses a pointer once.
    pub fn take_place(&mut self, handle: Handle<Expression>) -> Place {
        match self.take_value(handle) {
            Value::Pointer(place) => place,
            Value::Plain(code) => Place::private(code.deref()),
        }
    }

    fn constant(&mut self, handle: Handle<Expression>) -> Code {
        let code = self.w.constant(&self.function.expressions, handle);
        if let Expression::Constant(named) = self.function.expressions[handle]
            && let (Some(name), TypeInner::Scalar(_)) =
                (&self.w.module.constants[named].name, self.inner(handle))
        {
            let name = self.constants.entry(named).or_insert_with(|| self.names.claim(name));
            return Code::atom(&*name).known(code.integer());
        }
        code
    }

    /// Declares a variable, named for the expression if that has a name.
    pub fn declare(&mut self, handle: Handle<Expression>, ty: &str, value: &Code) -> Code {
        let name = self.names.claim(self.function.named_expressions.get(&handle).map_or("t", String::as_str));
        self.lines.push(Line::Text(format!("{ty} {name} = {value};")));
        Code::atom(name)
    }

    /// Saves the value of an expression in a variable.
    pub fn save(&mut self, handle: Handle<Expression>, code: Code) -> Code {
        let ty = self.w.resolved_name(self.ty(handle));
        self.declare(handle, &format!("const {ty}"), &code)
    }

    /// Saves the result of a statement, which later expressions use.
    pub fn set_result(&mut self, handle: Handle<Expression>, code: Code) {
        self.values[handle.index()] = Some(Value::Plain(self.save(handle, code)));
    }

    pub fn is_used(&self, handle: Handle<Expression>) -> bool {
        self.uses_left[handle.index()] > 0
    }

    /// Evaluates an expression at the place where naga emits it.
    pub fn emit(&mut self, handle: Handle<Expression>) {
        if self.is_constant[handle.index()] {
            return;
        }
        let value = self.evaluate(handle);
        // C neither orders the atomic loads in one expression nor knows that they must not be repeated.
        let is_atomic = matches!(self.function.expressions[handle],
            Expression::Load { pointer } if self.atomic_type(pointer).is_some());
        let saves = is_atomic
            || self.function.named_expressions.contains_key(&handle)
            || match &value {
                Value::Plain(code) => {
                    self.uses_left[handle.index()] > 1 || code.text.len() > MAX_EXPRESSION_BYTES
                }
                Value::Pointer(place) => place.code.text.len() > MAX_EXPRESSION_BYTES,
            };
        self.values[handle.index()] = Some(value);
        if saves { self.settle(handle) } else { self.pending.push(handle) }
    }

    /// Keeps what an expression is now for the uses that it has left.
    fn settle(&mut self, handle: Handle<Expression>) {
        let value = self.values[handle.index()].take().filter(|_| self.is_used(handle));
        self.values[handle.index()] = value.map(|value| match value {
            Value::Plain(code) => Value::Plain(self.save(handle, code)),
            Value::Pointer(place) => Value::Pointer(self.fix(handle, place)),
        });
    }

    /// Saves the pending expressions, ahead of a statement.
    pub fn flush(&mut self) {
        std::mem::take(&mut self.pending).into_iter().for_each(|handle| self.settle(handle));
    }

    /// The statements that `write` adds, as a block of their own.
    pub fn nested<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> (Vec<Line>, R) {
        self.flush();
        let outer = std::mem::take(&mut self.lines);
        let result = write(self);
        self.flush();
        (std::mem::replace(&mut self.lines, outer), result)
    }
}
