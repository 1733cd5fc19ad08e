#!/usr/bin/env python3
"""Compares the checker's bank-conflict degrees with Nsight Compute's counters on an NVIDIA GPU.

Usage: banks.py COMMAND_THAT_RUNS_ONCHIP...

A warp's load of scratch takes one wavefront for each degree of conflict.
"""

import csv
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

KERNEL = Path(__file__).resolve().with_suffix(".wgsl")
STRIDES = [1, 2, 3, 32, 33]
WAVEFRONTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"
LOADS = "smsp__inst_executed_op_shared_ld.sum"


def launch(stride: int) -> list[str]:
    return [str(KERNEL), "--set", f"STRIDE={stride}", "--groups", "1", "--bind", "out=zeros:32"]


def output(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def predicted(onchip: list[str], stride: int) -> int:
    findings = json.loads(output([*onchip, "check", "--json", *launch(stride)]))["findings"]
    notes = " ".join(finding["message"] for finding in findings if finding["kind"] == "bank-conflict")
    return max(map(int, re.findall(r"(\d+)-way", notes)), default=1)


def counted(onchip: list[str]) -> list[float]:
    """The wavefronts of a load at each stride. One profiler serves them all, since it is slow to start."""
    runs = " && ".join(
        shlex.join([*onchip, "run", "--backend", "cuda", *launch(stride)]) for stride in STRIDES
    )
    ncu = ["ncu", "--clock-control", "none", "--target-processes", "all", "--csv", "--metrics"]
    lines = output([*ncu, f"{WAVEFRONTS},{LOADS}", "sh", "-c", runs]).splitlines()
    rows = list(csv.DictReader(line for line in lines if line.startswith('"')))
    wavefronts, loads = (
        [float(row["Metric Value"]) for row in rows if row["Metric Name"] == name]
        for name in (WAVEFRONTS, LOADS)
    )
    return [wavefront / load for wavefront, load in zip(wavefronts, loads, strict=True)]


def main() -> None:
    onchip = sys.argv[1:]
    if not onchip:
        sys.exit(__doc__)
    degrees = list(
        zip(STRIDES, [predicted(onchip, stride) for stride in STRIDES], counted(onchip), strict=True)
    )
    for stride, checker, device in degrees:
        print(f"stride {stride}: the checker says {checker}, the device {device:g}")
    if any(checker != device for _, checker, device in degrees):
        sys.exit("error: they differ")


if __name__ == "__main__":
    main()
