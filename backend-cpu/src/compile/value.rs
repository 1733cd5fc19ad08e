//! Values, and the registers that hold them.

use naga::Scalar;

use super::{Compiler, MAX_REGISTERS};
use crate::interpret::{Lanes, Word};
use crate::program::{Instruction, Place, Register};
use crate::shape::{Shape, words_of};

/// A scalar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Number {
    pub register: Register,
    pub scalar: Scalar,
}

impl Number {
    /// Its words, as `u32`.
    pub fn words(self) -> impl Iterator<Item = Self> {
        (0..words_of(self.scalar))
            .map(move |word| Self { register: self.register + word, scalar: Scalar::U32 })
    }

    /// The same bits, as another type of the same size.
    pub fn cast(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }
}

/// The result of an expression. Its registers do not change while it is in scope.
#[derive(Debug, Clone)]
pub(super) enum Value {
    /// A scalar, or the components of a vector. Swizzling and composing these costs nothing.
    Numbers(Vec<Number>),
    /// A matrix, array or struct, laid out as in memory from this register on.
    Block(Register, Shape),
    Pointer(Place),
}

impl Value {
    /// The value that is laid out from `first` on.
    pub fn at(first: Register, shape: Shape) -> Self {
        match shape {
            Shape::Numbers { scalar, len } => Self::Numbers(
                (0..len).map(|i| Number { register: first + i * words_of(scalar), scalar }).collect(),
            ),
            Shape::Atomic(scalar) => Number { register: first, scalar }.into(),
            _ => Self::Block(first, shape),
        }
    }

    pub fn shape(&self) -> Option<Shape> {
        match self {
            Self::Numbers(numbers) => {
                Some(Shape::Numbers { scalar: numbers.first()?.scalar, len: numbers.len() as u32 })
            }
            Self::Block(_, shape) => Some(shape.clone()),
            Self::Pointer(_) => None,
        }
    }

    pub fn numbers(&self) -> Option<&[Number]> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    /// A member, element, column or component.
    pub fn part(&self, index: u32) -> Option<Self> {
        match self {
            Self::Numbers(numbers) => numbers.get(index as usize).copied().map(Self::from),
            Self::Block(first, shape) => {
                shape.part(index).map(|(offset, shape)| Self::at(first + offset, shape))
            }
            Self::Pointer(_) => None,
        }
    }

    /// The columns of a matrix. A scalar or a vector is one column.
    pub fn columns(&self) -> Option<Vec<Vec<Number>>> {
        match self {
            Self::Numbers(numbers) => Some(vec![numbers.clone()]),
            _ => (0..4).map_while(|i| self.part(i)).map(|column| column.numbers().map(Vec::from)).collect(),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Numbers(vec![number])
    }
}

impl Compiler<'_> {
    /// The first of `words` new registers, which hold zero until they are written.
    pub(super) fn allocate(&mut self, words: u32) -> Register {
        let first = self.program.registers;
        self.program.registers = first.saturating_add(words).min(MAX_REGISTERS);
        first
    }

    pub(super) fn compute(&mut self, compute: impl Fn(&Lanes<'_>) + Send + Sync + 'static) {
        if self.in_setup {
            self.program.setup.push(Box::new(compute));
        } else {
            self.program.code.push(Instruction::Compute(Box::new(compute)));
        }
    }

    /// Compiles something that is the same in every group.
    pub(super) fn once<R>(&mut self, compile: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.in_setup, true);
        let result = compile(self);
        self.in_setup = outer;
        result
    }

    pub(super) fn constant(&mut self, word: u32) -> Number {
        let register = self.words.get(&word).copied().unwrap_or_else(|| {
            let register = self.allocate(1);
            self.once(|compiler| compiler.compute(move |lanes| lanes.fill(register, word)));
            self.words.insert(word, register);
            register
        });
        Number { register, scalar: Scalar::U32 }
    }

    /// Applies `f` for each thread. The operands are taken as `A`, whatever their types.
    pub(super) fn map<const N: usize, A: Word, R: Word>(
        &mut self,
        operands: [Number; N],
        f: impl Fn([A; N]) -> R + Copy + Send + Sync + 'static,
    ) -> Number {
        let (register, from) = (self.allocate(words_of(R::SCALAR)), operands.map(|number| number.register));
        self.compute(move |lanes| lanes.map(register, from, f));
        Number { register, scalar: R::SCALAR }
    }

    /// Applies `f` to the components of vectors in turn. A scalar among them stands for each component.
    pub(super) fn zip<const N: usize>(
        &mut self,
        operands: [&[Number]; N],
        mut f: impl FnMut(&mut Self, [Number; N]) -> Option<Number>,
    ) -> Option<Vec<Number>> {
        let len = operands.iter().map(|numbers| numbers.len()).max()?;
        (0..len).map(|i| f(self, operands.map(|numbers| numbers[i % numbers.len()]))).collect()
    }

    /// Copies `words` registers.
    pub(super) fn copy(&mut self, to: Register, from: Register, words: u32) {
        self.compute(move |lanes| (0..words).for_each(|word| lanes.assign(to + word, from + word)));
    }

    /// Lays a value out from `first` on.
    pub(super) fn assign(&mut self, first: Register, value: &Value) -> Option<()> {
        if let Value::Block(from, shape) = value {
            self.copy(first, *from, shape.words());
        } else {
            let words = value.numbers()?.iter().flat_map(|number| number.words());
            (first..).zip(words).for_each(|(to, word)| self.copy(to, word.register, 1));
        }
        Some(())
    }

    /// The first of a run of registers in which the value is laid out.
    pub(super) fn lay_out(&mut self, value: &Value) -> Option<Register> {
        let shape = value.shape()?;
        let first =
            if let Value::Block(first, _) = value { *first } else { value.numbers()?.first()?.register };
        if Value::at(first, shape.clone()).numbers() == value.numbers() {
            return Some(first);
        }
        let first = self.allocate(shape.words());
        self.assign(first, value).map(|()| first)
    }

    /// A scalar from its words.
    pub(super) fn join(&mut self, words: &[Number], scalar: Scalar) -> Option<Number> {
        Some(Number { register: self.lay_out(&Value::Numbers(words.to_vec()))?, scalar })
    }

    pub(super) fn compose(&mut self, shape: Shape, parts: &[Value]) -> Option<Value> {
        if let Shape::Numbers { .. } = shape {
            return Some(Value::Numbers(
                parts.iter().map(Value::numbers).collect::<Option<Vec<_>>>()?.concat(),
            ));
        }
        let first = self.allocate(shape.words());
        (0..).zip(parts).try_for_each(|(index, part)| self.assign(first + shape.part(index)?.0, part))?;
        Some(Value::Block(first, shape))
    }

    /// A matrix or, from one column, a scalar or a vector.
    pub(super) fn compose_columns(&mut self, mut columns: Vec<Vec<Number>>) -> Option<Value> {
        if columns.len() == 1 {
            return columns.pop().map(Value::Numbers);
        }
        let first = columns.first()?;
        let shape = Shape::matrix(first.first()?.scalar, columns.len() as u32, first.len() as u32);
        self.compose(shape, &columns.into_iter().map(Value::Numbers).collect::<Vec<_>>())
    }
}
