# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Reads Google Benchmark's JSON. A benchmark is named row/column, and counts each contender.

A contender's name gives its part. Among single atomics, "auto" is our default policy, "our ..." is
another of ours, "limit: ..." does less work, and any other is a peer. Among scatters, "Kokkos..."
is a peer, any other is ours, and a name with a comma is a variant that the chart leaves out.
"""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, Optional

Cell = dict[str, float]  # by contender
Row = dict[str, Cell]  # by column


@dataclass
class Results:
    context: dict[str, str] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)  # G updates/s
    memory: dict[str, Row] = field(default_factory=dict)  # copies of the target


def read(paths: Iterable[Path]) -> Results:
    results = Results()
    for path in paths:
        text = path.read_text()
        if not text.strip():  # A filter matched nothing in this program.
            continue
        run = json.loads(text)
        results.context.update(run["context"])
        for entry in run["benchmarks"]:
            if entry.get("error_occurred"):
                raise ValueError(f"{path}: {entry['name']}: {entry['error_message']}")
            row, column = entry["name"].split("/")[:2]
            for rows, unit in (results.rows, " G/s"), (results.memory, " copies"):
                rows.setdefault(row, {})[column] = {
                    key.removesuffix(unit): entry[key] for key in entry if key.endswith(unit)}
    return results


def names_in(cells: Iterable[Cell]) -> list[str]:
    return sorted({name for cell in cells for name in cell}, key=str.lower)


def scatter_contenders(cells: Iterable[Cell]) -> tuple[list[str], list[str]]:
    """Ours, and those that Kokkos offers."""
    names = names_in(cells)
    peers = [name for name in names if name.startswith("Kokkos")]
    return [name for name in names if name not in peers], peers


def ratio(cell: Cell, ours: str, rivals: Iterable[str]) -> Optional[float]:
    """Our rate over the best of those rivals that ran."""
    rates = [cell[name] for name in rivals if name in cell]
    return cell[ours] / max(rates) if rates and ours in cell else None


def geometric_mean(values: Iterable[Optional[float]]) -> Optional[float]:
    logs = [math.log(value) for value in values if value is not None]
    return math.exp(sum(logs) / len(logs)) if logs else None


def atomic_rows(results: Results) -> dict[str, Row]:
    return {name: row for name, row in results.rows.items()
            if any("auto" in cell for cell in row.values())}


def cells_by_operation(results: Results) -> dict[str, list[Cell]]:
    """Pools the rows of a min or max, which differ only in their values."""
    pooled: dict[str, list[Cell]] = {}
    for name, row in atomic_rows(results).items():
        pooled.setdefault(name.split(",")[0], []).extend(row.values())
    return pooled


def number(value: Optional[float]) -> str:
    if value is None:
        return "-"
    return f"{value:.{max(0, (2 if value >= 1 else 1) - math.floor(math.log10(value)))}f}"
