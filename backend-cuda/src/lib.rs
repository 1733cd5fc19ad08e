//! The CUDA backend of onchip.
