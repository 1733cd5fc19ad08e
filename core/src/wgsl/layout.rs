//! Sizes and names of WGSL types.

use naga::{ArraySize, Handle, Module, Scalar, ScalarKind, Type, TypeInner, VectorSize};

/// The size and alignment of a type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// The size. A runtime-sized array counts one element.
    pub bytes: u64,
    /// The alignment.
    pub align: u64,
}

impl Layout {
    /// The distance between two array elements of this type.
    pub fn stride(self) -> u64 {
        self.bytes.checked_next_multiple_of(self.align).unwrap_or(u64::MAX)
    }

    fn vector(size: VectorSize, scalar: Scalar) -> Self {
        let width = u64::from(scalar.width).max(4);
        Self { bytes: size as u64 * width, align: (size as u64).next_power_of_two() * width }
    }
}

/// The layout of a type as WGSL specifies it.
///
/// This is naga's layout except where a type holds a `bool`, which naga counts as one byte and WGSL as
/// four. A struct with a `bool` has its members packed in order, each at its natural alignment.
pub fn scratch_layout(module: &Module, ty: Handle<Type>) -> Layout {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
            let bytes = u64::from(scalar.width).max(4);
            Layout { bytes, align: bytes }
        }
        TypeInner::Vector { size, scalar } => Layout::vector(size, scalar),
        TypeInner::Matrix { columns, rows, scalar } => {
            let column = Layout::vector(rows, scalar);
            Layout { bytes: columns as u64 * column.stride(), ..column }
        }
        TypeInner::Array { base, size, stride } => {
            let element = scratch_layout(module, base);
            let len = if let ArraySize::Constant(len) = size { len.get() } else { 1 };
            Layout { bytes: element.stride().max(stride.into()).saturating_mul(len.into()), ..element }
        }
        TypeInner::Struct { ref members, span } => {
            let packed = members.iter().fold(Layout { bytes: 0, align: 4 }, |so_far, member| {
                let member = scratch_layout(module, member.ty);
                let offset = Layout { align: member.align, ..so_far }.stride();
                Layout { bytes: offset.saturating_add(member.bytes), align: so_far.align.max(member.align) }
            });
            Layout { bytes: Layout { bytes: packed.bytes.max(span.into()), ..packed }.stride(), ..packed }
        }
        _ => Layout { bytes: 0, align: 1 },
    }
}

/// Whether a type holds a `bool`.
pub fn contains_bool(module: &Module, ty: Handle<Type>) -> bool {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } => contains_bool(module, base),
        TypeInner::Struct { ref members, .. } => {
            members.iter().any(|member| contains_bool(module, member.ty))
        }
        ref inner => inner.scalar_kind() == Some(ScalarKind::Bool),
    }
}

/// Whether a type holds an atomic.
pub(super) fn contains_atomic(module: &Module, ty: Handle<Type>) -> bool {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } => contains_atomic(module, base),
        TypeInner::Struct { ref members, .. } => {
            members.iter().any(|member| contains_atomic(module, member.ty))
        }
        ref inner => matches!(inner, TypeInner::Atomic(_)),
    }
}

/// A type as WGSL spells it.
pub fn type_name(module: &Module, ty: Handle<Type>) -> String {
    use naga::common::wgsl::TypeContext;
    module.to_ctx().type_to_string(ty)
}
