# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Prints the chart of the application kernels as SVG, with a panel for each file of results."""

import argparse
import math
import sys
from html import escape
from pathlib import Path

from results import Results, geometric_mean, number, ratio, read, scatter_contenders

LEFT, WIDTH, GAP, TOP, STEP = 210, 310, 52, 104, 22
TICKS = (1 / 8, 1 / 2, 1, 2, 8, 32)
# These differ to the colour-blind too. Larger dots are drawn first, so that ties stay visible.
STYLES = (("#0072b2", 6.5), ("#e69f00", 4.8), ("#555555", 3), ("#009e73", 2))


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def dot(x: float, y: float, series: int) -> str:
    colour, radius = STYLES[series % len(STYLES)]
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" r="{radius}" fill="{colour}"/>'


def leading_row(results: Results) -> str:
    """The kernels as applications write them, if they ran."""
    return "as written" if "as written" in results.rows else "applications"


def ratios_of(results: Results, row: str, kernels: list[str]) -> dict[str, list[float]]:
    """For each of our ways: its speed over the best of Kokkos on each kernel, and then the mean."""
    cells = [results.rows[row][kernel] for kernel in kernels]
    ours, peers = scatter_contenders(cells)
    ways = {name: [ratio(cell, name, peers) or math.nan for cell in cells]
            for name in ours if "," not in name}
    return {name: [*ratios, geometric_mean(ratios) or math.nan] for name, ratios in ways.items()}


def panel(left: int, title: str, ways: list[list[float]]) -> list[str]:
    def x_of(value: float) -> float:
        shown = min(max(value, TICKS[0]), TICKS[-1])
        return left + WIDTH * math.log(shown / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])

    bottom = TOP + STEP * len(ways[0])
    parts = [text(left + WIDTH / 2, TOP - 24, title, 'text-anchor="middle" font-weight="bold"')]
    parts += [f'<path d="M{left} {y}h{WIDTH}" stroke="#eee"/>' for y in range(TOP, bottom, STEP)]
    for tick in TICKS:
        colour = "#222" if tick == 1 else "#ccc"
        label = f"{tick:g}×" if tick >= 1 else f"1/{1 / tick:g}"
        parts += [f'<path d="M{x_of(tick):.0f} {TOP - 12}V{bottom - 10}" stroke="{colour}"/>',
                  text(x_of(tick), bottom + 6, label, 'text-anchor="middle"')]
    for series, ratios in enumerate(ways):
        parts += [dot(x_of(value), TOP + STEP * row, series) for row, value in enumerate(ratios)]
        x = left + WIDTH / 2 + 70 * (series - len(ways) / 2) + 12
        parts += [dot(x, bottom + 28, series), text(x + 11, bottom + 32, number(ratios[-1]) + "×")]
    return parts


def chart(machines: list[Results]) -> str:
    leading = leading_row(machines[0])
    kernels = list(machines[0].rows[leading])
    panels = [ratios_of(results, leading, kernels) for results in machines]
    names = sorted(panels[0], key=lambda name: -panels[0][name][-1])
    bottom = TOP + STEP * (len(kernels) + 1)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + (WIDTH + GAP) * len(panels)}" '
        f'height="{bottom + 48}" font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 24, "Times as fast as the best that Kokkos offers",
             'font-size="16" font-weight="bold"'),
        text(LEFT - 14, bottom + 32, "The means", 'text-anchor="end"'),
    ]
    for series, name in enumerate(names):
        parts += [dot(20 + 140 * series, 46, series), text(32 + 140 * series, 50, name)]
    for row, label in enumerate([*kernels, "Geometric mean"]):
        weight = "normal" if row < len(kernels) else "bold"
        parts.append(text(LEFT - 14, TOP + STEP * row + 4, label,
                          f'text-anchor="end" font-weight="{weight}"'))
    for index, (results, ways) in enumerate(zip(machines, panels)):
        parts += panel(LEFT + (WIDTH + GAP) * index, results.context["device"],
                       [ways[name] for name in names])
    return "\n".join(parts + ["</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, nargs="+", help="from bench_applications")
    try:
        sys.stdout.buffer.write(chart([read([path]) for path in parser.parse_args().json]).encode())
    except KeyError as missing:
        sys.exit(f"chart: some results lack {missing}")
    except (OSError, ValueError) as error:
        sys.exit(f"chart: {error}")


if __name__ == "__main__":
    main()
