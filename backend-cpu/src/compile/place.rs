//! Variables, and pointers into them.

use naga::Scalar;

use super::Compiler;
use super::value::{Number, Value};
use crate::program::{Access, Action, Home, Instruction, Place, Register, Subscript, Variable, preset};
use crate::shape::Shape;

impl Compiler<'_> {
    pub(super) fn declare(&mut self, name: Option<&str>, home: Home, start: u32, shape: Shape) -> Place {
        let variable = self.program.variables.len();
        self.program.variables.push(Variable {
            name: name.unwrap_or_default().into(),
            home,
            start,
            shape: shape.clone(),
        });
        Place { variable, offset: start, shift: preset::ZERO, subscripts: Vec::new(), shape }
    }

    /// Gives a private variable its first value, or zero.
    pub(super) fn initialize(&mut self, place: &Place, value: Option<Value>) -> Option<()> {
        if let Some(value) = value {
            return self.assign(place.offset, &value);
        }
        let (first, words) = (place.offset, place.shape.words());
        self.compute(move |lanes| (first..first + words).for_each(|register| lanes.fill(register, 0)));
        Some(())
    }

    /// A member or an element whose index is a constant.
    pub(super) fn part_of(&mut self, place: Place, index: u32) -> Option<Place> {
        match place.shape.part(index) {
            Some((offset, shape)) => Some(Place { offset: place.offset + offset, shape, ..place }),
            None => {
                let index = self.constant(index);
                self.element_of(place, index)
            }
        }
    }

    /// An element whose index is clamped to the array. A negative index counts as a large one.
    pub(super) fn element_of(&mut self, mut place: Place, index: Number) -> Option<Place> {
        let (element, stride, _) = place.shape.elements()?;
        let len = self.len_of(&place)?;
        let outer = Number { register: place.shift, scalar: Scalar::U32 };
        let clamp = move |[outer, index, len]: [u32; 3]| {
            outer.wrapping_add(index.min(len.wrapping_sub(1)).wrapping_mul(stride))
        };
        place.shift = self.map([outer, index, len], clamp).register;
        place.subscripts.push(Subscript {
            index: index.register,
            signed: index.scalar == Scalar::I32,
            len: len.register,
        });
        Some(Place { shape: element, ..place })
    }

    /// The number of elements. A runtime-sized array has at least one, or the launch would be refused.
    pub(super) fn len_of(&mut self, place: &Place) -> Option<Number> {
        match (place.shape.elements()?, self.program.variables[place.variable].home) {
            ((_, _, Some(len)), _) => Some(self.constant(len)),
            ((_, stride, None), Home::Binding(binding)) => {
                let words = Number { register: preset::BINDING_WORDS + binding as u32, scalar: Scalar::U32 };
                let start = place.offset;
                Some(self.once(|compiler| {
                    compiler.map([words], move |[words]: [u32; 1]| (words - start) / stride)
                }))
            }
            _ => None,
        }
    }

    /// Whether a place is the same registers for every thread.
    fn is_fixed_register(&self, place: &Place) -> bool {
        place.shift == preset::ZERO && self.program.variables[place.variable].home == Home::Registers
    }

    pub(super) fn load(&mut self, place: Place) -> Value {
        let (first, shape) = (self.allocate(place.shape.words()), place.shape.clone());
        if self.is_fixed_register(&place) {
            self.copy(first, place.offset, shape.words());
        } else {
            self.access(Action::Load, place, first);
        }
        Value::at(first, shape)
    }

    pub(super) fn store(&mut self, place: Place, value: &Value) -> Option<()> {
        if self.is_fixed_register(&place) {
            return self.assign(place.offset, value);
        }
        let first = self.lay_out(value)?;
        self.access(Action::Store, place, first);
        Some(())
    }

    /// The number of the register that a pointer argument points to.
    pub(super) fn borrow(&mut self, place: Place) -> Number {
        let (offset, shift) = (place.offset, Number { register: place.shift, scalar: Scalar::U32 });
        if !place.subscripts.is_empty() {
            self.access(Action::Borrow, place, preset::ZERO);
        }
        self.map([shift], move |[shift]: [u32; 1]| shift.wrapping_add(offset))
    }

    pub(super) fn access(&mut self, action: Action, place: Place, value: Register) {
        self.program.code.push(Instruction::Access(self.program.accesses.len()));
        self.program.accesses.push(Access { action, place, value, span: self.span });
    }
}
