//! The OpenCL backend of onchip.
