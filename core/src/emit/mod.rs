//! Writes a WGSL kernel as CUDA C++ or OpenCL C.
