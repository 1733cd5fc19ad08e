//! Working with `cudarc`.
