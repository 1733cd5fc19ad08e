extern "C" __global__ void multiply(const float* x, const float* y, float* z) { z[0] = x[0] * y[0]; }
