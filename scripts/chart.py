#!/usr/bin/env python3
"""Draws time against scratch size, from the output of `bench sizes/sweep sizes/hist`, as SVG."""

import argparse
import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

Row = dict[str, Any]
# Microseconds by bytes of scratch.
Curve = dict[int, float]

PANELS = {"sweep": "A user's kernel: 32 smoothing passes over each row", "hist": "Histogram"}
OURS = {("sweep", ""): "onchip, WGSL", ("sweep", "native"): "onchip, CUDA C++", ("hist", ""): "onchip"}
COLOURS = {"onchip": ["#0b62d6", "#00a3a3"], "peer": ["#d9730d", "#8a5cc2", "#b3362f", "#6b7280"]}
WIDTH, HEIGHT, LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT = 480, 420, 62, 40, 400, 250


def curves(rows: list[Row], panel: str) -> dict[str, Curve]:
    """onchip under its default policy, then each method of each peer."""
    ours: dict[str, Curve] = defaultdict(dict)
    peers: dict[str, Curve] = defaultdict(dict)
    for row in rows:
        name, _, *variant = row["workload"].removeprefix("sizes/").split("/")
        label = OURS.get((name, "/".join(variant)))
        if name != panel or not label:
            continue
        if row["us"]:
            ours[label][row["scratch_bytes"]] = row["us"]
        for peer in row["peers"]:
            peers[f"{peer['peer']}: {peer['method']}"][row["scratch_bytes"]] = peer["us"]
    return ours | peers


def text(x: float, y: float, words: str, anchor: str = "middle", weight: str = "normal") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'
    )


def line(points: list[tuple[float, float]], colour: str, width: float = 1, dashes: str = "none") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"'
    return f'<polyline points="{path}" {style}/>'


def size_label(size: int) -> str:
    unit = (size.bit_length() - 1) // 10
    return f"{size >> 10 * unit} {['B', 'KiB', 'MiB', 'GiB'][unit]}"


def draw_panel(title: str, named: dict[str, Curve], limit: int) -> Iterator[str]:
    sizes = [size for curve in named.values() for size in curve]
    times = [us for curve in named.values() for us in curve.values()]
    left, right = math.log2(min(sizes)) - 0.3, math.log2(max(sizes)) + 0.3
    low, high = math.log10(min(times)) - 0.1, math.log10(max(times)) + 0.1
    bottom = TOP + PLOT_HEIGHT

    def x(size: float) -> float:
        return LEFT + PLOT_WIDTH * (math.log2(size) - left) / (right - left)

    def y(us: float) -> float:
        return bottom - PLOT_HEIGHT * (math.log10(us) - low) / (high - low)

    yield text(LEFT, 22, title, "start", "bold")
    if left < math.log2(limit) < right:
        width = LEFT + PLOT_WIDTH - x(limit)
        yield f'<rect x="{x(limit):.1f}" y="{TOP}" width="{width:.1f}" height="{PLOT_HEIGHT}" fill="#f1f2f4"/>'
        yield text(x(limit) - 5, TOP + 14, "fits on chip", "end")
        yield text(x(limit) + 5, TOP + 14, "does not", "start")
    for us in (digit * 10.0**power for power in range(-1, 9) for digit in (1, 2, 5)):
        if low <= math.log10(us) <= high:
            yield line([(LEFT, y(us)), (LEFT + PLOT_WIDTH, y(us))], "#d8dbe0")
            yield text(LEFT - 6, y(us) + 4, f"{us / 1000:g} ms", "end")
    for power in range(math.ceil(left), math.floor(right) + 1, 2 if right - left < 12 else 3):
        yield line([(x(2**power), bottom), (x(2**power), bottom + 4)], "#444")
        yield text(x(2**power), bottom + 17, size_label(2**power))
    yield line([(LEFT, bottom), (LEFT + PLOT_WIDTH, bottom)], "#444")
    yield text(LEFT + PLOT_WIDTH / 2, bottom + 35, "scratch per group")

    colours = {kind: iter(choices) for kind, choices in COLOURS.items()}
    for index, (name, curve) in enumerate(named.items()):
        is_ours = name in OURS.values()
        colour = next(colours["onchip" if is_ours else "peer"], "#000")
        style = (colour, 2.5, "none") if is_ours else (colour, 1.5, "5 3")
        points = [(x(size), y(us)) for size, us in sorted(curve.items())]
        yield line(points, *style)
        yield from (f'<circle cx="{a:.1f}" cy="{b:.1f}" r="2.5" fill="{colour}"/>' for a, b in points)
        key = bottom + 54 + 16 * index
        yield line([(LEFT, key - 4), (LEFT + 24, key - 4)], *style)
        yield text(LEFT + 30, key, name, "start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the benchmark's output; only its JSON lines are read")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    parser.add_argument("--backend", default="cuda")
    options = parser.parse_args()
    try:
        results = [
            json.loads(entry) for entry in options.results.read_text().splitlines() if entry[:1] == "{"
        ]
    except (OSError, ValueError) as error:
        sys.exit(f"error: {options.results}: {error}")
    rows = [row for row in results if row["backend"] == options.backend and row.get("scratch_bytes")]
    panels = [(title, named) for panel, title in PANELS.items() if (named := curves(rows, panel))]
    if not panels:
        sys.exit(f"error: {options.results} has no sweep over scratch size on {options.backend}")

    svg = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH * len(panels)} {HEIGHT}" '
            'font-family="sans-serif" font-size="12" fill="#1f2328">'
        ),
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for index, (title, named) in enumerate(panels):
        panel = draw_panel(title, named, rows[0]["on_chip_limit"])
        svg += [f'<g transform="translate({WIDTH * index})">', *panel, "</g>"]
    svg.append(text(WIDTH * len(panels) - 18, HEIGHT - 10, f"{rows[0]['device']}, {options.backend}", "end"))
    options.chart.write_text("\n".join([*svg, "</svg>\n"]))


if __name__ == "__main__":
    main()
