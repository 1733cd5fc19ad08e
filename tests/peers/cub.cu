// CUB's reductions, histogram and scan.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "peer.cuh"

JOB(sum) {
    Array<float> x(request.input("x.f32")), sum(1);
    const auto call = [&](void* workspace, size_t& bytes) {
        return cub::DeviceReduce::Sum(workspace, bytes, x.data(), sum.data(), x.size());
    };
    request.measure_with_workspace("Sum", call, [&] { return sum.words(); });
}

JOB(argmax) {
    Array<float> x(request.input("x.f32")), greatest(1);
    Array<int> index(1);
    const auto call = [&](void* workspace, size_t& bytes) {
        return cub::DeviceReduce::ArgMax(workspace, bytes, x.data(), greatest.data(), index.data(), x.size());
    };
    request.measure_with_workspace("ArgMax", call, [&] { return index.words(); });
}

JOB(rows) {
    Array<float> x(request.input("x.f32")), sums(request["rows"]);
    Array<int> offsets(sequence(sums.size() + 1, request["columns"]));
    const auto call = [&](void* workspace, size_t& bytes) {
        return cub::DeviceSegmentedReduce::Sum(workspace, bytes, x.data(), sums.data(), sums.size(),
                                               offsets.data(), offsets.data() + 1);
    };
    request.measure_with_workspace("segmented Sum", call, [&] { return sums.words(); });
}

JOB(histogram) {
    Array<float> x(request.input("x.f32"));
    Array<unsigned> counts(request["bins"]);
    const auto call = [&](void* workspace, size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(workspace, bytes, x.data(), counts.data(),
                                                   counts.size() + 1, 0.0f, 1.0f, x.size());
    };
    request.measure_with_workspace("HistogramEven", call, [&] { return counts.words(); });
}

JOB(scan) {
    Array<unsigned> x(request.input("x.u32")), sums(x.size());
    const auto call = [&](void* workspace, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(workspace, bytes, x.data(), sums.data(), x.size());
    };
    request.measure_with_workspace("InclusiveSum", call, [&] { return sums.words(); });
}
