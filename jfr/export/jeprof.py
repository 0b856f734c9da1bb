"""A heap profile with its own symbol table, which jemalloc's `jeprof` reads without a binary."""

from __future__ import annotations

import re

from jfr.errors import UsageError
from jfr.export.heap_values import HeapValues, heap_samples
from jfr.export.numbering import Numbering
from jfr.format.text import printable
from jfr.model.report import Report

_ADDRESS_STEP = 16
# jeprof puts names, unescaped, into Graphviz strings.
_UNSAFE = str.maketrans('"\\', "'/")
_JAVA_INITIALIZER = re.compile(r"<((?:cl)?init)>")


def render(report: Report) -> bytes:
    """Each function gets a made-up address. The sampling period is 0: values are already scaled."""
    if report.unit != "bytes":
        raise UsageError(f"jeprof shows only bytes, and this counts {report.unit}; use --pprof")
    functions: Numbering[str] = Numbering(first=1)
    totals = HeapValues(0, 0, 0, 0)
    samples = []
    for stack, values in heap_samples(report):
        addresses = (f"{functions[frame.name] * _ADDRESS_STEP:#x}" for frame in stack)
        samples += [f"@ {' '.join(addresses)}", _counts(values)]
        totals = HeapValues(*map(sum, zip(totals, values, strict=True)))
    symbols = [
        # jeprof looks up the innermost address as it is, and a caller's less one.
        f"0x{index * _ADDRESS_STEP - step_back:016x} {_symbol(name)}"
        for name, index in functions.items()
        for step_back in (1, 0)
    ]
    lines = ["--- symbol", "binary=recording", *symbols, "---"]
    lines += ["--- heap", "heap_v2/0", _counts(totals), *samples, ""]
    return "\n".join(lines).encode()


def _counts(values: HeapValues) -> str:
    in_use = f"{values.inuse_objects}: {values.inuse_space}"
    return f"  t*: {in_use} [{values.alloc_objects}: {values.alloc_space}]"


def _symbol(name: str) -> str:
    """jeprof drops what is in angle brackets, and splits a name at two dashes."""
    name = _JAVA_INITIALIZER.sub(r"[\1]", printable(name).translate(_UNSAFE))
    return re.sub("-(?=-)", "- ", name).strip() or "?"
