#!/usr/bin/env python3
"""Checks the instructions of each operation, type, policy and memory on one AMD target.

Usage: check_assembly.py TARGET COMPILER [FLAG...]
"""

import itertools
import re
import subprocess
import sys
from typing import NamedTuple

from clang_facts import ONLY_SUMS, ONLY_SUMS_PROBE

# From AMD's instruction set manuals and its table of atomics on fine-grained memory.
GLOBAL_ADDS: dict[str, set[str]] = {
    "gfx908": {"float"},  # It cannot return the old value.
    "gfx90a": {"float", "double"},
    "gfx942": {"float", "double"},
    "gfx950": {"float", "double"},
    "gfx1030": set(),
    "gfx1100": {"float"},
    "gfx1200": {"float"},
}
SAFE_ON_ANY_MEMORY = {"gfx942", "gfx950", "gfx1200"}
SCOPE_MARKS = {  # Of device and system scope, where an atomic instruction has one.
    "gfx942": (r"^(?!.*sc1)", "sc1"),
    "gfx950": (r"^(?!.*sc1)", "sc1"),
    "gfx1200": ("scope:SCOPE_DEV", "scope:SCOPE_SYS"),
}

PRELUDE = """#include <floatomic/atomic.hpp>
#include <floatomic/detail/scatter/senders/send.hpp>
#include <hip/hip_fp16.h>
using namespace floatomic;
struct pair { float x, y; };
using with_index = indexed<float, int>;
""" + ONLY_SUMS_PROBE
# A tile must add with the instructions for LDS.
SENDERS = """extern "C" __global__ void senders(double* cells, detail::sending how, double x) {
  detail::send<detail::add_op, detail::settings<coarse_grained>>(how, cells + __lane_id(), x);
}
"""
# The address of a cell that the compiler knows to be global, knows to be LDS, or cannot trace.
CELLS = {"global": "cells + at", "scratch": "scratch + at", "unknown": "far[at]"}


class Probe(NamedTuple):
    operation: str
    type: str
    policy: str
    memory: str

    def kernel(self, name: str) -> str:
        result = "cells[99] = " if "fetch" in self.operation else ""
        return f"""extern "C" __global__ void {name}(
            {self.type}* cells, {self.type}** far, int* index, {self.type} x) {{
          __shared__ {self.type} scratch[64];
          const int at = index[__lane_id()];
          {result}atomic_{self.operation}({CELLS[self.memory]}, x, policy<{self.policy}>{{}});
          far[99] = scratch;
        }}\n"""


def probes(operations: str, types: str, policies: list[str], memories: str) -> list[Probe]:
    choices = itertools.product(operations.split(), types.split(), policies, memories.split())
    return [Probe(*choice) for choice in choices]


PROBES = (
    probes("add fetch_add min fetch_max", "float double", ["", "coarse_grained"], "global scratch")
    + probes("sub sub_fetch max min_fetch", "float", ["", "coarse_grained"], "global")
    + probes("add max", "float double", ["", "system_scope"], "unknown")
    + probes("add fetch_add max", "pair", ["", "coarse_grained"], "global scratch")
    + probes("add max or", "int", ["", "coarse_grained"], "global")
    + probes("fetch_xor", "long", ["system_scope, direct"], "scratch")
    + probes("add max", "__half", ["coarse_grained"], "global")
    + probes("max", "with_index", ["coarse_grained"], "global")
    + probes("add max", "float", ["backend::cas", "system_scope"], "scratch")
    + probes("add max", "float", [
        f"coarse_grained, {option}" for option in (
            "propagate_nan", "keep_subnormals", "direct", "thread_scope", "block_scope",
            "system_scope", "acquire", "release", "acq_rel", "seq_cst", "backend::cas")
    ], "global")
)


def expected_atomics(probe: Probe, target: str, unsafe: bool) -> set[str]:
    """The kinds of atomic instruction: cas, add, order for integer min and max, and bits."""
    if "thread_scope" in probe.policy:
        return set()
    returns = "fetch" in probe.operation
    number = "float" if probe.type == "pair" and not returns else probe.type
    in_scratch = probe.memory == "scratch"
    trusted = unsafe or target in SAFE_ON_ANY_MEMORY or "coarse_grained" in probe.policy
    allowed = in_scratch or (trusted and "system_scope" not in probe.policy)
    if number in ("int", "long"):
        if probe.operation == "add":
            return {"integer add"}  # PCIe carries it.
        return {"cas" if not allowed else "order" if probe.operation == "max" else "bits"}
    if not allowed or "backend::cas" in probe.policy or number not in ("float", "double"):
        return {"cas"}
    if re.search("min|max", probe.operation):
        # The CAS is the cold path that replaces a stored NaN.
        return {"cas"} if "propagate_nan" in probe.policy else {"order", "cas"}
    if in_scratch:
        native = number == "float" or number in GLOBAL_ADDS[target]
    else:
        native = number in GLOBAL_ADDS[target] and not (returns and target == "gfx908")
    if not native:
        return {"cas"}
    return {"add", "cas"} if "keep_subnormals" in probe.policy else {"add"}


def kind_of(instruction: str) -> str:
    """Any other instruction, a float min or max above all, stands for itself and so fails."""
    for kind, pattern in (("cas", "cmpsw|cmpst"), ("add", r"add_(rtn_)?f(32|64)"),
                          ("order", r"_[su](min|max)|(min|max)_(rtn_)?[iu](32|64)"),
                          ("integer add", "_add(_u32)? "), ("bits", "_(and|or|xor)[_ ]")):
        if re.search(pattern, instruction):
            return kind
    return instruction


def faults(probe: Probe, code: str, target: str, unsafe: bool) -> list[str]:
    found = []
    in_scratch = probe.memory == "scratch"
    atomics = re.findall(r"\bds_(?:add|sub|min|max|xor|cmpst).*" if in_scratch
                         else r"\b(?:global|flat)_atomic_.*", code)
    kinds = {kind_of(instruction) for instruction in atomics}
    expected = expected_atomics(probe, target, unsafe)
    if kinds != expected:
        found.append(f"has {sorted(kinds)}, not {sorted(expected)}")

    folds = not re.search("direct|thread_scope|acq|release|seq_cst", probe.policy)
    if ("ds_bpermute" in code) != folds:
        found.append("does not fold lanes" if folds else "folds lanes")
    if folds and re.search("min|max", probe.operation) and "v_readlane" not in code:
        found.append("does not elect a lane")

    acquires = bool(re.search("acq|seq_cst", probe.policy))
    if bool(re.search(r"buffer_(wbinvl1|inv|gl1_inv)|global_inv", code)) != acquires:
        found.append("does not invalidate the cache" if acquires else "invalidates the cache")

    releases = bool(re.search("rel|seq_cst", probe.policy))
    if target in ("gfx942", "gfx950") and ("buffer_wbl2" in code) != releases:
        found.append("does not write the cache back" if releases else "writes the cache back")

    if target in SCOPE_MARKS and not in_scratch and "block_scope" not in probe.policy:
        mark = SCOPE_MARKS[target]["system_scope" in probe.policy]
        found += [f"has the wrong scope in {one}" for one in atomics if not re.search(mark, one)]

    if probe.type == "pair" and "fetch" in probe.operation and "__assert_fail" not in code:
        found.append("does not report a misaligned cell")
    return found


def main() -> int:
    target, command = sys.argv[1], sys.argv[2:]
    if target not in GLOBAL_ADDS:
        print(f"Skipped: the instructions of {target} are not listed here.")
        return 77
    probes = "".join(probe.kernel(f"probe{i}") for i, probe in enumerate(PROBES))
    source = PRELUDE + SENDERS + probes
    assembly = subprocess.run(
        command + [f"--offload-arch={target}", "--cuda-device-only", "-std=c++17", "-O2", "-S",
                   "-Wno-unused-command-line-argument", "-o", "-", "-x", "hip", "-"],
        input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    kernels = dict(re.findall(r"^probe(\d+):(.*?)^\.Lfunc_end", assembly, re.M | re.S))

    def is_unsafe(probe: Probe) -> bool:
        is_sum = bool(re.search("add|sub", probe.operation))
        return "-munsafe-fp-atomics" in command and (is_sum or ONLY_SUMS not in assembly)

    report = [f"{probe} {fault}" for i, probe in enumerate(PROBES)
              for fault in faults(probe, kernels[str(i)], target, is_unsafe(probe))]
    tile = "".join(re.findall(r"^(?:senders|\w+11add_to_tile\w+):(.*?)^\.Lfunc_end", assembly,
                              re.M | re.S))
    report += [f"the tile has no {word}" for word in ("ds_cmpst", "ds_add_rtn_u32")
               if word not in tile]
    if not re.search("alignas.*per_member", assembly):
        report.append("the message for a misaligned cell is missing")
    print("\n".join(report + [f"{target}: {len(PROBES)} calls, {len(report)} faults"]))
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
