//! The wgpu backend of onchip.
