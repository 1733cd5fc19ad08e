//! What a call would do, for people to read.

use std::fmt;

use crate::{Placement, Plan};

/// One kernel launch within a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pass {
    pub(crate) kernel: String,
    pub(crate) groups: u64,
    pub(crate) threads: u32,
    pub(crate) plan: Plan,
}

impl Pass {
    /// The kernel's entry point.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The number of groups.
    pub fn groups(&self) -> u64 {
        self.groups
    }

    /// The threads per group.
    pub fn threads(&self) -> u32 {
        self.threads
    }

    /// The placement of the kernel's scratch arrays.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }
}

/// How a built-in operation would run: its method, and the [`Plan`] of each kernel that it launches.
///
/// The names of kernels and arrays, and the choice of method, may change between releases.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    pub(crate) method: &'static str,
    pub(crate) passes: Vec<Pass>,
    pub(crate) workspace_bytes: u64,
}

impl Outline {
    /// The method in a few words.
    pub fn method(&self) -> &str {
        self.method
    }

    /// The kernel launches, in order. The CPU backend's own operations have none.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The scratch arrays of every pass.
    pub fn arrays(&self) -> impl Iterator<Item = &Placement> {
        self.passes.iter().flat_map(|pass| pass.plan.arrays())
    }

    /// The temporary device memory that the call needs, spill memory included.
    pub fn workspace_bytes(&self) -> u64 {
        self.workspace_bytes
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.method)?;
        for (i, pass) in self.passes.iter().enumerate() {
            let same = |other: &&Pass| other.kernel == pass.kernel && other.plan == pass.plan;
            if self.passes[..i].iter().any(|earlier| same(&earlier)) {
                continue;
            }
            let plural = if pass.groups == 1 { "" } else { "s" };
            write!(f, "\n\n`{}`: {} group{plural} of {} threads", pass.kernel, pass.groups, pass.threads)?;
            match self.passes.iter().filter(same).count() {
                1 => write!(f, "\n{}", pass.plan)?,
                launches => write!(f, ", in the first of {launches} passes\n{}", pass.plan)?,
            }
        }
        if self.workspace_bytes > 0 {
            write!(f, "\n\nworkspace: {} bytes", self.workspace_bytes)?;
        }
        Ok(())
    }
}
