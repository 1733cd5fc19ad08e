#!/usr/bin/env python3
"""Times `onchip check` beside Oclgrind's race detector, and again at ten times the size.

Usage: speed.py PATH_TO_ONCHIP

Each figure is for a whole process: user and system time together, and the peak resident memory.
Oclgrind gets one thread, which is what the checker uses. Both outputs are verified.
"""

import array
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path(__file__).resolve().parent
# Every input is 1, and each output is a sum of this many terms.
EXPECTED = 256.0


@dataclass
class Job:
    """A launch of the kernel of this name, whose last buffer is `out`."""

    name: str
    groups: tuple[int, int]
    threads: tuple[int, int]
    inputs: dict[str, int]
    outputs: int


def reduce(scale: int) -> Job:
    return Job("reduce", (4096 * scale, 1), (256, 1), {"a": scale << 20}, 4096 * scale)


def matmul(scale: int) -> Job:
    return Job(
        "matmul",
        (16, 16 * scale),
        (16, 16),
        {"a": scale << 16, "b": 1 << 16},
        scale << 16,
    )


def measure(command: list[str], folder: Path) -> tuple[float, float, str]:
    """Runs a command, and gives its seconds, its MiB and all that it printed."""
    with (folder / "printed").open("w+") as printed:
        process = subprocess.Popen(command, cwd=folder, stdout=printed, stderr=printed)
        _, status, usage = os.wait4(process.pid, 0)
        printed.seek(0)
        text = printed.read()
    if status != 0:
        sys.exit(f"{' '.join(command)} failed:\n{text}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, text


def verify(tool: str, job: Job, values: list[float], clean: bool) -> None:
    if not clean or len(values) != job.outputs or set(values) != {EXPECTED}:
        sys.exit(f"{tool} reported a fault in {job.name}, or gave wrong sums")


def checker(onchip: Path, job: Job, folder: Path) -> tuple[float, float]:
    command = [str(onchip), "check", str(KERNELS / f"{job.name}.wgsl")]
    command += ["--groups", f"{job.groups[0]},{job.groups[1]}"]
    for name, length in job.inputs.items():
        with (folder / f"{name}.bin").open("wb") as file:
            file.writelines([array.array("f", [1.0] * 1024).tobytes()] * (length // 1024))
        command += ["--bind", f"{name}={name}.bin"]
    command += ["--bind", f"out=zeros:{job.outputs}", "--out", "out=out.bin"]
    seconds, memory, printed = measure(command, folder)
    values = array.array("f", (folder / "out.bin").read_bytes()).tolist()
    verify("the checker", job, values, "0 errors, 0 warnings" in printed)
    return seconds, memory


def oclgrind(job: Job, folder: Path) -> tuple[float, float]:
    (x, y), (columns, rows) = job.threads, job.groups
    lines = [
        str(KERNELS / f"{job.name}.cl"),
        job.name,
        f"{x * columns} {y * rows} 1",
        f"{x} {y} 1",
    ]
    lines += [f"<size={4 * length} float fill=1>" for length in job.inputs.values()]
    lines += [f"<size={4 * job.outputs} float fill=0 dump>"]
    (folder / "job.sim").write_text("\n".join(lines) + "\n")
    command = ["oclgrind-kernel", "--data-races", "--num-threads", "1", "job.sim"]
    seconds, memory, printed = measure(command, folder)
    values = [float(value) for value in re.findall(r"out\[\d+\] = (\S+)", printed)]
    verify("Oclgrind", job, values, "data race" not in printed)
    return seconds, memory


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    onchip = Path(sys.argv[1]).resolve()
    print("| Kernel | Checker | Oclgrind | Times faster | Checker at ten times the size |")
    print("|---|---|---|---|---|")
    for job in (reduce, matmul):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            runs = [
                checker(onchip, job(1), folder),
                oclgrind(job(1), folder),
                checker(onchip, job(10), folder),
            ]
        ours, theirs, larger = (f"{seconds:.2f} s, {memory:.0f} MiB" for seconds, memory in runs)
        print(
            f"| {job.__name__} | {ours} | {theirs} | {runs[1][0] / runs[0][0]:.0f} | {larger} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
