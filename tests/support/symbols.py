"""What the tests of debug information know about `inlined_leak.cpp`, by way of binutils."""

import re
from pathlib import Path

from jfr.model.frames import NamedFrame
from jfr.model.processes import Library
from tests.support.commands import run
from tests.support.native import SOURCES
from tests.support.skips import require_program

SOURCE = SOURCES / "inlined_leak.cpp"


def marked_line(mark: str) -> int:
    lines = SOURCE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"mark: {mark}"))


#: What the call of malloc resolves to, innermost first.
INLINED_CALL = [
    ("store::grab", str(SOURCE), marked_line("grab")),
    ("store::reserve<char>", str(SOURCE), marked_line("reserve")),
    ("store::fill", str(SOURCE), marked_line("fill")),
]


def build_id(binary: Path) -> str:
    return re.search(r"Build ID: (\w+)", run([require_program("readelf"), "-n", binary]).stdout)[1]


def return_addresses(binary: Path, callee: str = "") -> list[int]:
    """The address after each call of `callee`, or after every call."""
    listing = run([require_program("objdump"), "-d", "--no-show-raw-insn", binary]).stdout
    calls = re.findall(rf"\t(?:call|bl)\s.*{callee}.*\n(?= *([0-9a-f]+):)", listing)
    return [int(address, 16) for address in calls]


def as_recorded(binary: Path) -> tuple[NamedFrame, Library]:
    """The frame that calls malloc, and its library, as a recording would have them."""
    library = Library(binary.name, str(binary), build_id(binary))
    (offset,) = return_addresses(binary, "<malloc")
    return NamedFrame(
        "fill", "native", binary.name, build_id=library.build_id, offset=offset
    ), library
