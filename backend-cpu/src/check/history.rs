//! What has been done to each word of memory, in constant space for each word.
//!
//! Time is counted in epochs. A new one starts with each group, and at each barrier that orders the
//! memory in question. Two accesses are unordered if different threads made them in one epoch, or if
//! they were made by different groups.

use bytemuck::Zeroable;

/// One access by one thread. Epoch 0 stands for none.
#[derive(Debug, Clone, Copy, Zeroable)]
pub(super) struct Stamp {
    pub epoch: u32,
    /// The index of the access, above the thread's.
    who: u32,
}

impl Stamp {
    const THREAD_BITS: u32 = 10;
    pub const MAX_ACCESSES: u64 = 1 << (32 - Self::THREAD_BITS);

    pub fn access(self) -> usize {
        (self.who >> Self::THREAD_BITS) as usize
    }

    pub fn thread(self) -> u32 {
        self.who % (1 << Self::THREAD_BITS)
    }
}

/// The time, in scratch or in storage.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Clock {
    pub now: u32,
    /// The first epoch of the present group.
    pub group_start: u32,
    /// The number of epochs, from the first on, in which other groups used the same memory.
    foreign: u32,
}

impl Clock {
    pub fn tick(&mut self) {
        self.now += 1;
    }

    pub fn start_group(&mut self, shares_memory: bool) {
        self.foreign = if shares_memory { self.now } else { 0 };
        self.tick();
        self.group_start = self.now;
    }

    pub fn stamp(self, access: usize, thread: usize) -> Stamp {
        Stamp { epoch: self.now, who: (access as u32) << Stamp::THREAD_BITS | thread as u32 }
    }

    fn is_foreign(self, epoch: u32) -> bool {
        epoch.wrapping_sub(1) < self.foreign
    }

    fn unordered(self, earlier: Stamp, later: Stamp) -> bool {
        (earlier.epoch == self.now && earlier.thread() != later.thread()) || self.is_foreign(earlier.epoch)
    }
}

/// Accesses of one kind to one word.
///
/// Two are enough: if any is unordered with a later access then, the two being by different threads, so
/// is one of these.
#[derive(Debug, Clone, Copy, Zeroable)]
pub(super) struct Witnesses([Stamp; 2]);

impl Witnesses {
    pub fn add(&mut self, clock: Clock, stamp: Stamp) {
        self.0[usize::from(clock.unordered(self.0[0], stamp))] = stamp;
    }

    /// One that is unordered with `stamp`.
    pub fn rival(&self, clock: Clock, stamp: Stamp) -> Option<Stamp> {
        self.0.into_iter().find(|&earlier| clock.unordered(earlier, stamp))
    }

    fn last_epoch(&self) -> u32 {
        self.0[0].epoch.max(self.0[1].epoch)
    }
}

/// An earlier access that is unordered with the present one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Conflict {
    pub rival: Stamp,
    /// Whether both are writes, and all such writes stored the same bits.
    pub same_value: bool,
}

impl From<Stamp> for Conflict {
    fn from(rival: Stamp) -> Self {
        Self { rival, same_value: false }
    }
}

/// The loads and stores of one word.
#[derive(Debug, Clone, Copy, Zeroable)]
pub(super) struct History {
    reads: Witnesses,
    writes: Witnesses,
    /// What was last written.
    value: u32,
    /// The last epoch in which anything else was.
    other_value: u32,
}

impl History {
    /// Whether the present group has written the word.
    pub fn is_written(&self, clock: Clock) -> bool {
        self.writes.last_epoch() >= clock.group_start
    }

    pub fn read(&mut self, clock: Clock, stamp: Stamp) -> Option<Conflict> {
        self.reads.add(clock, stamp);
        self.writes.rival(clock, stamp).map(Conflict::from)
    }

    pub fn write(&mut self, clock: Clock, stamp: Stamp, value: u32) -> Option<Conflict> {
        if std::mem::replace(&mut self.value, value) != value {
            self.other_value = self.writes.last_epoch();
        }
        let same_value = self.other_value != clock.now && !clock.is_foreign(self.other_value);
        let with_write = self.writes.rival(clock, stamp).map(|rival| Conflict { rival, same_value });
        self.writes.add(clock, stamp);
        self.reads.rival(clock, stamp).map(Conflict::from).or(with_write)
    }

    /// A load or store that is unordered with `stamp`.
    pub fn rival(&self, clock: Clock, stamp: Stamp) -> Option<Stamp> {
        self.writes.rival(clock, stamp).or(self.reads.rival(clock, stamp))
    }
}
