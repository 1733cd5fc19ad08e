//! A kernel in the form that the interpreter runs.
//!
//! Each instruction acts on all the active threads of a group at once. Values and private variables
//! live in registers of one word per thread. WGSL has no recursion, so every function has registers of
//! its own, and nothing is inlined: a program's size is linear in its source.

use naga::{AtomicFunction, Span};
use onchip_core::wgsl::Kernel;

use crate::interpret::Lanes;
use crate::shape::Shape;

/// The index of a register. An `f64` takes two in a row, the low word first.
pub(crate) type Register = u32;

/// The registers that the machine fills.
pub(crate) mod preset {
    use super::Register;

    pub const ZERO: Register = 0;
    /// The thread's linear index in its group.
    pub const THREAD: Register = 1;
    /// The first of three: the group's position in the grid.
    pub const GROUP: Register = 2;
    /// The first of three: the size of the grid.
    pub const GRID: Register = 5;
    /// The first of one for each binding: its size in words.
    pub const BINDING_WORDS: Register = 8;
}

/// An index into [`Program::labels`].
pub(crate) type Label = usize;

/// An instruction that touches only registers.
pub(crate) type Compute = Box<dyn Fn(&Lanes<'_>) + Send + Sync>;

pub(crate) enum Instruction {
    Compute(Compute),
    /// The entry of [`Program::accesses`] with this index.
    Access(usize),
    /// The entry of [`Program::barriers`] with this index.
    Barrier(usize),
    Jump(Label),
    /// The threads whose `condition` is false go to `otherwise`.
    Branch {
        condition: Register,
        otherwise: Label,
    },
    /// Jumps to a function, and leaves the place to come back to in its `link`.
    Call {
        entry: usize,
        link: Register,
    },
    Return {
        link: Register,
    },
    /// Comes before the entry of [`Program::repeats`] with this index.
    Begin(usize),
    /// Comes after each turn of that loop, or after that call.
    Step(usize),
    Exit,
}

/// Where a variable lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Home {
    Registers,
    Scratch,
    /// The kernel's binding with this index.
    Binding(usize),
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub home: Home,
    /// The first word that it takes in its home.
    pub start: u32,
    pub shape: Shape,
}

/// An index that is known only at run time, and the length to which it was clamped.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Subscript {
    pub index: Register,
    pub signed: bool,
    pub len: Register,
}

/// A part of a variable.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    /// An index into [`Program::variables`].
    pub variable: usize,
    /// The first word, in the variable's home, is `offset` plus the thread's value of `shift`.
    pub offset: u32,
    pub shift: Register,
    pub subscripts: Vec<Subscript>,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Load,
    Store,
    /// An atomic read-modify-write. The old value goes to `result`; a compare-exchange finds what to
    /// compare with in `expected`, and says whether it was there in the register after `result`.
    Update {
        function: AtomicFunction,
        signed: bool,
        expected: Register,
        result: Option<Register>,
    },
    /// Passes a pointer to a function, and touches nothing.
    Borrow,
}

/// One use of memory, or of registers through an index or a pointer.
#[derive(Debug)]
pub(crate) struct Access {
    pub action: Action,
    pub place: Place,
    /// The first register of the value that is loaded or stored, or the operand of an update.
    pub value: Register,
    pub span: Span,
}

impl Access {
    pub fn is_atomic(&self) -> bool {
        matches!(self.place.shape, Shape::Atomic(_))
    }

    /// Whether it reads an atomic, as a thread that waits for another does.
    pub fn polls(&self) -> bool {
        self.is_atomic() && matches!(self.action, Action::Load | Action::Update { result: Some(_), .. })
    }
}

#[derive(Debug)]
pub(crate) struct Barrier {
    pub orders: naga::Barrier,
    /// Whether it is a part of `workgroupUniformLoad`.
    pub implied: bool,
    pub span: Span,
}

/// A compiled WGSL kernel.
pub struct Program {
    pub(crate) kernel: Kernel,
    /// Computes the registers that are the same in every group.
    pub(crate) setup: Vec<Compute>,
    /// A function comes before those that call it, and its statements are in source order.
    pub(crate) code: Vec<Instruction>,
    pub(crate) entry: usize,
    /// Indices into `code`.
    pub(crate) labels: Vec<usize>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) accesses: Vec<Access>,
    pub(crate) barriers: Vec<Barrier>,
    /// The loops and calls: all that can make an instruction run more than once.
    pub(crate) repeats: Vec<Span>,
    pub(crate) registers: u32,
    pub(crate) scratch_words: u32,
}

impl Program {
    pub(crate) fn threads(&self) -> usize {
        self.kernel.threads().iter().product::<u32>() as usize
    }

    /// The size of the registers of a whole group.
    pub(crate) fn register_words(&self) -> u64 {
        u64::from(self.registers) * self.threads() as u64
    }

    pub(crate) fn variable(&self, access: &Access) -> &Variable {
        &self.variables[access.place.variable]
    }
}
