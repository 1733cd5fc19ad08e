//! What an access costs a GPU that serves 32 threads at a time.

use crate::interpret::Lanes;
use crate::program::Register;

const WARP: usize = 32;
/// On-chip memory has this many banks, which take the words in turn.
const BANKS: usize = 32;
/// The most words that a thread moves to or from on-chip memory at once.
const WIDEST: u32 = 4;
/// Global memory is fetched in sectors of this many words.
const SECTOR: u32 = 8;

/// The totals for one access, or for one line.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    /// The number of times that a warp made the access.
    pub requests: u64,
    /// Those of them that cost more than they had to.
    pub wasteful: u64,
    /// For scratch, the most different words that one request wanted from one bank at once.
    pub degree: u32,
    /// For storage, the words wanted, the words fetched, and the most that a run of as many can take.
    pub used: u64,
    pub fetched: u64,
    pub needed: u64,
}

/// Calls `visit` with the first word of each of the active threads among each `width` threads.
fn for_each_batch(
    lanes: &Lanes<'_>,
    shift: Register,
    offset: u32,
    width: usize,
    mut visit: impl FnMut(&mut [u32]),
) {
    let (shift, mut words, mut len, mut end) = (lanes.row(shift), [0; WARP], 0, 0);
    lanes.for_each(|lane| {
        if lane >= end {
            if len > 0 {
                visit(&mut words[..len]);
            }
            (len, end) = (0, (lane / width + 1) * width);
        }
        words[len] = offset.wrapping_add(shift[lane].get());
        len += 1;
    });
    visit(&mut words[..len]);
}

/// The different values among `words`, in order.
fn distinct(words: &mut [u32]) -> impl Iterator<Item = u32> {
    words.sort_unstable();
    words.chunk_by(u32::eq).map(|run| run[0])
}

impl Cost {
    pub fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.wasteful += other.wasteful;
        self.degree = self.degree.max(other.degree);
        self.used += other.used;
        self.fetched += other.fetched;
        self.needed += other.needed;
    }

    /// Whether half as much again was fetched as neighbouring elements would take.
    pub fn is_uncoalesced(&self) -> bool {
        self.wasteful > 0 && 2 * self.fetched >= 3 * self.needed
    }

    /// Counts an access to `size` words of scratch.
    ///
    /// Threads that want the same word share it. Accesses of 8 and 16 bytes are served for a half and a
    /// quarter of the warp at a time, so each thread's first word tells the degree.
    pub fn in_scratch(&mut self, lanes: &Lanes<'_>, shift: Register, offset: u32, size: u32) {
        for_each_batch(lanes, shift, offset, WARP / size.next_power_of_two().min(WIDEST) as usize, |words| {
            let mut holder = [0; BANKS];
            words.iter().for_each(|&word| holder[word as usize % BANKS] = word);
            self.requests += 1;
            if words.iter().any(|&word| holder[word as usize % BANKS] != word) {
                let mut wanted = [0; BANKS];
                distinct(words).for_each(|word| wanted[word as usize % BANKS] += 1);
                self.degree = wanted.into_iter().fold(self.degree, u32::max);
                self.wasteful += 1;
            }
        });
    }

    /// Counts an access to `size` words of storage.
    pub fn in_storage(&mut self, lanes: &Lanes<'_>, shift: Register, offset: u32, size: u32) {
        for_each_batch(lanes, shift, offset, WARP, |words| {
            // A scalar or a vector is aligned, so it lies in one sector.
            let (mut used, mut sectors, mut last) = (0, 0, None);
            for sector in distinct(words).map(|word| word / SECTOR) {
                used += size;
                sectors += u32::from(last.replace(sector) != Some(sector));
            }
            let needed = sectors.min(used.div_ceil(SECTOR) + 1);
            self.requests += 1;
            self.wasteful += u64::from(sectors > needed);
            self.used += u64::from(used);
            self.fetched += u64::from(sectors * SECTOR);
            self.needed += u64::from(needed * SECTOR);
        });
    }
}
