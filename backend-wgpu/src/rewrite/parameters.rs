//! The block of parameters: the grid, the wave, the extent of each runtime-sized array, and the values.

use naga::{Handle, Module, Type, TypeInner};
use onchip_core::backend::Wave;
use onchip_core::wgsl::Kernel;

use super::{Target, add_type, member};

/// The most bytes of immediates that naga can track.
const MAX_IMMEDIATE_BYTES: u32 = 256;

/// A member of the block.
#[derive(Debug, Clone, Copy)]
pub(super) struct Field {
    pub index: u32,
    offset: u32,
}

/// Where each parameter lies.
#[derive(Debug)]
pub(crate) struct Layout {
    pub bytes: u32,
    /// Whether the block travels in the command buffer. Otherwise it is a uniform buffer.
    pub immediate: bool,
    /// The groups along x, y and z that the kernel sees.
    pub(super) grid: Field,
    /// The linear index of the wave's first group.
    pub(super) first: Field,
    /// The groups in the wave.
    pub(super) groups: Field,
    /// The groups in one row of the dispatch.
    pub(super) width: Field,
    /// For each binding with a runtime-sized array: the elements bound before the argument, and its length.
    pub(super) extents: Vec<Option<[Field; 2]>>,
    /// For each binding that is passed by value.
    pub(super) values: Vec<Option<Field>>,
}

impl Layout {
    /// Lays out the block and declares its type.
    pub(super) fn declare(
        module: &mut Module,
        kernel: &Kernel,
        by_value: &[bool],
        target: Target,
        [u32, vec3u]: [Handle<Type>; 2],
    ) -> (Self, Handle<Type>) {
        let (mut members, mut end, mut block_align) = (Vec::new(), 0u32, 16);
        let mut push = |name: &str, ty, bytes: u32, align: u32| {
            let field = Field { index: members.len() as u32, offset: end.next_multiple_of(align) };
            members.push(member(name, ty, field.offset));
            (end, block_align) = (field.offset + bytes, block_align.max(align));
            field
        };
        let grid = push("grid", vec3u, 12, 16);
        let [first, groups, width] = ["first", "groups", "width"].map(|name| push(name, u32, 4, 4));
        let extents = kernel.bindings().iter().map(|binding| {
            let field = |part| push(&format!("{}_{part}", binding.name()), u32, 4, 4);
            binding.stride().is_some().then(|| ["skew", "len"].map(field))
        });
        let extents = extents.collect();

        let mut plain = true;
        let values = kernel.bindings().iter().zip(by_value).map(|(binding, by_value)| {
            by_value.then(|| {
                let ty = module.global_variables[binding.variable()].ty;
                plain &= suits_immediates(module, ty);
                // A uniform buffer keeps structs and arrays on 16 bytes of their own.
                let is_compound = module.types[ty].inner.scalar().is_none();
                let align = (binding.align() as u32).max(if is_compound { 16 } else { 4 });
                let bytes = binding.min_bytes() as u32;
                push(binding.name(), ty, if is_compound { bytes.next_multiple_of(16) } else { bytes }, align)
            })
        });
        let values = values.collect();

        let bytes = end.next_multiple_of(block_align);
        let immediate = plain && bytes <= target.immediate_bytes.min(MAX_IMMEDIATE_BYTES);
        let ty = add_type(module, Some("Launch".into()), TypeInner::Struct { members, span: bytes });
        (Self { bytes, immediate, grid, first, groups, width, extents, values }, ty)
    }
}

/// Immediates cannot hold arrays, nor anything that threads may index differently.
fn suits_immediates(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Scalar(_) | TypeInner::Vector { .. } => true,
        TypeInner::Struct { members, .. } => members.iter().all(|member| suits_immediates(module, member.ty)),
        _ => false,
    }
}

/// The block of one launch, as bytes.
pub(crate) struct Parameters<'a> {
    layout: &'a Layout,
    bytes: Vec<u8>,
}

impl<'a> Parameters<'a> {
    pub fn new(layout: &'a Layout, grid: [u32; 3]) -> Self {
        let mut parameters = Self { layout, bytes: vec![0; layout.bytes as usize] };
        parameters.set(layout.grid, bytemuck::bytes_of(&grid));
        parameters
    }

    fn set(&mut self, field: Field, bytes: &[u8]) {
        self.bytes[field.offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn set_value(&mut self, binding: usize, bytes: &[u8]) {
        if let Some(field) = self.layout.values[binding] {
            self.set(field, bytes);
        }
    }

    pub fn set_extent(&mut self, binding: usize, skew: u32, len: u32) {
        for (field, word) in self.layout.extents[binding].into_iter().flatten().zip([skew, len]) {
            self.set(field, &word.to_ne_bytes());
        }
    }

    /// The block for a wave that is dispatched in rows of `width` groups.
    pub fn for_wave(&mut self, wave: Wave, width: u32) -> &[u8] {
        let layout = self.layout;
        for (field, word) in [(layout.first, wave.first), (layout.groups, wave.groups), (layout.width, width)]
        {
            self.set(field, &word.to_ne_bytes());
        }
        &self.bytes
    }
}
