//! Pointers, indexing, loads and stores. Every index is clamped to its own array.

use naga::proc::TypeResolution;
use naga::{ArraySize, Expression, Handle, Scalar, Type, TypeInner};

use super::Writer;
use super::code::{Code, Line};
use super::dialect::INLINE;
use super::function::{Body, Value};
use super::types::Shape;
use crate::Space;

/// What a WGSL pointer points to.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub code: Code,
    pub kind: Kind,
    /// What comes before the type in a C pointer to it.
    pub qualifier: String,
    /// Whether it is in a buffer, whose padding a store must leave alone.
    pub in_buffer: bool,
    /// Whether `code` names the same memory whenever it is evaluated.
    pub fixed: bool,
}

/// How the code of a [`Place`] reaches the memory.
#[derive(Debug, Clone)]
pub(super) enum Kind {
    /// It is an lvalue.
    Object,
    /// It points to the first of this many elements of an array.
    Elements(Code),
    /// It is an lvalue for a struct without its runtime-sized array, which has a pointer and a length.
    Header { elements: Code, len: Code },
    /// It is an lvalue for a vector of this size, and this index picks the component.
    Component(usize, Code),
    /// It points to the last `tail_len` numbers of an array, whose first `head_len` are at `head`.
    Divided { head: Code, head_len: Code, tail_len: Code },
    /// It is an lvalue for an element of such an array, unless that is `in_head`, where `head` is.
    Either { in_head: Code, head: Code },
}

impl Place {
    /// An object in a thread's own memory.
    pub fn private(code: Code) -> Self {
        Self { code, kind: Kind::Object, qualifier: String::new(), in_buffer: false, fixed: true }
    }
}

pub(super) fn element(elements: &Code, index: &Code, padded: bool) -> Code {
    if padded { elements.index(index).member("v") } else { elements.index(index) }
}

/// `index`, or the last index if it is not below `len`. No array is empty.
fn clamp(index: &Code, len: &Code) -> Code {
    match (index.integer(), len.integer()) {
        (Some(0), _) => Code::atom("0"),
        (Some(index), Some(len)) => Code::atom(index.min(len - 1).to_string()),
        (_, Some(len)) => Code::call("min", &[index.clone(), Code::uint((len - 1) as u32)]),
        _ => Code::call("min", &[index.clone(), len.binary("-", &Code::uint(1))]),
    }
}

/// The component of `vector` at `index`, by comparisons, which keep a vector in registers.
fn pick(vector: &Code, size: usize, index: &Code) -> Code {
    let choose =
        |rest: Code, i| index.binary("==", &Code::uint(i as u32)).choose(&vector.component(i), &rest);
    (0..size - 1).rev().fold(vector.component(size - 1), choose)
}

impl Body<'_, '_> {
    /// The type that a pointer points to, or the type of any other expression.
    fn pointee(&self, handle: Handle<Expression>) -> TypeResolution {
        self.inner(handle).pointer_base_type().unwrap_or_else(|| self.ty(handle).clone())
    }

    /// Uses an index once, as a `uint`. A negative one becomes too large, so one comparison clamps it.
    pub fn take_index(&mut self, handle: Handle<Expression>) -> Code {
        let index = self.take(handle);
        match (self.shape(handle).scalar, index.integer()) {
            (Scalar::U32, _) => index,
            (_, Some(known)) => Code::uint(known as u32),
            _ => index.cast("uint"),
        }
    }

    /// A part of the value `base`, or a pointer to a part of what `base` points to.
    pub fn access(&mut self, base: Handle<Expression>, index: Code) -> Value {
        let ty = self.pointee(base);
        let picked_from = match *ty.inner_with(&self.w.module.types) {
            TypeInner::Vector { size, .. } if index.integer().is_none() => Some(size as usize),
            _ => None,
        };
        if self.inner(base).pointer_space().is_none() {
            let whole = if picked_from.is_some() { self.take_repeatable(base) } else { self.take(base) };
            return Value::Plain(match picked_from {
                Some(size) => pick(&whole, size, &self.save_index("component", &index)),
                None => self.w.part(&whole, &ty, &index),
            });
        }
        let place = self.take_place(base);
        if let Some(size) = picked_from {
            let vector = self.fix(base, place);
            return Value::Pointer(Place {
                kind: Kind::Component(size, self.save_index("component", &index)),
                ..vector
            });
        }
        if let Kind::Divided { head, head_len, tail_len } = &place.kind {
            // The test bounds an index into the head, so only the tail clamps.
            let index = self.save_index("index", &index);
            let kind = Kind::Either { in_head: index.binary("<", head_len), head: head.index(&index) };
            let code = place.code.index(&clamp(&index.binary("-", head_len), tail_len));
            return Value::Pointer(Place { code, kind, ..place });
        }
        let fields = ty.handle().map_or(0, |ty| self.w.fields(ty).len() as i64);
        let (code, kind) = match (&place.kind, ty.inner_with(&self.w.module.types)) {
            (Kind::Elements(len), &TypeInner::Array { base, .. }) => {
                (element(&place.code, &clamp(&index, len), self.w.is_padded(base)), Kind::Object)
            }
            (Kind::Header { elements, len }, _) if index.integer() == Some(fields) => {
                (elements.clone(), Kind::Elements(len.clone()))
            }
            _ => (self.w.part(&place.code, &ty, &index), Kind::Object),
        };
        Value::Pointer(Place { code, kind, fixed: place.fixed && index.integer().is_some(), ..place })
    }

    fn save_index(&mut self, name: &str, index: &Code) -> Code {
        let name = self.names.claim(name);
        self.lines.push(Line::Text(format!("const uint {name} = {index};")));
        Code::atom(name)
    }

    /// The place that `pointer` points to now, whatever happens to its indices later.
    pub fn fix(&mut self, pointer: Handle<Expression>, place: Place) -> Place {
        if place.fixed {
            return place;
        }
        let ty = format!("{}{}*", place.qualifier, self.w.resolved_name(&self.pointee(pointer)));
        Place { code: self.declare(pointer, &ty, &place.code.address()).deref(), fixed: true, ..place }
    }

    /// An lvalue for all of a place.
    fn object(&mut self, pointer: Handle<Expression>, place: &Place) -> Code {
        match &place.kind {
            Kind::Elements(_) => {
                let array = self.w.resolved_name(&self.pointee(pointer));
                place.code.cast(&format!("{}{array}*", place.qualifier)).deref()
            }
            Kind::Component(size, index) => pick(&place.code, *size, index),
            Kind::Either { in_head, head } => in_head.choose(head, &place.code),
            Kind::Object | Kind::Header { .. } | Kind::Divided { .. } => place.code.clone(),
        }
    }

    /// The type of the atomic that a pointer points to, if it does.
    pub fn atomic_type(&mut self, pointer: Handle<Expression>) -> Option<String> {
        match *self.pointee(pointer).inner_with(&self.w.module.types) {
            TypeInner::Atomic(scalar) => Some(self.w.shape_name(scalar.into())),
            _ => None,
        }
    }

    pub fn load(&mut self, pointer: Handle<Expression>) -> Code {
        let place = self.take_place(pointer);
        let object = self.object(pointer, &place);
        match self.atomic_type(pointer).filter(|_| !place.qualifier.contains("const")) {
            // OpenCL 1.2 has no atomic load or store, and a volatile one would race.
            Some(ty) => self.w.dialect.pick(
                object.address().cast(&format!("volatile {ty}*")).deref(),
                Code::call("atomic_or", &[object.address(), Code::atom("0").cast(&ty)]),
            ),
            None => object,
        }
    }

    pub fn store(&mut self, pointer: Handle<Expression>, value: Handle<Expression>) -> Line {
        let place = self.take_place(pointer);
        if let Kind::Component(size, index) = &place.kind {
            let value = self.take_repeatable(value);
            let assign = |i| Line::Effect(format!("{} = {value}", place.code.component(i)));
            let choose =
                |rest, i| Line::If(index.binary("==", &Code::uint(i as u32)), vec![assign(i)], vec![rest]);
            return (0..size - 1).rev().fold(assign(size - 1), choose);
        }
        if let Kind::Either { in_head, head } = place.kind {
            // A choice between the two lvalues would hide their spaces from the compiler.
            let value = self.take_repeatable(value);
            let assign = |to| vec![Line::Effect(format!("{to} = {value}"))];
            return Line::If(in_head, assign(head), assign(place.code));
        }
        let (object, code) = (self.object(pointer, &place), self.take(value));
        if let Some(ty) = self.atomic_type(pointer) {
            let address = object.address();
            return Line::Effect(self.w.dialect.pick(
                format!("{} = {code}", address.cast(&format!("volatile {ty}*")).deref()),
                format!("atomic_xchg({address}, {code})"),
            ));
        }
        Line::Effect(match (self.pointee(pointer).handle(), self.update(pointer, value, &object, &code)) {
            (_, Some(update)) => update,
            (Some(ty), _) if place.in_buffer => self.w.store_in_buffer(ty, &object, &code),
            _ => format!("{object} = {code}"),
        })
    }

    /// `object += ...` and the like, if that is what storing `value` comes to.
    fn update(
        &self,
        pointer: Handle<Expression>,
        value: Handle<Expression>,
        object: &Code,
        code: &Code,
    ) -> Option<String> {
        let expressions = &self.function.expressions;
        let Expression::Binary { left, .. } = expressions[value] else { return None };
        let (operator, right) = code.text.strip_prefix(&object.text)?.strip_prefix(' ')?.split_once(' ')?;
        let loads_itself = matches!(expressions[left], Expression::Load { pointer: from } if from == pointer);
        (loads_itself && ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"].contains(&operator))
            .then(|| format!("{object} {operator}= {right}"))
    }
}

impl Writer<'_> {
    /// A member, an element, a column or a known component of `whole`.
    fn part(&mut self, whole: &Code, ty: &TypeResolution, index: &Code) -> Code {
        let known = index.integer().unwrap_or(0) as usize;
        let at = |len: u32, padded| element(&whole.member("at"), &clamp(index, &Code::uint(len)), padded);
        match (ty.inner_with(&self.module.types), ty.handle()) {
            (&TypeInner::Vector { size, .. }, _) => whole.component(known.min(size as usize - 1)),
            (&TypeInner::Matrix { columns, rows, .. }, _) => at(columns as u32, rows as u32 == 3),
            (&TypeInner::Array { base, size: ArraySize::Constant(len), .. }, _) => {
                at(len.get(), self.is_padded(base))
            }
            (_, ty) => match ty.map(|ty| self.fields(ty)).unwrap_or_default().get(known) {
                Some(field) => whole.member(&field.name),
                None => self.refuse(naga::Span::UNDEFINED, "indexing this type"),
            },
        }
    }

    fn has_padding(&self, ty: Handle<Type>) -> bool {
        match self.module.types[ty].inner {
            TypeInner::Matrix { rows, .. } => rows as u32 == 3,
            TypeInner::Array { base, .. } => self.is_padded(base) || self.has_padding(base),
            _ => self.fields(ty).iter().any(|field| field.padding > 0 || self.has_padding(field.ty)),
        }
    }

    /// An assignment that writes none of the padding in `to`.
    fn store_in_buffer(&mut self, ty: Handle<Type>, to: &Code, from: &Code) -> String {
        if !self.has_padding(ty) {
            return format!("{to} = {from}");
        }
        let type_name = self.type_name(ty);
        let name = format!("onchip_store_{type_name}");
        if self.defined.insert(name.clone()) {
            let body = self.store_parts(ty, &Code::atom("onchip_to").deref(), &Code::atom("onchip_from"));
            let global = self.dialect.qualifier(Space::Global);
            let head =
                format!("{INLINE} void {name}({global}{type_name}* onchip_to, {type_name} onchip_from)");
            self.helpers += &Line::definition(head, body);
        }
        Code::call(&name, &[to.address(), from.clone()]).text
    }

    fn store_parts(&mut self, ty: Handle<Type>, to: &Code, from: &Code) -> Vec<Line> {
        let each = |len: u32, store| {
            vec![Line::Block(format!("for (uint i = 0u; i < {len}u; i += 1u)"), vec![Line::Effect(store)])]
        };
        let at = |whole: &Code, padded| element(&whole.member("at"), &Code::atom("i"), padded);
        let inner = &self.module.types[ty].inner;
        match (inner, Shape::of(inner)) {
            (_, Some(matrix)) => {
                each(matrix.columns as u32, format!("{} = {}", at(to, true), at(from, true)))
            }
            (&TypeInner::Array { base, size: ArraySize::Constant(len), .. }, _) => {
                let padded = self.is_padded(base);
                each(len.get(), self.store_in_buffer(base, &at(to, padded), &at(from, padded)))
            }
            _ => (self.fields(ty).iter())
                .map(|field| {
                    self.store_in_buffer(field.ty, &to.member(&field.name), &from.member(&field.name))
                })
                .map(Line::Effect)
                .collect(),
        }
    }
}
