//! An index out of range never reaches another array, another group's slice or the rest of a buffer.
//!
//! A read gives zero or an element of the same array. A write is dropped or stays in the same array.

use super::apply;
use crate::cases::{Case, Scope};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![Case::new("variables", Scope::Kernel, variables), Case::new("buffers", Scope::Device, buffers)]
}

/// Just past arrays of five, a slice away, far away, and where a 32-bit byte offset wraps.
const WILD: [i32; 16] =
    [5, 6, 8, 11, 25, 64, 66, 1000, -1, -2, -6, -64, (1 << 30) + 6, (1 << 29) + 5, i32::MAX, i32::MIN];

fn variables(rig: &Rig) -> Outcome {
    const GROUPS: usize = 5;
    const ROWS: usize = WILD.len() + 5;
    let found: Vec<[u32; 8]> = apply(rig, &shader!("bounds").build()?, GROUPS as u32, &WILD, GROUPS * ROWS)?;
    for (group, report) in (1..).zip(found.chunks(ROWS)) {
        let tags: [u32; 8] = std::array::from_fn(|array| 100 * group + array as u32);
        let (wild, after) = report.split_at(WILD.len());
        for (index, read) in WILD.iter().zip(wild) {
            let harmless = read.iter().zip(tags).all(|(&read, tag)| read == tag || read == 0);
            assert!(harmless, "at index {index}, arrays full of {tags:?} gave {read:?}");
        }
        assert_same(after, &[tags; 5], "the arrays after wild writes");
    }
    Ok(())
}

fn buffers(rig: &Rig) -> Outcome {
    let kernel = shader!("buffer_bounds").build()?;
    let (indices, words) = (rig.guarded(&WILD)?, rig.guarded(&[7u32; 5])?);
    let (mut pairs, mut counters) = (rig.guarded(&[[7u32; 2]; 5])?, rig.guarded(&[7u32; 6])?);
    let mut seen = rig.poisoned::<[u32; 4]>(WILD.len())?;
    rig.device
        .launch(&kernel, 1)
        .input("indices", indices.input())
        .input("words", words.input())
        .value("table", [7u32; 8])
        .output("pairs", pairs.output())
        .output("counters", counters.output())
        .output("seen", seen.output())
        .run()?;
    for (index, read) in WILD.iter().zip(seen.read()?) {
        assert!(read.iter().all(|word| [0, 7].contains(word)) && read[3] == 7, "index {index} gave {read:?}");
    }
    assert_same(&pairs.read()?, &[[7; 2]; 5], "pairs");
    assert_same(&counters.read()?, &[7; 6], "counters");
    Ok(())
}
