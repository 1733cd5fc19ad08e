"""What the Python peers share. README.md describes the requests and the replies."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# An array of NumPy, CuPy or PyTorch.
Array = Any
Run = Callable[[], Any]
# Each way to do a job: its name, and a call that gives the output, or a tuple of its parts.
Methods = Iterator[tuple[str, Run]]


@dataclass
class Library:
    upload: Callable[[NDArray[Any]], Array]
    download: Callable[[Array], NDArray[Any]]
    # The microseconds that the device takes over a call.
    time: Callable[[Run], float]


def median_time(library: Library, run: Run) -> float:
    library.time(run)
    once = library.time(run)
    calls = 8 if once < 2_000 else 1

    def batch() -> None:
        for _ in range(calls):
            run()

    samples = 9 if once < 20_000 else 3 if once < 200_000 else 1
    return statistics.median(library.time(batch) for _ in range(samples)) / calls


def wait_until_idle() -> None:
    """OpenBLAS's threads spin for a while after a call, on cores that the next measurement needs."""
    for _ in range(50):
        used = time.process_time()
        time.sleep(0.02)
        if time.process_time() - used < 0.002:
            return


def serve(library: Library, jobs: list[Callable[..., Methods]]) -> None:
    """Answers each request with the job of that name, which takes its inputs and numbers by name."""
    by_name = {job.__name__.removesuffix("_job"): job for job in jobs}
    print("done", flush=True)
    for line in sys.stdin:
        job, folder, numbers = line.rstrip("\n").split("\t")
        words = numbers.split()
        arguments: dict[str, Any] = {
            name: float(text) if "." in text else int(text) for name, text in zip(words[::2], words[1::2])
        }
        for suffix, dtype in [("f32", np.float32), ("u32", np.int32)]:
            for path in Path(folder).glob(f"*.{suffix}"):
                arguments[path.stem] = library.upload(np.fromfile(path, dtype))
        for index, (method, run) in enumerate(by_name[job](**arguments)):
            microseconds = median_time(library, run)
            output = run()
            with open(Path(folder) / f"output-{index}", "wb") as file:
                for part in output if isinstance(output, tuple) else [output]:
                    host = np.asarray(library.download(part))
                    is_float = host.dtype.kind == "f" and job != "histogram"
                    host.astype(np.float32 if is_float else np.int32, copy=False).tofile(file)
            print(f"time\t{method}\t{microseconds}\toutput-{index}", flush=True)
        wait_until_idle()
        print("done", flush=True)
