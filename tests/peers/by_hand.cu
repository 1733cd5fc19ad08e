// The sweep kernel as it is written without onchip: once for shared memory, once for global memory.
#include <algorithm>

#include "peer.cuh"
#include "sweep.cuh"

namespace {

__global__ void in_shared(const float* in, float* out, unsigned columns, unsigned passes) {
    extern __shared__ float scratch[];
    const size_t first = size_t(blockIdx.x) * columns;
    sweep_row(in + first, out + first, scratch, scratch + columns, columns, passes);
}

__global__ void in_global(const float* in, float* out, float* scratch, unsigned rows, unsigned columns,
                          unsigned passes) {
    float* a = scratch + size_t(blockIdx.x) * 2 * columns;
    for (size_t row = blockIdx.x; row < rows; row += gridDim.x) {
        sweep_row(in + row * columns, out + row * columns, a, a + columns, columns, passes);
    }
}

int attribute(cudaDeviceAttr which) {
    int value;
    CHECK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

}  // namespace

JOB(sweep) {
    const int rows = request["rows"], columns = request["columns"], passes = request["passes"];
    const int threads = request["threads"], bytes = 2 * columns * sizeof(float);
    Array<float> x(request.input("x.f32"));

    if (bytes <= attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
        Array<float> y(x.size());
        CHECK(cudaFuncSetAttribute(in_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        const auto run = [&] { in_shared<<<rows, threads, bytes>>>(x.data(), y.data(), columns, passes); };
        request.measure("shared", run, [&] { return y.words(); });
    }
    const int most = attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / threads;
    for (const int resident : {1, most}) {
        const int groups = std::min(rows, resident * attribute(cudaDevAttrMultiProcessorCount));
        Array<float> y(x.size()), scratch(size_t(groups) * 2 * columns);
        const auto run = [&] {
            in_global<<<groups, threads>>>(x.data(), y.data(), scratch.data(), rows, columns, passes);
        };
        request.measure(resident == 1 ? "global, one group per SM" : "global, as many groups as fit", run,
                        [&] { return y.words(); });
    }
}
