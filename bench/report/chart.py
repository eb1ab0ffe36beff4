# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The headline chart, as SVG: each operation's speed over Kokkos', with its worst and best cell."""

import math
from html import escape

from results import Results, cells_by_operation, geometric_mean, number, ratio

LEFT, WIDTH, TOP, STEP = 200, 560, 76, 22
LOWEST, HIGHEST = 0.5, 100000.0


def x_of(value: float) -> int:
    share = math.log(min(max(value, LOWEST), HIGHEST) / LOWEST) / math.log(HIGHEST / LOWEST)
    return round(LEFT + WIDTH * share)


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def chart(results: Results) -> str:
    rows = {name: [r for r in (ratio(cell, "auto", ["Kokkos"]) for cell in cells) if r is not None]
            for name, cells in cells_by_operation(results).items()}
    # A scalar min runs as its max does.
    rows = {name: ratios for name, ratios in rows.items()
            if ratios and not (name.endswith("min") and name[:-3] + "max" in rows)}
    bottom = TOP + STEP * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 40}" '
        f'height="{bottom + 28}" font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 24, f"Times as fast as Kokkos' atomics, on {results.context['device']}",
             'font-size="16" font-weight="bold"'),
        text(12, 44, "Bar: geometric mean over the address patterns and values. "
             "Line: worst to best cell.", 'fill="#555"'),
    ]
    for power in range(6):
        x = x_of(10**power)
        colour = "#ddd" if power else "#222"
        parts += [f'<path d="M{x} {TOP - 16}V{bottom - 6}" stroke="{colour}"/>',
                  text(x, bottom + 12, f"{10**power:,}×", 'text-anchor="middle"')]
    for index, (name, ratios) in enumerate(rows.items()):
        y, mean = TOP + STEP * index, geometric_mean(ratios) or 1
        start, end = sorted([x_of(1), x_of(mean)])
        parts += [
            text(LEFT - 8, y, name, 'text-anchor="end"'),
            f'<path d="M{x_of(min(ratios))} {y + 4}H{x_of(max(ratios))}" stroke="#777"/>',
            f'<rect x="{start}" y="{y - 11}" width="{end - start}" height="13" fill="#2a6fb0"/>',
            text(end + 5, y, number(mean) + "×", 'font-weight="bold"'),
        ]
    return "\n".join(parts + ["</svg>\n"])
