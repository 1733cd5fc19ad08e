// Row argsort by each of CUB's stable segmented sorts.
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "peer.cuh"

JOB(argsort) {
    const int rows = request["rows"], columns = request["columns"];
    Array<float> x(request.input("x.f32")), sorted(x.size());
    Array<unsigned> indices(sequence(x.size(), 1, columns));
    Array<int> offsets(sequence(rows + 1, columns));
    const auto measure = [&](const char* method, auto sort) {
        Array<unsigned> order(x.size());
        const auto call = [&](void* workspace, size_t& bytes) {
            return sort(workspace, bytes, x.data(), sorted.data(), indices.data(), order.data(), x.size(),
                        rows, offsets.data(), offsets.data() + 1);
        };
        request.measure_with_workspace(method, call, [&] { return order.words(); });
    };
    measure("stable segmented sort",
            [](auto&&... all) { return cub::DeviceSegmentedSort::StableSortPairs(all...); });
    measure("segmented radix sort",
            [](auto&&... all) { return cub::DeviceSegmentedRadixSort::SortPairs(all...); });
}
