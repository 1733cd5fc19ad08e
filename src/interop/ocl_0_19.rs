//! Working with `ocl`.
