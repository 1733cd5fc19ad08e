//! What a device can do, as plain numbers.

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;

/// The limits of a device: all that planning and tuning know about it.
///
/// To plan for hardware that you lack, take one of the constants and change what differs.
///
/// ```
/// # use onchip_core::{ElementType, Limits, Planner, Scratch};
/// let mut limits = Limits::WEBGPU;
/// limits.on_chip_bytes = 32 << 10;
/// let row = [Scratch::array("row", ElementType::F32, 8192)];
/// assert!(Planner::new(Limits::WEBGPU).plan(&row)?.spills());
/// assert!(!Planner::new(limits).plan(&row)?.spills());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most on-chip memory that one group may have, with any opt-in.
    pub on_chip_bytes: u64,
    /// The on-chip memory that a group may have without opting in.
    pub on_chip_default_bytes: u64,
    /// Each on-chip array is counted rounded up to a multiple of this: 16 on WebGPU, otherwise 1.
    pub on_chip_granule: u64,
    /// The on-chip memory that the groups resident on one multiprocessor share.
    pub on_chip_bytes_per_multiprocessor: u64,
    /// On-chip memory that the driver takes from the multiprocessor for each resident group.
    pub on_chip_driver_bytes: u64,
    /// The number of multiprocessors, estimated where the API does not tell.
    pub multiprocessors: u32,
    /// The most threads in one group.
    pub threads_per_group: u32,
    /// The most threads resident on one multiprocessor.
    pub threads_per_multiprocessor: u32,
    /// The most groups resident on one multiprocessor.
    pub groups_per_multiprocessor: u32,
    /// The most groups in one wave.
    pub groups_per_wave: u32,
    /// The size of the last-level cache, or 0 if it is unknown.
    pub l2_bytes: u64,
    /// The most bytes that a kernel can reach through one argument.
    pub binding_bytes: u64,
    /// The alignment that an argument other than a plain array must have; others are staged in a copy.
    pub binding_alignment: u64,
    /// Whether kernels may use `f64`.
    pub f64: bool,
}

impl Limits {
    /// An NVIDIA H100 SXM under CUDA.
    pub const H100: Self = Self {
        on_chip_bytes: 227 * KIB,
        on_chip_default_bytes: 48 * KIB,
        on_chip_granule: 1,
        on_chip_bytes_per_multiprocessor: 228 * KIB,
        on_chip_driver_bytes: KIB,
        multiprocessors: 132,
        threads_per_group: 1024,
        threads_per_multiprocessor: 2048,
        groups_per_multiprocessor: 32,
        groups_per_wave: i32::MAX as u32,
        l2_bytes: 50 * MIB,
        binding_bytes: u64::MAX,
        binding_alignment: 1,
        f64: true,
    };

    /// An NVIDIA A100 under CUDA.
    pub const A100: Self = Self {
        on_chip_bytes: 163 * KIB,
        on_chip_bytes_per_multiprocessor: 164 * KIB,
        multiprocessors: 108,
        l2_bytes: 40 * MIB,
        ..Self::H100
    };

    /// An NVIDIA GeForce RTX 4090 under CUDA.
    pub const RTX_4090: Self = Self {
        on_chip_bytes: 99 * KIB,
        on_chip_bytes_per_multiprocessor: 100 * KIB,
        multiprocessors: 128,
        threads_per_multiprocessor: 1536,
        groups_per_multiprocessor: 24,
        l2_bytes: 72 * MIB,
        ..Self::H100
    };

    /// An NVIDIA T4 under CUDA.
    pub const T4: Self = Self {
        on_chip_bytes: 64 * KIB,
        on_chip_bytes_per_multiprocessor: 64 * KIB,
        on_chip_driver_bytes: 0,
        multiprocessors: 40,
        threads_per_multiprocessor: 1024,
        groups_per_multiprocessor: 16,
        l2_bytes: 4 * MIB,
        ..Self::H100
    };

    /// The least that WebGPU guarantees, on a device of modest width.
    pub const WEBGPU: Self = Self {
        on_chip_bytes: 16 * KIB,
        on_chip_default_bytes: 16 * KIB,
        on_chip_granule: 16,
        on_chip_bytes_per_multiprocessor: 64 * KIB,
        on_chip_driver_bytes: 0,
        multiprocessors: 16,
        threads_per_group: 256,
        threads_per_multiprocessor: 1024,
        groups_per_multiprocessor: 16,
        groups_per_wave: 65_535,
        l2_bytes: 0,
        binding_bytes: 128 * MIB,
        binding_alignment: 256,
        f64: false,
    };

    /// The resident threads below which a multiprocessor spends much of its time waiting.
    pub(crate) fn busy_threads(&self) -> u32 {
        self.threads_per_multiprocessor / 8
    }

    /// How many groups of `threads` threads and `on_chip_bytes` bytes one multiprocessor holds at once.
    ///
    /// Registers are not counted, so a kernel that needs many may hold fewer.
    pub fn resident_groups(&self, threads: u32, on_chip_bytes: u64) -> u32 {
        let by_threads = self.threads_per_multiprocessor / threads.max(1);
        let bytes = on_chip_bytes.saturating_add(self.on_chip_driver_bytes);
        let by_memory = self.on_chip_bytes_per_multiprocessor.checked_div(bytes).unwrap_or(u64::MAX);
        (by_memory.min(by_threads.min(self.groups_per_multiprocessor).into()) as u32).max(1)
    }
}
