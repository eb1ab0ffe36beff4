# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Includes run one way, from a layer to itself or to a lower one, and never in a circle."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Lowest first. A public header that only declares names lies in the layer that needs those names.
LAYERS = [
    r"detail/base/.+|policy\.hpp",
    r"backends/.+",
    r"config\.hpp",
    r"detail/atomic/meaning/.+|indexed\.hpp|memberwise\.hpp",
    r"detail/atomic/plan/.+|method\.hpp",
    r"detail/exact/.+",
    r"detail/warp/.+",
    r"detail/atomic/update/.+",
    r"atomic\.hpp|exact_sum\.hpp|local_sum\.hpp",
    r"detail/mpi/.+|mpi\.hpp",
    r"detail/scatter/(options|tuning)\.hpp|detail/scatter/senders/.+",
    r"detail/scatter/accumulators/.+",
    r"detail/kokkos/.+",
    r"detail/scatter/.+",
    r"kokkos\.hpp|scatter_view\.hpp",
]
# Only these may ask which GPU compiler or processor this is.
KNOWS_THE_PLATFORM = r"detail/base/platform\.hpp|backends/.+"
PLATFORM_MACRO = r"\b__(?:CUDA_ARCH|CUDACC|NVCC|HIP|AMDG|SYCL|x86|aarch64)\w*"


def read_headers() -> dict[str, str]:
    """The text of each header, by the path that follows <floatomic/."""
    headers = {"config.hpp": (ROOT / "src/config.hpp.in").read_text()}
    for folder, base in (("include", ROOT / "include/floatomic"), ("backends", ROOT)):
        for path in (ROOT / folder).rglob("*.hpp"):
            headers[path.relative_to(base).as_posix()] = path.read_text()
    return headers


def layer_of(header: str) -> int | None:
    return next((i for i, layer in enumerate(LAYERS) if re.fullmatch(layer, header)), None)


def faults(headers: dict[str, str]) -> list[str]:
    found = []
    includes = {header: re.findall(r"#\s*include\s*<floatomic/(.+?)>", text)
                for header, text in headers.items()}
    for header, text in headers.items():
        layer = layer_of(header)
        if layer is None:
            found.append(f"{header} is in no layer")
            continue
        found += [f"{header} includes {other}, from a higher layer"
                  for other in includes[header] if (layer_of(other) or 0) > layer]
        if re.search(r'#\s*include\s*"', text):
            found.append(f"{header} has an include in quotes, which hides its layer")
        if not re.fullmatch(KNOWS_THE_PLATFORM, header):
            found += [f"{header} tests {macro}" for macro in re.findall(PLATFORM_MACRO, text)]
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        found.append(f"a circle: {error.args[1]}")
    return found


class Layers(unittest.TestCase):
    def test_the_library_has_no_fault(self) -> None:
        self.assertEqual(faults(read_headers()), [])

    def test_planted_faults_are_found(self) -> None:
        for header, line, fault in (
            ("detail/exact/wide_integer.hpp", "#include <floatomic/detail/warp/meeting.hpp>",
             "higher layer"),
            ("backends/cas/backend.hpp", "#include <floatomic/indexed.hpp>", "higher layer"),
            ("detail/warp/groups.hpp", "#include <floatomic/detail/warp/fold.hpp>", "circle"),
            ("detail/base/bits.hpp", '#include "../plan/plan.hpp"', "quotes"),
            ("detail/heap.hpp", "", "no layer"),
            ("atomic.hpp", "#if defined(__CUDA_ARCH__)", "tests __CUDA_ARCH__"),
        ):
            with self.subTest(header=header):
                headers = read_headers()
                headers[header] = headers.get(header, "") + line
                self.assertIn(fault, "\n".join(faults(headers)))


if __name__ == "__main__":
    unittest.main()
