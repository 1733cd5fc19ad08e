// cuSPARSE's SpMV by each of its CSR algorithms, preprocessed.
#include <cusparse.h>

#include "peer.cuh"

JOB(spmv) {
    static cusparseHandle_t handle;
    if (!handle) CHECK(cusparseCreate(&handle));
    Array<int> offsets(request.input("offsets.u32")), columns(request.input("columns.u32"));
    Array<float> values(request.input("values.f32")), x(request.input("x.f32"));
    const int rows = offsets.size() - 1;
    const float one = 1, zero = 0;

    for (const cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        Array<float> y(rows);
        cusparseSpMatDescr_t matrix;
        cusparseDnVecDescr_t input, output;
        CHECK(cusparseCreateCsr(&matrix, rows, x.size(), values.size(), offsets.data(), columns.data(),
                                values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
        CHECK(cusparseCreateDnVec(&input, x.size(), x.data(), CUDA_R_32F));
        CHECK(cusparseCreateDnVec(&output, rows, y.data(), CUDA_R_32F));
        const auto call = [&](auto step, auto last) {
            CHECK(step(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, input, &zero, output,
                       CUDA_R_32F, algorithm, last));
        };
        size_t bytes;
        call(cusparseSpMV_bufferSize, &bytes);
        Array<char> workspace(bytes);
        call(cusparseSpMV_preprocess, workspace.data());
        request.measure(
            algorithm == CUSPARSE_SPMV_CSR_ALG1 ? "CSR_ALG1" : "CSR_ALG2",
            [&] { call(cusparseSpMV, workspace.data()); }, [&] { return y.words(); });
        CHECK(cusparseDestroyDnVec(output));
        CHECK(cusparseDestroyDnVec(input));
        CHECK(cusparseDestroySpMat(matrix));
    }
}
