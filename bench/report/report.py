# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Turns benchmark results into a page of tables, and a chart beside it with the same name."""

import argparse
import sys
from pathlib import Path
from typing import Callable, Iterable

from chart import chart, leading_row
from results import (Cell, Results, Row, atomic_rows, cells_by_operation, geometric_mean, names_in,
                     number, ratio, read, scatter_contenders)


def table(header: list[str], lines: Iterable[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        escaped = (cell.replace("|", "\\|").replace("<", "&lt;") for cell in cells)
        return "| " + " | ".join(escaped) + " |\n"

    return line(header) + "|---" + "|--:" * (len(header) - 1) + "|\n" + "".join(map(line, lines))


def summary(results: Results) -> str:
    operations = cells_by_operation(results)
    others = [name for name in names_in(cell for cells in operations.values() for cell in cells)
              if name != "auto"]

    def spread(cells: list[Cell], rival: str) -> str:
        ratios = list(filter(None, (ratio(cell, "auto", [rival]) for cell in cells)))
        if not ratios:
            return "-"
        return f"{number(geometric_mean(ratios))} ({number(min(ratios))} to {number(max(ratios))})"

    return table(["Default policy, over", *others],
                 ([name, *(spread(cells, rival) for rival in others)]
                  for name, cells in operations.items()))


def against_best_peer(cell: Cell) -> str:
    peers = [name for name in cell if not name.startswith(("auto", "our ", "limit: "))]
    return f"{number(cell.get('auto'))} ({number(ratio(cell, 'auto', peers))})" if cell else "-"


def by_pattern(rows: dict[str, Row], show: Callable[[Cell], str]) -> str:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    return table(["", *columns], ([name, *(show(row.get(column, {})) for column in columns)]
                                  for name, row in rows.items()))


def labelled(rows: dict[str, Row]) -> dict[str, Cell]:
    return {column if len(rows) == 1 else f"{name}, {column}": cell
            for name, row in rows.items() for column, cell in row.items()}


def speeds(rows: dict[str, Row]) -> str:
    cells = labelled(rows)
    others, peers = scatter_contenders(cells.values())
    ratios = [[ratio(cell, name, peers) for cell in cells.values()] for name in others]
    blanks = [""] * len(others + peers)
    return table(["", *others, *peers, *(f"{name} / best of Kokkos" for name in others)], [
        *([label, *(number(cell.get(name)) for name in others + peers),
           *(number(ratio(cell, name, peers)) for name in others)]
          for label, cell in cells.items()),
        ["**Worst**", *blanks, *(number(min(filter(None, r), default=None)) for r in ratios)],
        ["**Geometric mean**", *blanks, *(number(geometric_mean(r)) for r in ratios)]])


def memory(rows: dict[str, Row]) -> str:
    cells = labelled(rows)
    others, peers = scatter_contenders(cells.values())
    return table(["", *others, *peers], (
        [label, *(f"{cell[name]:.2f}" if name in cell else "-" for name in others + peers)]
        for label, cell in cells.items()))


def page(results: Results) -> str:
    def rows_with(word: str) -> dict[str, Row]:
        return {name: row for name, row in results.rows.items() if word in name.split(",")[0]}

    context, atomics = results.context, atomic_rows(results)
    size = f" at {context['scale']} times their size" if "scale" in context else ""
    kernel_sets = [(rows_with("as written"), "Kernels as applications write them"),
                   (rows_with("untuned"), "Kernels that were written after the tuning"),
                   (rows_with("applications"), "Application kernels")]
    sections = [
        *(section for rows, heading in kernel_sets for section in (
            (rows, f"{heading}{size}: G updates/s", speeds(rows)),
            (rows, f"{heading}{size}: extra memory, in copies of the target",
             memory({name: results.memory[name] for name in rows})))),
        (atomics, "Single atomics: geometric mean and range of the ratios", summary(results)),
        (atomics, "Single atomics: G updates/s, and the ratio to the best peer",
         by_pattern(atomics, against_best_peer)),
        *((rows_with(word), f"{heading}: G updates/s", speeds(rows_with(word)))
          for word, heading in [("sweep", "The application kernels on other inputs"),
                                ("kernels", "Other kernels"),
                                ("scatter", "Scatter by number of cells"),
                                ("in any order", "Reproducible kernels as written"),
                                ("order-independent", "Reproducible application kernels"),
                                ("reproducible", "Reproducible sums of doubles")]),
    ]
    title = (f"# Results on {context['device']}\n\nWritten by `scripts/bench`, with "
             f"{context['compiler']} and Kokkos {context.get('kokkos', 'absent')}. "
             "A ratio above 1 means that floatomic is faster.\n")
    return title + "".join(f"\n## {name}\n\n{body}" for rows, name, body in sections if rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="the Markdown file to write")
    parser.add_argument("json", type=Path, nargs="+", help="from --benchmark_out")
    arguments = parser.parse_args()
    if arguments.page.suffix != ".md":
        parser.error("the page to write comes first, and ends in .md")
    try:
        results = read(arguments.json)
    except (OSError, ValueError) as error:
        sys.exit(f"report: {error}")
    if not results.rows:
        sys.exit("report: no benchmark ran")
    arguments.page.write_text(page(results), encoding="utf-8")
    if leading_row(results) in results.rows:
        arguments.page.with_suffix(".svg").write_text(chart([results]), encoding="utf-8")


if __name__ == "__main__":
    main()
