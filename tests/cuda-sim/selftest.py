"""Shows that the simulator runs right kernels and faults wrong ones: `./run python3 selftest.py`."""

import ctypes
import os
import unittest
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint, c_void_p

os.environ["CUDA_SIM_RACECHECK"] = "1"
cuda = ctypes.CDLL("libcuda.so")
nvrtc = ctypes.CDLL("libnvrtc.so")

INVALID_VALUE, OUT_OF_MEMORY, INVALID_CONTEXT = 1, 2, 201
ILLEGAL_ADDRESS, ILLEGAL_INSTRUCTION, MISALIGNED_ADDRESS, LAUNCH_FAILED = 700, 715, 716, 719
THREADS = 70
DYNAMIC = "extern __shared__ unsigned s[];"


def run(body: str, shared: int = 4 * THREADS) -> list[int] | int:
    """Runs `body` in one block of a fresh context. Returns `out`, or the first error."""
    source = "extern __shared__ unsigned outer[];"
    source += f'extern "C" __global__ void k(unsigned* out) {{ int t = threadIdx.x; {body} }}'
    program, context, module, kernel, out = (c_void_p() for _ in range(5))
    image, result = ctypes.create_string_buffer(256), (c_uint * THREADS)()
    size = c_size_t(ctypes.sizeof(result))
    try:
        status: int = (
            nvrtc.nvrtcCreateProgram(byref(program), source.encode(), None, 0, None, None)
            or nvrtc.nvrtcCompileProgram(program, 0, None)
            or nvrtc.nvrtcGetCUBIN(program, image)
            or cuda.cuInit(0)
            or cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
            or cuda.cuCtxSetCurrent(context)
            or cuda.cuModuleLoadData(byref(module), image)
            or cuda.cuModuleGetFunction(byref(kernel), module, b"k")
            or cuda.cuMemAlloc_v2(byref(out), size)
            or cuda.cuLaunchKernel(
                kernel, 1, 1, 1, THREADS, 1, 1, shared, None, byref(ctypes.pointer(out)), None
            )
            or cuda.cuMemcpyDtoH_v2(result, out, size)
        )
        return status or list(result)
    finally:
        cuda.cuDevicePrimaryCtxRelease_v2(0)


class Simulator(unittest.TestCase):
    def test_right_kernels(self) -> None:
        whole = "unsigned m = t < 64 ? ~0u : 63;"
        kernels: list[tuple[str, Callable[[int], int]]] = [
            (DYNAMIC + "s[t] = t; __syncthreads(); out[t] = s[69 - t];", lambda t: 69 - t),
            (DYNAMIC + "s[t] = t; __syncwarp(); out[t] = s[t ^ 1];", lambda t: t ^ 1),
            (DYNAMIC + "outer[t] = t; out[t] = s[t];", lambda t: t),
            (DYNAMIC + "out[t] = s[t];", lambda t: 0xCDCDCDCD),
            ("out[t] = __syncthreads_count(t % 2);", lambda t: 35),
            (whole + "out[t] = __shfl_up_sync(m, t, 1, 8);", lambda t: t - (t % 8 > 0)),
            (whole + "out[t] = __shfl_xor_sync(m, t + 0.5, 1);", lambda t: t ^ 1),
            (whole + "out[t] = __ballot_sync(m, t % 32 < 2);", lambda t: 3),
            (whole + "out[t] = __match_any_sync(m, t / 2);", lambda t: 3 << (t & 30)),
            (whole + "out[t] = __reduce_max_sync(m, t);", lambda t: min(t | 31, 69)),
            ("out[t] = 0; __syncthreads(); atomicAdd(out + t / 2, 1);", lambda t: 2 * (t < 35)),
            ("out[t] = __float2uint_rz(t * 1e10f - 1);", lambda t: 0xFFFFFFFF * (t > 0)),
        ]
        for body, expected in kernels:
            with self.subTest(body):
                self.assertEqual(run(body), [expected(t) for t in range(THREADS)])

    def test_wrong_kernels(self) -> None:
        for body, error in [
            ("out[t + 1] = 0;", ILLEGAL_ADDRESS),
            (DYNAMIC + "out[t] = s[t + 1];", ILLEGAL_ADDRESS),
            ("__shared__ int a[69]; a[t] = t; out[t] = a[t];", ILLEGAL_ADDRESS),
            ("*(uint4*)(out + 1) = make_uint4(t, 0, 0, 0);", MISALIGNED_ADDRESS),
            ("if (t) __syncthreads();", ILLEGAL_INSTRUCTION),
            ("if (t) __syncthreads();\nelse __syncthreads();", ILLEGAL_INSTRUCTION),
            ("if (t) __syncwarp(); __syncthreads();", ILLEGAL_INSTRUCTION),
            ("__syncwarp(1);", ILLEGAL_INSTRUCTION),
            (DYNAMIC + "s[t] = t; out[t] = s[69 - t];", LAUNCH_FAILED),
            (DYNAMIC + "s[t] = t; __syncwarp(); out[t] = s[69 - t];", LAUNCH_FAILED),
            ("out[t] = 1u << t;", LAUNCH_FAILED),
            ("out[t] = 1 / t;", LAUNCH_FAILED),
            ("__trap();", LAUNCH_FAILED),
        ]:
            with self.subTest(body):
                self.assertEqual(run(body), error)

    def test_shared_memory_above_48_kib_needs_the_opt_in(self) -> None:
        body = "__shared__ int a[256]; a[t] = t; __syncthreads(); out[t] = a[t];"
        self.assertEqual(run(body, 47 << 10), list(range(THREADS)))
        self.assertEqual(run(body, (47 << 10) + 1), INVALID_VALUE)

    def test_memory_is_bounded_and_needs_a_context(self) -> None:
        context, address = c_void_p(), c_void_p()
        cuda.cuInit(0)
        cuda.cuDevicePrimaryCtxRetain(byref(context), 1)
        for current, error in [(None, INVALID_CONTEXT), (context, OUT_OF_MEMORY)]:
            cuda.cuCtxSetCurrent(current)
            self.assertEqual(cuda.cuMemAlloc_v2(byref(address), c_size_t(1 << 36)), error)


if __name__ == "__main__":
    unittest.main()
