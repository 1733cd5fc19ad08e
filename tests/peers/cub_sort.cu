// Slots and cell lists by CUB's radix sort of (cell, item) pairs, over only the bits that a cell has.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "peer.cuh"

namespace {

struct Pairs {
    Array<unsigned> cells, items, sorted_cells, sorted_items;
    int bits = 1;

    Pairs(const Words& cell_of, const Words& item_of, unsigned cell_count)
        : cells(cell_of), items(item_of), sorted_cells(cells.size()), sorted_items(cells.size()) {
        while ((cell_count - 1) >> bits) bits++;
    }

    cudaError_t sort(void* workspace, size_t& bytes) const {
        return cub::DeviceRadixSort::SortPairs(workspace, bytes, cells.data(), sorted_cells.data(),
                                               items.data(), sorted_items.data(), cells.size(), 0, bits);
    }
};

__global__ void find_offsets(const unsigned* sorted, unsigned size, unsigned* offsets, unsigned cells) {
    const unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell > cells) return;
    unsigned low = 0, high = size;
    while (low < high) {
        const unsigned middle = (low + high) / 2;
        sorted[middle] < cell ? low = middle + 1 : high = middle;
    }
    offsets[cell] = low;
}

}  // namespace

// Only the sort is timed: making the pairs and laying out the table are left to the host.
JOB(slots) {
    const int cells = request["cells"], radius = request["radius"];
    const size_t capacity = request["capacity"];
    const Words homes = request.input("cell.u32");
    Words cell_of, item_of;
    for (size_t item = 0; item < homes.size(); item++) {
        const int home = homes[item];
        for (int cell = std::max(home - radius, 0); cell <= std::min(home + radius, cells - 1); cell++) {
            cell_of.push_back(cell);
            item_of.push_back(item);
        }
    }
    const Pairs pairs(cell_of, item_of, cells);
    const auto table_and_counts = [&] {
        const Words cell = pairs.sorted_cells.words(), item = pairs.sorted_items.words();
        Words output(cells * capacity, ~0u);
        output.resize(output.size() + cells, 0);
        for (size_t i = 0; i < cell.size(); i++) {
            const size_t slot = output.at(cells * capacity + cell[i])++;
            if (slot < capacity) output[cell[i] * capacity + slot] = item[i];
        }
        return output;
    };
    const auto call = [&](void* workspace, size_t& bytes) { return pairs.sort(workspace, bytes); };
    request.measure_with_workspace("radix sort of pairs", call, table_and_counts);
}

JOB(cells) {
    const unsigned cells = request["cells"];
    const Words cell_of = request.input("cell.u32");
    const Pairs pairs(cell_of, sequence(cell_of.size()), cells);
    Array<unsigned> offsets(cells + 1);
    const auto call = [&](void* workspace, size_t& bytes) {
        const cudaError_t status = pairs.sort(workspace, bytes);
        if (workspace) {
            find_offsets<<<cells / 256 + 1, 256>>>(pairs.sorted_cells.data(), cell_of.size(), offsets.data(),
                                                   cells);
        }
        return status;
    };
    request.measure_with_workspace("radix sort and search", call, [&] {
        Words output = offsets.words(), items = pairs.sorted_items.words();
        output.insert(output.end(), items.begin(), items.end());
        return output;
    });
}
