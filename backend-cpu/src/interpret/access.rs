//! Loads, stores and atomic updates.

use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicU32, fence};

use naga::AtomicFunction;

use super::Lanes;
use crate::program::{Access, Action, Register, preset};

/// The memory of a binding, or a group's scratch.
#[derive(Clone, Copy)]
pub(crate) enum Words<'a> {
    ReadOnly(&'a [u32]),
    /// Groups run in parallel, and a kernel may have races, so every access is atomic.
    Shared(&'a [AtomicU32]),
}

impl<'a> Words<'a> {
    pub fn shared(words: &'a mut [u32]) -> Self {
        const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
        // SAFETY: `AtomicU32` has the size, the alignment and the valid bits of `u32`, and the exclusive
        // borrow rules out any other access for as long as the result lives.
        Self::Shared(unsafe { &*(std::ptr::from_mut(words) as *const [AtomicU32]) })
    }

    pub fn len(self) -> usize {
        match self {
            Self::ReadOnly(words) => words.len(),
            Self::Shared(words) => words.len(),
        }
    }

    pub fn to_vec(self) -> Vec<u32> {
        match self {
            Self::ReadOnly(words) => words.to_vec(),
            Self::Shared(words) => words.iter().map(|word| word.load(Relaxed)).collect(),
        }
    }

    pub fn slice(self, range: std::ops::Range<usize>) -> Self {
        match self {
            Self::ReadOnly(words) => Self::ReadOnly(&words[range]),
            Self::Shared(words) => Self::Shared(&words[range]),
        }
    }
}

/// Calls `visit` with each word of an access: its offset before the shift, and its register.
fn for_each_word(access: &Access, mut visit: impl FnMut(u32, Register)) {
    access.place.shape.for_each_field(0, &mut |start, words| {
        (start..start + words).for_each(|word| visit(access.place.offset + word, access.value + word));
    });
}

/// Performs an access to a variable that lives in registers.
pub(super) fn in_registers(access: &Access, lanes: &Lanes<'_>) {
    let shift = lanes.row(access.place.shift);
    for_each_word(access, |offset, value| {
        let (value, held) = (lanes.row(value), |lane: usize| &lanes.row(offset + shift[lane].get())[lane]);
        match access.action {
            Action::Load => lanes.for_each(|lane| value[lane].set(held(lane).get())),
            Action::Store => lanes.for_each(|lane| held(lane).set(value[lane].get())),
            Action::Update { .. } | Action::Borrow => {}
        }
    });
}

/// Performs an access to memory. Subscripts were clamped, so it stays within its variable.
pub(super) fn in_memory(access: &Access, lanes: &Lanes<'_>, memory: Words<'_>) {
    // WGSL's atomics order nothing, but kernels that lean on them work on most GPUs, and so they do here.
    let order = || {
        if access.is_atomic() {
            fence(AcqRel);
        }
    };
    order();
    let shift = lanes.row(access.place.shift);
    for_each_word(access, |offset, value| {
        let at = |lane: usize| offset as usize + shift[lane].get() as usize;
        let row = lanes.row(value);
        match (access.action, memory) {
            (Action::Load, Words::ReadOnly(words)) if access.place.shift == preset::ZERO => {
                lanes.fill(value, words[offset as usize]);
            }
            (Action::Load, Words::ReadOnly(words)) => lanes.for_each(|lane| row[lane].set(words[at(lane)])),
            (Action::Load, Words::Shared(words)) => {
                lanes.for_each(|lane| row[lane].set(words[at(lane)].load(Relaxed)))
            }
            (Action::Store, Words::Shared(words)) => {
                lanes.for_each(|lane| words[at(lane)].store(row[lane].get(), Relaxed));
            }
            (Action::Update { function, signed, expected, result }, Words::Shared(words)) => {
                lanes.for_each(|lane| {
                    let expected = lanes.row(expected)[lane].get();
                    let old = update(&words[at(lane)], function, signed, row[lane].get(), expected);
                    if let Some(result) = result {
                        lanes.row(result)[lane].set(old);
                        lanes.row(result + 1)[lane].set((old == expected).into());
                    }
                })
            }
            (Action::Borrow, _) | (_, Words::ReadOnly(_)) => {}
        }
    });
    order();
}

fn update(word: &AtomicU32, function: AtomicFunction, signed: bool, operand: u32, expected: u32) -> u32 {
    let keep_signed = |keep: fn(i32, i32) -> i32| {
        word.update(Relaxed, Relaxed, |old| keep(old.cast_signed(), operand.cast_signed()).cast_unsigned())
    };
    match function {
        AtomicFunction::Add => word.fetch_add(operand, Relaxed),
        AtomicFunction::Subtract => word.fetch_sub(operand, Relaxed),
        AtomicFunction::And => word.fetch_and(operand, Relaxed),
        AtomicFunction::ExclusiveOr => word.fetch_xor(operand, Relaxed),
        AtomicFunction::InclusiveOr => word.fetch_or(operand, Relaxed),
        AtomicFunction::Min if signed => keep_signed(i32::min),
        AtomicFunction::Max if signed => keep_signed(i32::max),
        AtomicFunction::Min => word.fetch_min(operand, Relaxed),
        AtomicFunction::Max => word.fetch_max(operand, Relaxed),
        AtomicFunction::Exchange { compare: None } => word.swap(operand, Relaxed),
        AtomicFunction::Exchange { compare: Some(_) } => {
            word.compare_exchange(expected, operand, Relaxed, Relaxed).unwrap_or_else(|old| old)
        }
    }
}
