//! What a case is given: a device in one configuration, the oracle, and guarded buffers.

use std::cell::{RefCell, RefMut};
use std::fmt::Debug;

use bytemuck::Pod;
use onchip::{BackendKind, Buffer, Device, Kernel, Outline, Plan, Policy, Reason, Slice, SliceMut, Space};

use crate::compare::assert_same;

/// The result of a case.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Where a configuration puts scratch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placing {
    /// The device's defaults: on chip wherever that fits.
    OnChip,
    /// A lowered on-chip limit, so that some arrays spill, and a lowered spill limit, so that there are waves.
    Mixed,
    /// Everything in global memory.
    Global,
}

/// One device in one configuration.
pub struct Rig {
    /// The device under test, configured for `placing`.
    pub device: Device,
    /// The CPU's reference code.
    pub oracle: Device,
    /// Where scratch is meant to go.
    pub placing: Placing,
    /// Whether to use the least data that still reaches every kernel, for sanitizers and simulators.
    pub small: bool,
    rng: RefCell<fastrand::Rng>,
}

impl Rig {
    /// The on-chip limit of [`Placing::Mixed`].
    pub const MIXED_LIMIT: u64 = 1536;

    /// Configures `device`, and seeds the random data from `name`.
    pub fn new(device: &Device, placing: Placing, small: bool, name: &str) -> Self {
        let device = match placing {
            Placing::OnChip => device.with_poison(),
            Placing::Mixed => {
                device.with_poison().with_on_chip_limit(Self::MIXED_LIMIT).with_spill_limit(256 << 10)
            }
            Placing::Global => device.with_poison().with_policy(Policy::Global),
        };
        let seed = name.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
        Self {
            device,
            oracle: Device::cpu(),
            placing,
            small,
            rng: RefCell::new(fastrand::Rng::with_seed(seed)),
        }
    }

    /// The backend under test.
    pub fn backend(&self) -> BackendKind {
        self.device.info().backend
    }

    /// The device with scratch in the other space than this rig's, for comparing bits.
    pub fn otherwise_placed(&self) -> Device {
        match self.placing {
            Placing::OnChip => self.device.with_policy(Policy::Global),
            Placing::Mixed | Placing::Global => self
                .device
                .with_policy(Policy::OnChip)
                .with_on_chip_limit(self.device.info().limits.on_chip_bytes),
        }
    }

    /// The same hardware opened afresh, with counters that no other case moves.
    pub fn private_device(&self) -> onchip::Result<Device> {
        Device::open(self.backend(), self.device.info().index)
    }

    /// The case's random numbers.
    pub fn rng(&self) -> RefMut<'_, fastrand::Rng> {
        self.rng.borrow_mut()
    }

    /// `len` values drawn by `draw`.
    pub fn random<T>(&self, len: usize, mut draw: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
        let mut rng = self.rng();
        (0..len).map(|_| draw(&mut rng)).collect()
    }

    /// `always`, followed by `also` unless this is the small cut.
    pub fn sizes<T: Clone>(&self, always: &[T], also: &[T]) -> Vec<T> {
        [always, if self.small { &[] } else { also }].concat()
    }

    /// `data` on the device, between sentinels, and 0 to 4 elements from the start of its buffer.
    pub fn guarded<T: Pod + Debug>(&self, data: &[T]) -> Outcome<Guarded<T>> {
        let start = self.rng().usize(0..=4);
        Guarded::new(&self.device, data, start)
    }

    /// A guarded output of `len` elements, filled with a pattern that no result has.
    pub fn poisoned<T: Pod + Debug>(&self, len: usize) -> Outcome<Guarded<T>> {
        self.guarded(&vec![pattern(0xfe); len])
    }

    /// The device, set so that `kernel` takes this rig's placement: under [`Placing::Mixed`], all but one
    /// byte of its scratch fits. It asserts that the plan comes out so.
    pub fn device_for(&self, kernel: &Kernel) -> Outcome<Device> {
        let mut device = self.device.clone();
        if self.placing == Placing::Mixed {
            let bytes: u64 =
                device.planner().plan_kernel(kernel)?.arrays().iter().map(|array| array.bytes()).sum();
            device = device.with_on_chip_limit(bytes.saturating_sub(1));
        }
        let plan = device.planner().plan_kernel(kernel)?;
        assert!(plan.spills() || self.placing == Placing::OnChip || plan.arrays().is_empty(), "{plan}");
        self.assert_plan(&plan, device.planner().on_chip_limit());
        Ok(device)
    }

    /// Asserts that a built-in's passes are placed as this rig intends.
    #[track_caller]
    pub fn assert_placed(&self, outline: &Outline) {
        outline
            .passes()
            .iter()
            .for_each(|pass| self.assert_plan(pass.plan(), self.device.planner().on_chip_limit()));
    }

    #[track_caller]
    fn assert_plan(&self, plan: &Plan, limit: u64) {
        assert!(plan.on_chip_bytes() <= limit, "{plan}");
        let scratch =
            || plan.arrays().iter().filter(|array| !matches!(array.reason(), Reason::InPlace { .. }));
        let padded: u64 = scratch().map(|array| array.bytes().next_multiple_of(16)).sum();
        let all_in = |space| scratch().all(|array| array.space() == array.scratch().pin().unwrap_or(space));
        match self.placing {
            Placing::Global => assert!(all_in(Space::Global), "{plan}"),
            _ => assert!(all_in(Space::OnChip) || padded + plan.static_bytes() > limit, "{plan}"),
        }
    }
}

fn pattern<T: Pod>(byte: u8) -> T {
    bytemuck::pod_read_unaligned(&vec![byte; size_of::<T>()])
}

/// A range of a buffer with sentinels on both sides. As floats the sentinels are NaN, so that reading one shows.
pub struct Guarded<T> {
    buffer: Buffer<T>,
    range: std::ops::Range<usize>,
}

impl<T: Pod + Debug> Guarded<T> {
    const AFTER: usize = 67;

    fn sentinels(len: usize) -> Vec<T> {
        vec![pattern(0xff); len]
    }

    /// Uploads `data`, `start` elements into a buffer.
    pub fn new(device: &Device, data: &[T], start: usize) -> Outcome<Self> {
        let all = [&Self::sentinels(start), data, &Self::sentinels(Self::AFTER)].concat();
        Ok(Self { buffer: device.upload(&all)?, range: start..start + data.len() })
    }

    /// The range, as an input.
    pub fn input(&self) -> Slice<'_, T> {
        self.buffer.slice(self.range.clone()).expect("the range is within the buffer")
    }

    /// The range, as an output.
    pub fn output(&mut self) -> SliceMut<'_, T> {
        self.buffer.slice_mut(self.range.clone()).expect("the range is within the buffer")
    }

    /// Downloads the range, and asserts that the sentinels are intact.
    #[track_caller]
    pub fn read(&self) -> Outcome<Vec<T>> {
        let all = self.buffer.to_vec()?;
        let outside = [&all[..self.range.start], &all[self.range.end..]].concat();
        assert_same(&outside, &Self::sentinels(self.range.start + Self::AFTER), "sentinels");
        Ok(all[self.range.clone()].to_vec())
    }
}
