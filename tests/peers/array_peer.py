"""CuPy on the GPU, or NumPy and SciPy on the CPU, as the argument says. They have one interface."""

import importlib
import sys
import time

from serve import Array, Library, Methods, Run, serve

ON_GPU = sys.argv[1] == "CuPy"
xp = importlib.import_module("cupy" if ON_GPU else "numpy")
SPARSE = "cupyx.scipy.sparse" if ON_GPU else "scipy.sparse"


def sum_job(x: Array) -> Methods:
    yield "sum", x.sum


def argmax_job(x: Array) -> Methods:
    yield "argmax", x.argmax


def dot_job(x: Array, y: Array) -> Methods:
    yield "dot", lambda: x @ y


def rows_job(x: Array, rows: int, columns: int) -> Methods:
    x, ones = x.reshape(rows, columns), xp.ones(columns, x.dtype)
    yield "sum", lambda: x.sum(1)
    yield "product with ones", lambda: x @ ones


def residual_job(a: Array, x: Array, b: Array) -> Methods:
    a = a.reshape(len(b), len(x))
    yield "b - a @ x", lambda: b - a @ x


def interp_job(queries: Array, knots: Array, values: Array) -> Methods:
    yield "interp, which searches the knots and gives f64", lambda: xp.interp(queries, knots, values)


def radial_job(knots: Array, values: Array, side: int, pixel_size: float) -> Methods:
    axis = ((xp.arange(side) - (side - 1) / 2) * pixel_size).astype(xp.float32)
    yield (
        "hypot and interp, which searches the knots and gives f64",
        lambda: xp.interp(xp.hypot(axis[None, :], axis[:, None]), knots, values),
    )


def transform_job(points: Array, matrix: Array) -> Methods:
    points, matrix = points.reshape(-1, 3), matrix.reshape(3, 4)
    linear, shift = matrix[:, :3].T.copy(), matrix[:, 3].copy()
    yield "matmul", lambda: points @ linear + shift


def deinterleave_job(points: Array) -> Methods:
    yield "transposed copy", lambda: points.reshape(-1, 3).T.copy()


def histogram_job(x: Array, bins: int) -> Methods:
    yield "histogram", lambda: xp.histogram(x, bins, (0, 1))[0]


def scan_job(x: Array) -> Methods:
    out = xp.empty_like(x)
    yield "cumsum", lambda: xp.cumsum(x, dtype=x.dtype, out=out)


def group_by(cell: Array, cells: int) -> tuple[Array, Array]:
    """The offsets of each cell, and the stable order of the items."""
    offsets = xp.zeros(cells + 1, xp.int64)
    offsets[1:] = xp.bincount(cell, minlength=cells).cumsum()
    # NumPy sorts 16-bit keys by radix.
    return offsets, xp.argsort(cell.astype(xp.uint16) if cells <= 1 << 16 else cell, kind="stable")


def cells_job(cell: Array, cells: int) -> Methods:
    yield "stable argsort and bincount", lambda: group_by(cell, cells)


def slots_job(cell: Array, cells: int, capacity: int, radius: int) -> Methods:
    def run() -> tuple[Array, Array]:
        reached = (cell[:, None] + xp.arange(-radius, radius + 1, dtype=cell.dtype)).ravel()
        pairs = xp.flatnonzero((reached >= 0) & (reached < cells))
        offsets, order = group_by(reached[pairs], cells)
        pairs = pairs[order]
        slot = xp.arange(len(pairs)) - offsets[reached[pairs]]
        kept = slot < capacity
        table = xp.full((cells, capacity), -1, xp.int32)
        table[reached[pairs[kept]], slot[kept]] = pairs[kept] // (2 * radius + 1)
        return table, xp.diff(offsets)

    yield "stable argsort of pairs", run


def argsort_job(x: Array, rows: int, columns: int) -> Methods:
    yield "stable argsort", lambda: xp.argsort(x.reshape(rows, columns), axis=1, kind="stable")


def csr(offsets: Array, columns: Array, values: Array) -> Array:
    rows = len(offsets) - 1
    return importlib.import_module(SPARSE).csr_matrix((values, columns, offsets), shape=(rows, rows))


def spmv_job(offsets: Array, columns: Array, values: Array, x: Array) -> Methods:
    a = csr(offsets, columns, values)
    yield "csr_matrix @ x", lambda: a @ x


def cg_job(offsets: Array, columns: Array, values: Array, b: Array, iterations: int) -> Methods:
    a, cg = csr(offsets, columns, values), importlib.import_module(f"{SPARSE}.linalg").cg
    yield "cg", lambda: cg(a, b, maxiter=iterations)[0]


def device_time(run: Run) -> float:
    if not ON_GPU:
        began = time.perf_counter()
        run()
        return 1e6 * (time.perf_counter() - began)
    start, end = xp.cuda.Event(), xp.cuda.Event()
    start.record()
    run()
    end.record()
    end.synchronize()
    return 1e3 * float(xp.cuda.get_elapsed_time(start, end))


if __name__ == "__main__":
    xp.zeros(1)
    library = Library(xp.asarray, xp.asnumpy if ON_GPU else xp.asarray, device_time)
    serve(library, [job for name, job in globals().items() if name.endswith("_job")])
