//! The declaration of a scratch array.

use std::borrow::Cow;
use std::fmt;

use super::ElementType;
use crate::{Error, Result};

/// Where a scratch array lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Space {
    /// CUDA's shared, OpenCL's local and WGSL's workgroup memory.
    OnChip,
    /// Device memory.
    Global,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::OnChip => "on-chip",
            Self::Global => "global",
        })
    }
}

/// A temporary array that the threads of one group share.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scratch {
    name: Cow<'static, str>,
    element: ElementType,
    /// The outermost dimension, or `None` for a single value.
    len: Option<u64>,
    inner: Vec<u64>,
    align: u64,
    priority: i32,
    pin: Option<Space>,
    /// Whether the kernel is known to make only a small share of its accesses to this array.
    pub(crate) seldom_used: bool,
    /// Whether its elements may lie in two spaces: they are plain numbers, which a kernel reaches only by index.
    pub(crate) divisible: bool,
}

impl Scratch {
    /// The largest alignment that an array may ask for.
    pub const MAX_ALIGN: u64 = 256;

    /// An array of `len` elements.
    pub fn array(name: impl Into<Cow<'static, str>>, element: impl Into<ElementType>, len: u64) -> Self {
        Self { len: Some(len), ..Self::value(name, element) }
    }

    /// A single value.
    pub fn value(name: impl Into<Cow<'static, str>>, element: impl Into<ElementType>) -> Self {
        let element = element.into();
        let align = element.align();
        Self {
            name: name.into(),
            element,
            len: None,
            inner: Vec::new(),
            align,
            priority: 0,
            pin: None,
            seldom_used: false,
            divisible: false,
        }
    }

    /// Adds an inner dimension: `Scratch::array("tile", F32, 32).by(33)` is `float tile[32][33]`.
    ///
    /// Inner dimensions are part of the type, so changing one recompiles a native kernel.
    #[must_use]
    pub fn by(mut self, len: u64) -> Self {
        match self.len {
            Some(_) => self.inner.push(len),
            None => self.len = Some(len),
        }
        self
    }

    /// Raises the alignment to a power of two, for wide loads.
    #[must_use]
    pub fn aligned(self, align: u64) -> Self {
        Self { align, ..self }
    }

    /// Arrays of higher priority get on-chip memory first. The default is 0; ties go in order of declaration.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Fixes the array's space, whatever the policy.
    #[must_use]
    pub fn pinned(self, space: Space) -> Self {
        Self { pin: Some(space), ..self }
    }

    /// The name by which the kernel knows the array.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The element type.
    pub fn element(&self) -> &ElementType {
        &self.element
    }

    /// The dimensions, outermost first. A single value has none.
    pub fn dimensions(&self) -> impl Iterator<Item = u64> + '_ {
        self.len.into_iter().chain(self.inner.iter().copied())
    }

    /// The alignment in bytes.
    pub fn align(&self) -> u64 {
        self.align.max(self.element.align())
    }

    /// The priority.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// The space that the array is pinned to, if any.
    pub fn pin(&self) -> Option<Space> {
        self.pin
    }

    /// The size in bytes, once the declaration has been found sound.
    pub(crate) fn checked_bytes(&self) -> Result<u64> {
        let invalid = |why: String| Error::invalid("plan", format!("scratch array `{}` {why}", self.name));
        if self.name.is_empty() {
            return Err(Error::invalid("plan", "a scratch array has no name"));
        }
        for align in [self.align, self.element.align()] {
            if !align.is_power_of_two() || align > Self::MAX_ALIGN {
                let most = Self::MAX_ALIGN;
                return Err(invalid(format!(
                    "has alignment {align}, which is not a power of two up to {most}"
                )));
            }
        }
        let (bytes, align) = (self.element.bytes(), self.element.align());
        if bytes == 0 || !bytes.is_multiple_of(align) {
            return Err(invalid(format!(
                "has elements of {bytes} bytes, not a positive multiple of {align}"
            )));
        }
        if self.inner.contains(&0) {
            return Err(invalid("has an inner dimension of 0".into()));
        }
        self.dimensions()
            .try_fold(bytes, u64::checked_mul)
            .ok_or_else(|| invalid("is over 2^64 bytes".into()))
    }
}
