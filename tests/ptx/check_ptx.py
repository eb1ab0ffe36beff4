#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Compiles a kernel for each call, and compares its atomic instructions with the intended ones.

Usage: check_ptx.py ARCHITECTURE NVCC [FLAG...]
"""

import itertools
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PRELUDE = """#include <cuda_fp16.h>
#include <floatomic/atomic.hpp>
using namespace floatomic;
struct floats { float x, y; };
struct doubles { double x, y; };
using argument = indexed<float, int>;
using s8 = signed char; using u16 = unsigned short; using s32 = int; using u64 = unsigned long;
"""
BITS = {"__half": 16, "float": 32, "double": 64, "floats": 64, "argument": 64, "doubles": 128}
MEMBER = {"floats": "float", "doubles": "double"}
SCOPES = {"block_scope": "cta", "device_scope": "gpu", "system_scope": "sys"}
ORDERS = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
OPERATIONS = ["add", "sub", "min", "max"]
INTEGERS = ["s8", "u16", "s32", "u64"]
INSTRUCTIONS = {"add": "add", "sub": "add", "inc": "add", "dec": "add", "min": "min", "max": "max",
                "and": "and", "or": "or", "xor": "xor"}
IN_VIEW = "detail::neighbour_is_half"
ONLY_BY_CAS = ["mul", "div", "mod", "nand", "lshift", "rshift"]


@dataclass(frozen=True)
class Call:
    backend: str
    cell: str
    function: str
    scope: str = "device_scope"
    order: str = "relaxed"
    option: str = "ignore_nan"

    @property
    def operation(self) -> str:
        return self.function.replace("fetch", "").strip("_")

    @property
    def returns(self) -> bool:
        return self.function not in [*INSTRUCTIONS, *ONLY_BY_CAS, "store"]

    @property
    def acquires(self) -> bool:
        return self.order in ("acquire", "acq_rel", "seq_cst") and self.function != "store"

    @property
    def releases(self) -> bool:
        return self.order in ("release", "acq_rel", "seq_cst") and self.function != "load"

    @property
    def fence_before(self) -> bool:
        return self.order == "seq_cst" or (self.backend == "cuda" and self.releases)

    @property
    def fence_after(self) -> bool:
        return self.backend == "cuda" and self.acquires

    def kernel(self, name: str) -> str:
        policy = f"policy<backend::{self.backend}, {self.scope}, {self.order}, {self.option}>{{}}"
        count = {"load": 0, "inc": 0, "dec": 0, "compare_exchange": 2}.get(self.operation, 1)
        operand = "".join(f"x[threadIdx.x + {i}], " for i in range(count))
        result = "x[threadIdx.x] = " if self.returns else ""
        return (f'extern "C" __global__ void {name}({self.cell}** cells, {self.cell}* x) '
                f"{{ {result}atomic_{self.function}(cells[threadIdx.x], {operand}{policy}); }}\n")


def calls(architecture: int) -> Iterator[Call]:
    spellings = [form.format(op) for op in OPERATIONS for form in ("{}", "fetch_{}", "{}_fetch")]
    for backend in ("ptx", "cuda"):
        for cell, function in itertools.product(("float", "double"), spellings):
            yield Call(backend, cell, function)
        for cell, function in itertools.product(MEMBER, ("add", "sub", "max")):
            yield Call(backend, cell, function)
        for cell in ["floats", "__half"] + ["doubles"] * (architecture >= 90):
            for function in ("fetch_add", "load"):
                yield Call(backend, cell, function)
        yield Call(backend, "argument", "min")
        for function in [*INSTRUCTIONS, "fetch_add", "fetch_max", "fetch_or", "compare_exchange"]:
            yield Call(backend, "s32" if backend == "ptx" else "u64", function)
        for option, function in itertools.product(("direct", "propagate_nan"), ("add", "max")):
            yield Call(backend, "float", function, option=option)
        # Orders and scopes are spelled alike on every architecture, so one sees them all.
        for scope, order in itertools.product(SCOPES, ORDERS):
            if architecture != 90 and (scope, order) != ("system_scope", "acq_rel"):
                continue
            for function in ("add", "fetch_add", "max", "exchange", "load", "store"):
                if (function, order) not in (("load", "release"), ("store", "acquire")):
                    yield Call(backend, "float", function, scope, order)
    for function in ("add", "fetch_sub", "min", "fetch_max", "exchange"):
        yield Call("cas", "float", function)
    for function in [*ONLY_BY_CAS, "min", "fetch_xor", "exchange"]:
        yield Call("ptx", "u64", function)
    for cell, function in (("s8", "add"), ("u16", "or"), ("float", "mul"), ("double", "div"),
                           ("float", "compare_exchange")):
        yield Call("ptx", cell, function)
    yield Call("ptx", "s32", "and", "system_scope", "release")
    yield Call("ptx", "__half", "add", option=IN_VIEW)
    yield Call("automatic", "float", "add")
    yield Call("ptx", "float", "fetch_max", "thread_scope")


def intended_beyond_floats(call: Call, architecture: int) -> set[str]:
    """For integers, and for the operations that floats have no short cut for."""
    scope, name = SCOPES[call.scope], INSTRUCTIONS.get(call.operation)
    bits = BITS.get(call.cell) or int(call.cell[1:])
    word = 32 if bits == 8 else bits  # A byte is changed through the word around it.
    atom = f"atom.{call.order}.{scope}"
    loop = {f"ld.relaxed.{scope}.{word}", f"{atom}.cas.{word}"}
    if call.operation.endswith("exchange"):
        return {f"{atom}.{'exch' if call.operation == 'exchange' else 'cas'}.{bits}"}
    folds = call.order == "relaxed" and call.cell in INTEGERS and (name or call.operation == "mul")
    found = {"shfl"} if folds else set()
    if name is None or bits < 32:
        return found | loop
    if bits == 64 and name != "add" and architecture >= 90:
        found |= loop  # For the shared memory of another block.
    if name in ("min", "max"):
        found.add(f"ld.relaxed.{scope if call.returns else 'cta'}.{bits}")
    if call.backend == "ptx" and not call.returns:
        atom = f"red.{call.order}.{scope}"
    sign = {"add": "u", "min": call.cell[0], "max": call.cell[0]}.get(name, "")
    return found | {f"{atom}.{name}.{sign}{bits}"}


def intended(call: Call, architecture: int) -> set[str]:
    if call.cell in INTEGERS or call.operation in [*ONLY_BY_CAS, "compare_exchange"]:
        return intended_beyond_floats(call, architecture)
    if call.scope == "thread_scope":
        return set()
    scope = SCOPES[call.scope]
    order = [["relaxed", "release"], ["acquire", "acq_rel"]][call.acquires][call.releases]
    if call.backend == "cuda":
        order = "relaxed"
    adapts = call.order == "relaxed" and call.option != "direct" and call.operation in OPERATIONS
    cell = call.cell if call.returns else MEMBER.get(call.cell, call.cell)
    bits = BITS[cell]
    atom = f"atom.{order}.{scope}"
    load, cas = f"ld.relaxed.{scope}.{bits}", f"{atom}.cas.{bits}"
    is_native = call.backend != "cas" and cell in ("float", "double")

    found = {"shfl"} if adapts else set()
    if call.fence_before or call.fence_after:
        found.add(f"fence.{scope}")
    if call.operation == "load":
        return found | {f"ld.{order}.{scope}.{bits}"}
    if call.operation == "store":
        return found | {f"st.{order}.{'sys' if call.backend == 'cuda' else scope}.{bits}"}
    if call.operation in ("min", "max"):
        # A CAS loop that has read first keeps to that read, which only a void form takes cached.
        is_cached = adapts and scope != "sys" and not call.returns
        found |= {cas, f"ld.relaxed.cta.{bits}" if is_cached else load}
        if is_native and call.option != "propagate_nan":
            opposite = "min" if call.operation == "max" else "max"
            found |= {f"{atom}.{call.operation}.s{bits}", f"{atom}.{opposite}.u{bits}", load}
        return found
    if call.option == IN_VIEW:  # Scratch memory keeps the loop.
        found.add(f"red.{order}.{scope}.add.noftz.f16x2")
    if not is_native:
        return found | {load, cas}
    if call.operation == "exchange":
        return found | {f"{atom}.exch.{bits}"}
    if call.backend != "cuda" and not call.returns and not call.acquires:
        atom = f"red.{order}.{scope}"
    if call.cell == "floats" and architecture >= 90:
        found.add(f"{atom}.add.v2.f32")
    return found | {f"{atom}.add.f{bits}"}


def normalised(instruction: str) -> str | None:
    """Spells out the defaults, and drops the state space. None for an ordinary instruction."""
    spelled = instruction.replace("volatile", "relaxed.sys").replace("membar", "fence.sc")
    opcode, *parts = re.sub(r"\.gl$", ".gpu", spelled).split(".")
    order = next((part for part in parts if part in ORDERS), "relaxed")
    scope = next((part for part in parts if part in SCOPES.values()), "gpu")
    if opcode == "shfl":
        return opcode
    if opcode == "fence":
        return f"fence.{scope}" if "sc" in parts else instruction
    if opcode not in ("atom", "red") and not (opcode in ("ld", "st") and order in parts):
        return None
    rest = ".".join(part for part in parts if part not in (order, scope, "global", "shared"))
    untyped = r"[buf](?=\d+$)" if opcode in ("ld", "st") else r"b(?=\d+$)"
    return f"{opcode}.{order}.{scope}.{re.sub(untyped, '', rest)}"


def faults(call: Call, architecture: int, body: str) -> Iterator[str]:
    mnemonics = re.findall(r"(?<![\w.%$])[a-z]+(?:\.\w+)+", body)
    emitted = [name for name in map(normalised, mnemonics) if name]
    wanted = intended(call, architecture)
    if missing := wanted - set(emitted):
        yield f"lacks {sorted(missing)}"
    if extra := set(emitted) - wanted:
        yield f"has {sorted(extra)}"
    if len(wanted) == 2 and emitted:
        fences = emitted[0].startswith("fence"), emitted[-1].startswith("fence")
        if fences != (call.fence_before, call.fence_after):
            yield f"has its fences on the wrong side: {emitted}"


def kernel_bodies(ptx: str) -> dict[str, str]:
    """Each kernel's text, followed by that of the functions that it calls."""
    own: dict[str, str] = {}
    for part in re.split(r"\.(?:entry|func)\s+(?:\(.*?\)\s*)?", ptx)[1:]:
        own[re.split(r"\W", part)[0]] = part  # A definition comes after its declaration.
    return {name: body + "".join(own[callee] for callee in set(re.findall(r"_Z\w+", body))
                                 if callee in own and callee != name)
            for name, body in own.items()}


def main() -> int:
    architecture, compiler = int(sys.argv[1]), sys.argv[2:]
    kernels = {f"call{i}": call for i, call in enumerate(dict.fromkeys(calls(architecture)))}
    with tempfile.TemporaryDirectory() as folder:
        source, ptx = Path(folder, "calls.cu"), Path(folder, "calls.ptx")
        source.write_text(PRELUDE + "".join(call.kernel(name) for name, call in kernels.items()))
        flags = [f"-arch=sm_{architecture}", "-ptx", str(source), "-o", str(ptx)]
        subprocess.run(compiler + flags, check=True)
        bodies = kernel_bodies(ptx.read_text())
    report = [f"{call} {fault}" for name, call in kernels.items()
              for fault in faults(call, architecture, bodies[name])]
    print(*report, f"sm_{architecture}: {len(kernels)} calls, {len(report)} faults", sep="\n")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
