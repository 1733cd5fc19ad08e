//! Working with `ndarray`.
