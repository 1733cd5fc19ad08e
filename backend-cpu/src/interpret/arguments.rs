//! Borrows the memory behind a launch's arguments.

use std::ops::Range;

use onchip_core::backend::{Argument, Span};
use onchip_core::wgsl::{Access, Kernel};
use onchip_core::{Error, Result};

use super::Words;
use crate::memory::{self, Memory, Ref, RefMut};

/// The memory behind one or more arguments.
enum Loan<'a> {
    Value(Vec<u32>),
    Read(Ref<'a, u32>),
    Write(RefMut<'a, u32>),
}

/// Calls `run` with the words of each of the kernel's bindings.
pub(crate) fn with_bindings(
    kernel: &Kernel,
    arguments: &[Argument<'_, Memory>],
    run: impl FnOnce(&[Words<'_>]) -> Result<()>,
) -> Result<()> {
    let spans = || {
        arguments.iter().zip(kernel.bindings()).filter_map(|(argument, binding)| match argument {
            Argument::Memory(span) => Some((*span, binding.access() == Access::ReadWrite)),
            Argument::Value(_) => None,
        })
    };
    // Arguments may be ranges of one allocation, which can be borrowed only once.
    let mut loans: Vec<(Option<&Memory>, Loan<'_>)> = Vec::new();
    let mut ranges: Vec<(usize, Range<usize>)> = Vec::new();
    for argument in arguments {
        let span = match *argument {
            Argument::Memory(span) => span,
            Argument::Value(bytes) => {
                ranges.push((loans.len(), 0..bytes.len() / 4));
                loans.push((None, Loan::Value(bytemuck::pod_collect_to_vec(bytes))));
                continue;
            }
        };
        Error::check_limit("launch", "bytes in one binding", span.bytes, 4 * u64::from(u32::MAX))?;
        let same = |memory: &Memory| std::ptr::eq(memory, span.memory);
        let loan = loans.iter().position(|(memory, _)| memory.is_some_and(same)).unwrap_or(loans.len());
        ranges.push((loan, (span.offset / 4) as usize..((span.offset + span.bytes) / 4) as usize));
        if loan == loans.len() {
            let (end, written) = spans()
                .filter(|(other, _)| same(other.memory))
                .fold((0, false), |(end, any), (other, written)| {
                    (end.max(other.offset + other.bytes), any || written)
                });
            let whole = Span { offset: 0, bytes: end / 4 * 4, ..span };
            let loan =
                if written { Loan::Write(memory::write(whole)?) } else { Loan::Read(memory::read(whole)?) };
            loans.push((Some(span.memory), loan));
        }
    }
    let words = loans.iter_mut().map(|(_, loan)| match loan {
        Loan::Value(words) => Words::ReadOnly(words),
        Loan::Read(words) => Words::ReadOnly(words),
        Loan::Write(words) => Words::shared(words),
    });
    let words: Vec<_> = words.collect();
    run(&ranges.into_iter().map(|(loan, range)| words[loan].slice(range)).collect::<Vec<_>>())
}
