//! What went wrong, and how to say it.

use naga::Span;
use rustc_hash::FxHashMap;

use super::report::{Description, Kind, Severity};
use super::warp::Cost;
use crate::interpret::{Grid, position};
use crate::program::{Access, Action, Home};

/// One access by one thread of one group.
#[derive(Debug, Clone, Copy)]
pub(super) struct Use {
    pub access: usize,
    pub thread: u32,
    pub group: u32,
}

/// The first case of a fault. A `word` is an offset in the variable's home.
#[derive(Debug, Clone, Copy)]
pub(super) enum Fault {
    Race {
        uses: [Use; 2],
        word: u32,
        same_value: bool,
    },
    OrderDependent {
        uses: [Use; 2],
        word: u32,
    },
    UnwrittenRead {
        at: Use,
        word: u32,
    },
    OutOfBounds {
        at: Use,
        index: i64,
        len: u32,
    },
    /// `absent` is a thread that did not arrive; it has `exited`, or waits elsewhere.
    DivergentBarrier {
        barrier: usize,
        group: u32,
        arrived: usize,
        absent: u32,
        exited: bool,
    },
    StepLimit {
        repeat: usize,
        group: u32,
        limit: u64,
    },
    BankConflict {
        access: usize,
        cost: Cost,
    },
    Uncoalesced {
        access: usize,
        cost: Cost,
    },
}

/// The faults of one launch, in the order of their first cases, with counts.
#[derive(Default)]
pub(super) struct Faults {
    list: Vec<(Fault, u64)>,
    positions: FxHashMap<(Kind, [usize; 2], [bool; 2]), usize>,
}

impl Faults {
    #[cold]
    pub fn add(&mut self, fault: Fault) {
        let (sites, variant) = match fault {
            Fault::Race { uses: [a, b], same_value, .. } => {
                ([a.access, b.access], [same_value, a.group == b.group])
            }
            Fault::OrderDependent { uses, .. } => (uses.map(|at| at.access), [false; 2]),
            Fault::UnwrittenRead { at: Use { access: site, .. }, .. }
            | Fault::OutOfBounds { at: Use { access: site, .. }, .. }
            | Fault::DivergentBarrier { barrier: site, .. }
            | Fault::StepLimit { repeat: site, .. }
            | Fault::BankConflict { access: site, .. }
            | Fault::Uncoalesced { access: site, .. } => ([site; 2], [false; 2]),
        };
        let position = *self.positions.entry((fault.kind(), sites, variant)).or_insert(self.list.len());
        match self.list.get_mut(position) {
            Some((_, count)) => *count += 1,
            None => self.list.push((fault, 1)),
        }
    }

    pub fn into_list(self) -> Vec<(Fault, u64)> {
        self.list
    }
}

impl Fault {
    fn kind(&self) -> Kind {
        match self {
            Self::Race { .. } => Kind::Race,
            Self::OrderDependent { .. } => Kind::OrderDependent,
            Self::UnwrittenRead { .. } => Kind::UnwrittenRead,
            Self::OutOfBounds { .. } => Kind::OutOfBounds,
            Self::DivergentBarrier { .. } => Kind::DivergentBarrier,
            Self::StepLimit { .. } => Kind::StepLimit,
            Self::BankConflict { .. } => Kind::BankConflict,
            Self::Uncoalesced { .. } => Kind::Uncoalesced,
        }
    }

    pub fn describe(self, grid: Grid<'_>) -> Description {
        let (launch, program) = (Launch(grid), grid.program);
        let about = |severity, access: Option<usize>, headline: String| {
            let variable =
                access.map(|access| launch.variable(access).to_owned()).filter(|name| !name.is_empty());
            Description::new(self.kind(), severity, variable, headline)
        };
        match self {
            Self::Race { uses, word, same_value } => {
                let (severity, what) = match uses.map(|at| launch.access(at.access).action) {
                    _ if same_value => (Severity::Warning, "two writes of the same value to"),
                    [Action::Store, Action::Store] => (Severity::Error, "two writes to"),
                    _ => (Severity::Error, "a read and a write of"),
                };
                let between = if uses[0].group == uses[1].group {
                    "with no barrier between them"
                } else {
                    "by different groups"
                };
                let headline = format!("{what} `{}` {between}", launch.variable(uses[0].access));
                launch.advise_on_race(
                    launch.both(about(severity, Some(uses[0].access), headline), uses, word),
                    uses,
                )
            }
            Self::OrderDependent { uses, word } => {
                let name = launch.variable(uses[0].access);
                let headline = format!("the value of `{name}` depends on which thread comes first");
                launch
                    .both(about(Severity::Warning, Some(uses[0].access), headline), uses, word)
                    .help("put a `workgroupBarrier()` between the two: atomics do not wait for each other")
            }
            Self::UnwrittenRead { at, word } => {
                let headline =
                    format!("`{}` is read where nothing has been written", launch.variable(at.access));
                about(Severity::Warning, Some(at.access), headline)
                    .label(launch.span(at), launch.deed(at, word))
                    .help(
                        "it reads as zero; if the group stages an array, loop until every element is loaded",
                    )
            }
            Self::OutOfBounds { at, index, len } => {
                let (severity, what) = match launch.access(at.access).action {
                    Action::Load => (Severity::Warning, "a read"),
                    Action::Borrow => (Severity::Warning, "a pointer"),
                    Action::Store | Action::Update { .. } => (Severity::Error, "a write"),
                };
                let name = launch.variable(at.access);
                let name = if name.is_empty() { "an array".into() } else { format!("`{name}`") };
                about(severity, Some(at.access), format!("{what} outside {name}"))
                    .label(
                        launch.span(at),
                        format!("{} uses index {index}, and the length is {len}", launch.who(at)),
                    )
                    .help(match severity {
                        Severity::Error => {
                            "test the index first: the write may land on any element, or be lost"
                        }
                        _ => "test the index first, unless the value is thrown away",
                    })
            }
            Self::DivergentBarrier { barrier, group, arrived, absent, exited } => {
                let (threads, absent, group) =
                    (program.threads(), launch.thread(absent), launch.group(group));
                let fate = if exited {
                    "ends without it"
                } else {
                    "waits at another barrier, or on another turn or call"
                };
                about(Severity::Error, None, "only some threads of a group reach this barrier".into())
                    .label(
                        program.barriers[barrier].span,
                        format!("{arrived} of the {threads} threads of {group} arrive; {absent} {fate}"),
                    )
                    .help("guard the work, not the barrier: no thread may return or branch around it")
            }
            Self::StepLimit { repeat, group, limit } => {
                about(Severity::Error, None, format!("this has not ended after {limit} steps"))
                    .label(
                        program.repeats[repeat],
                        format!("{} was stopped here, and later groups did not run", launch.group(group)),
                    )
                    .help(
                        "a step is a turn of a loop or a call; if the kernel does end, raise the step limit",
                    )
            }
            Self::BankConflict { access, cost: Cost { degree, wasteful, requests, .. } } => {
                let headline = format!("{degree}-way bank conflict on `{}`", launch.variable(access));
                about(Severity::Note, Some(access), headline)
                    .label(
                        launch.access(access).span,
                        format!("{wasteful} of {requests} requests want up to {degree} words from one bank"),
                    )
                    .help("give neighbouring threads neighbouring words, or pad the rows to an odd length")
                    .weight(degree.into())
            }
            Self::Uncoalesced { access, cost: Cost { used, fetched, .. } } => {
                let share = (100 * used + fetched / 2) / fetched;
                let headline =
                    format!("{share}% of the bytes fetched from `{}` are used", launch.variable(access));
                about(Severity::Note, Some(access), headline)
                    .label(launch.access(access).span, format!("warps use {} of {} bytes", 4 * used, 4 * fetched))
                    .help("give neighbouring threads neighbouring elements, through a tile of scratch if need be")
                    .weight(100 - share)
            }
        }
    }
}

/// Names the things of one launch.
#[derive(Clone, Copy)]
struct Launch<'a>(Grid<'a>);

/// `3`, or `(3, 1)` in an extent of two dimensions.
fn coordinates(index: u32, extent: [u32; 3]) -> String {
    match (position(index, extent), extent) {
        ([x, ..], [_, 1, 1]) => x.to_string(),
        ([x, y, _], [_, _, 1]) => format!("({x}, {y})"),
        ([x, y, z], _) => format!("({x}, {y}, {z})"),
    }
}

impl<'a> Launch<'a> {
    fn access(self, access: usize) -> &'a Access {
        &self.0.program.accesses[access]
    }

    fn span(self, at: Use) -> Span {
        self.access(at.access).span
    }

    fn variable(self, access: usize) -> &'a str {
        &self.0.program.variable(self.access(access)).name
    }

    fn thread(self, thread: u32) -> String {
        format!("thread {}", coordinates(thread, self.0.program.kernel.threads()))
    }

    fn group(self, group: u32) -> String {
        format!("group {}", coordinates(group, self.0.size))
    }

    fn who(self, at: Use) -> String {
        format!("{} of {}", self.thread(at.thread), self.group(at.group))
    }

    /// Such as "thread 1 of group 0 reads `tile[3]`".
    fn deed(self, at: Use, word: u32) -> String {
        let access = self.access(at.access);
        let variable = self.0.program.variable(access);
        let verb = match access.action {
            Action::Load | Action::Borrow => "reads",
            Action::Store => "writes",
            Action::Update { .. } => "updates",
        };
        format!(
            "{} {verb} `{}{}`",
            self.who(at),
            variable.name,
            variable.shape.path_to(word - variable.start)
        )
    }

    fn both(self, description: Description, uses: [Use; 2], word: u32) -> Description {
        uses.into_iter()
            .fold(description, |description, at| description.label(self.span(at), self.deed(at, word)))
    }

    fn advise_on_race(self, mut description: Description, [first, second]: [Use; 2]) -> Description {
        let program = self.0.program;
        if program.accesses.iter().any(Access::polls) {
            description =
                description.note("data published through an atomic flag is outside WGSL's guarantees");
        }
        let text = |at| self.span(at).to_range().and_then(|range| program.kernel.file().text().get(range));
        let target = |at| {
            text(at).map(|text| {
                text.split('=').next().unwrap_or(text).trim_end_matches(|c| " +-*/%&|^<>".contains(c))
            })
        };
        description.help(if first.group != second.group {
            "no barrier orders groups: give each its own elements, use atomics, or launch twice"
        } else if target(first) == target(second) {
            // Threads that meet through one expression may well be on the same turn, with no place for a barrier.
            "use atomics, or let only one thread use the element between two barriers"
        } else if program.variable(self.access(first.access)).home == Home::Scratch {
            "put a `workgroupBarrier()` between the two"
        } else {
            "put a `storageBarrier()` between the two: `workgroupBarrier()` does not order storage"
        })
    }
}
