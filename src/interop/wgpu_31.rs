//! Working with `wgpu`.
