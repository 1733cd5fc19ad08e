//! The case catalogue.

mod checker;
mod cuda;
mod device;
mod opencl;
mod ops;
mod wgpu;
mod wgsl;
mod workloads;

use onchip::BackendKind;

use crate::rig::{Outcome, Rig};

/// Which configurations of a device a case runs in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// A built-in operation: each placement, on the tuned and the portable path.
    Builtin,
    /// A user's kernel: each placement.
    Kernel,
    /// Once for each device.
    Device,
}

/// One test, to be run on each device.
#[derive(Debug, Clone)]
pub struct Case {
    /// The name, such as `reduce::nan_propagates`. It also seeds the random data.
    pub name: String,
    /// The configurations that it runs in.
    pub scope: Scope,
    /// The backends that it applies to.
    pub backends: &'static [BackendKind],
    /// Whether it is too large for sanitizers and simulators, or crashes a kernel on purpose.
    pub heavy: bool,
    /// Whether it needs the memory or the speed of a real GPU.
    pub needs_gpu: bool,
    /// Whether it needs `f64`.
    pub needs_f64: bool,
    /// The test. It fails by returning an error or by panicking.
    pub run: fn(&Rig) -> Outcome,
}

impl Case {
    /// A case for every backend.
    pub fn new(name: impl Into<String>, scope: Scope, run: fn(&Rig) -> Outcome) -> Self {
        let (name, backends) = (name.into(), BackendKind::ALL);
        Self { name, scope, backends, heavy: false, needs_gpu: false, needs_f64: false, run }
    }

    /// Restricts the case to these backends.
    pub fn only(self, backends: &'static [BackendKind]) -> Self {
        Self { backends, ..self }
    }

    /// Leaves the case out of the small cut.
    pub fn heavy(self) -> Self {
        Self { heavy: true, ..self }
    }

    /// Shows the case as ignored on the CPU and on software drivers.
    pub fn needs_gpu(self) -> Self {
        Self { needs_gpu: true, ..self.heavy() }
    }

    /// Shows the case as ignored on a device without `f64`.
    pub fn needs_f64(self) -> Self {
        Self { needs_f64: true, ..self }
    }
}

/// Every case.
pub fn all() -> Vec<Case> {
    [
        device::cases(),
        ops::cases(),
        wgsl::cases(),
        workloads::cases(),
        checker::cases(),
        cuda::cases(),
        opencl::cases(),
        wgpu::cases(),
    ]
    .concat()
}
