// What the CUDA C++ peers share. README.md describes the requests and the replies.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

/// Every library here reports success as 0.
#define CHECK(call)                                                                    \
    do {                                                                               \
        const int status = int(call);                                                  \
        if (status) throw std::runtime_error(#call " gave " + std::to_string(status)); \
    } while (0)

using Words = std::vector<unsigned>;

/// An array on the device. A new one holds a pattern that no result has.
template <class T> class Array {
   public:
    explicit Array(size_t size) : size_(size) {
        CHECK(cudaMalloc(&data_, size * sizeof(T) + 4));
        CHECK(cudaMemset(data_, 0xfe, size * sizeof(T)));
    }
    template <class U> explicit Array(const std::vector<U>& host) : Array(host.size()) {
        static_assert(sizeof(U) == sizeof(T));
        CHECK(cudaMemcpy(data_, host.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    }
    Array(const Array&) = delete;
    ~Array() { cudaFree(data_); }

    T* data() const { return data_; }
    int size() const { return int(size_); }
    Words words() const {
        Words host(size_ * sizeof(T) / 4);
        CHECK(cudaMemcpy(host.data(), data_, host.size() * 4, cudaMemcpyDeviceToHost));
        return host;
    }

   private:
    T* data_ = nullptr;
    size_t size_;
};

/// 0, `step`, 2 `step`, ..., starting again after `period` values.
inline Words sequence(size_t size, unsigned step = 1, size_t period = ~size_t(0)) {
    Words values(size);
    for (size_t i = 0; i < size; i++) values[i] = i % period * step;
    return values;
}

struct Request {
    std::string folder;
    std::map<std::string, double> numbers;

    int operator[](const std::string& name) const { return int(numbers.at(name)); }
    /// The words of an input, such as `x.f32`.
    Words input(const std::string& file) const;
    /// Times `run`, which only enqueues, and replies with what `output` then gives.
    void measure(const std::string& method, const std::function<void()>& run,
                 const std::function<Words()>& output) const;

    /// As `measure`, for a call that is first asked how much workspace it needs.
    template <class Call> void measure_with_workspace(const std::string& method, Call call,
                                                      const std::function<Words()>& output) const {
        size_t bytes = 0;
        CHECK(call(nullptr, bytes));
        Array<char> workspace(bytes);
        measure(
            method, [&] { CHECK(call(workspace.data(), bytes)); }, output);
    }
};

using Job = void (*)(const Request&);
bool add_job(const char* name, Job job);

/// Defines the function that answers requests for one job.
#define JOB(name)                                              \
    static void job_##name(const Request& request);            \
    static const bool has_##name = add_job(#name, job_##name); \
    static void job_##name(const Request& request)
