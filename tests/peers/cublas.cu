// cuBLAS. It is column-major, so a row-major matrix is its transpose.
#include <cublas_v2.h>

#include "peer.cuh"

namespace {

const float ONE = 1, ZERO = 0, MINUS_ONE = -1;

/// With `CUBLAS_POINTER_MODE_DEVICE` a scalar result stays on the device, and the call does not wait.
cublasHandle_t handle(cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST) {
    static cublasHandle_t handle;
    if (!handle) CHECK(cublasCreate(&handle));
    CHECK(cublasSetPointerMode(handle, mode));
    return handle;
}

void gemv(const float& alpha, const Array<float>& a, const Array<float>& x, const float& beta,
          Array<float>& y) {
    CHECK(cublasSgemv(handle(), CUBLAS_OP_T, x.size(), y.size(), &alpha, a.data(), x.size(), x.data(), 1,
                      &beta, y.data(), 1));
}

}  // namespace

JOB(dot) {
    Array<float> x(request.input("x.f32")), y(request.input("y.f32")), dot(1);
    const auto run = [&] {
        CHECK(cublasSdot(handle(CUBLAS_POINTER_MODE_DEVICE), x.size(), x.data(), 1, y.data(), 1, dot.data()));
    };
    request.measure("sdot", run, [&] { return dot.words(); });
}

JOB(rows) {
    Array<float> x(request.input("x.f32")), ones(std::vector<float>(request["columns"], 1)),
        sums(request["rows"]);
    request.measure(
        "sgemv with ones", [&] { gemv(ONE, x, ones, ZERO, sums); }, [&] { return sums.words(); });
}

// It updates b in place; the copy that would keep b is not timed.
JOB(residual) {
    Array<float> a(request.input("a.f32")), x(request.input("x.f32")), b(request.input("b.f32"));
    const auto output = [&] {
        Array<float> fresh(request.input("b.f32"));
        gemv(MINUS_ONE, a, x, ONE, fresh);
        return fresh.words();
    };
    request.measure(
        "sgemv", [&] { gemv(MINUS_ONE, a, x, ONE, b); }, output);
}

JOB(deinterleave) {
    Array<float> points(request.input("points.f32")), planes(points.size());
    const int count = points.size() / 3;
    const auto run = [&] {
        CHECK(cublasSgeam(handle(), CUBLAS_OP_T, CUBLAS_OP_N, count, 3, &ONE, points.data(), 3, &ZERO,
                          planes.data(), count, planes.data(), count));
    };
    request.measure("sgeam", run, [&] { return planes.words(); });
}
