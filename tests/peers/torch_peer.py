"""PyTorch, with outputs allocated ahead."""

import os
import time

import torch
from serve import Array, Library, Methods, Run, serve

# The CPU is for trying this file where there is no GPU.
DEVICE = os.environ.get("PEER_TORCH_DEVICE", "cuda")


def sum_job(x: Array) -> Methods:
    yield "sum", x.sum


def argmax_job(x: Array) -> Methods:
    yield "argmax", x.argmax


def dot_job(x: Array, y: Array) -> Methods:
    yield "dot", lambda: torch.dot(x, y)


def rows_job(x: Array, rows: int, columns: int) -> Methods:
    x, out = x.view(rows, columns), x.new_empty(rows)
    yield "sum", lambda: torch.sum(x, 1, out=out)


def residual_job(a: Array, x: Array, b: Array) -> Methods:
    a, out = a.view(len(b), len(x)), torch.empty_like(b)
    yield "addmv", lambda: torch.addmv(b, a, x, alpha=-1, out=out)


def transform_job(points: Array, matrix: Array) -> Methods:
    points, matrix = points.view(-1, 3), matrix.view(3, 4)
    linear, shift, out = matrix[:, :3].T.contiguous(), matrix[:, 3].contiguous(), torch.empty_like(points)
    yield "addmm", lambda: torch.addmm(shift, points, linear, out=out)


def deinterleave_job(points: Array) -> Methods:
    points = points.view(-1, 3)
    out = points.new_empty(3, len(points))
    yield "transposed copy", lambda: out.copy_(points.T)


def histogram_job(x: Array, bins: int) -> Methods:
    out = x.new_empty(bins)
    yield "histc", lambda: torch.histc(x, bins, 0, 1, out=out)


def argsort_job(x: Array, rows: int, columns: int) -> Methods:
    x = x.view(rows, columns)
    out = torch.empty_like(x), torch.empty_like(x, dtype=torch.int64)
    yield "sort", lambda: torch.sort(x, stable=True, dim=1, out=out)[1]


def device_time(run: Run) -> float:
    if DEVICE == "cpu":
        began = time.perf_counter()
        run()
        return 1e6 * (time.perf_counter() - began)
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    run()
    end.record()
    end.synchronize()
    return 1e3 * float(start.elapsed_time(end))


if __name__ == "__main__":
    torch.zeros(1, device=DEVICE)
    library = Library(lambda host: torch.from_numpy(host).to(DEVICE), lambda x: x.cpu().numpy(), device_time)
    serve(library, [job for name, job in globals().items() if name.endswith("_job")])
