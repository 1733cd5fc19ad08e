//! Finds scratch-memory bugs in WGSL kernels, without a GPU.
