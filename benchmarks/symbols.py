"""Symbolizing against `addr2line -i`, on the same return addresses in a library with DWARF.

Each contender is a new process, so start-up counts. The default library is the first libjvm
whose debug information is installed (Debian: openjdk-17-dbg).
"""

import os
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import click

from jfr.symbols.elf_file import inspect
from jfr.symbols.locate import Locator
from tests.support import find_jdks, run
from tests.support.symbols import return_addresses

# Prints what `addr2line -aifC` prints, by the calls that jfr-read makes.
OURS = """
import sys
from jfr import DebugInfo, Library, NamedFrame

path, build_id = sys.argv[1:]
symbolize = DebugInfo().symbolizer([Library("", path, build_id)])
for address in sys.stdin.read().split():
    print(address)
    unnamed = NamedFrame("??", "native", build_id=build_id, offset=int(address, 16) + 1)
    for frame in symbolize(unnamed):
        print(f"{frame.name}\\n{frame.file}:{frame.line}")
"""


def libjvm_with_lines() -> Path:
    for path in (path for jdk in find_jdks() for path in jdk.home.glob("**/server/libjvm.so")):
        if (library := inspect(path)) and Locator().debug_file(library.build_id, path):
            return path
    raise click.ClickException("no libjvm has debug information: install it, or give --library")


def timed(command: list[object], addresses: list[int], cache: str) -> tuple[float, list[list[str]]]:
    """The seconds that the command took, and each address's line numbers, innermost first."""
    start = time.perf_counter()
    text = "\n".join(map(hex, addresses))
    output = run(command, input=text, env={"JFR_SYMBOL_CACHE": cache}, timeout=None).stdout
    seconds = time.perf_counter() - start
    answers = re.split(r"(?m)^0x.*\n", output)[1:]
    return seconds, [re.findall(r"(?m):([1-9]\d*)(?: \(disc.*)?$", answer) for answer in answers]


@click.command(help=__doc__)
@click.option("--library", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--addresses", "count", default=2000, show_default=True)
@click.option("--rounds", default=2, show_default=True)
def main(library: Path | None, count: int, rounds: int) -> None:
    library = library or libjvm_with_lines()
    calls = [address - 1 for address in return_addresses(library)]
    addresses = random.Random(1).sample(calls, min(count, len(calls)))
    ours = [sys.executable, "-c", OURS, library, inspect(library).build_id]
    contenders = {
        "addr2line -i": ["addr2line", "-aifC", "-e", library],
        "jfr-read, first time": ours,
        "jfr-read, from the cache": ours,
    }
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    lines = {}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as cache:
            for name, command in contenders.items():
                took, lines[name] = timed(command, addresses, cache)
                seconds[name].append(took)

    print(f"{len(addresses)} addresses in {library}, {rounds} rounds, {os.cpu_count()} cores\n")
    print("| Tool | Median | Range | Speed against addr2line | Same lines as addr2line |")
    print("|---|---|---|---|---|")
    peer = statistics.median(seconds["addr2line -i"])
    for name, times in seconds.items():
        median = statistics.median(times)
        same = sum(a == b for a, b in zip(lines[name], lines["addr2line -i"], strict=True))
        spread = f"{min(times):.2f}–{max(times):.2f} s"
        print(f"| {name} | {median:.2f} s | {spread} | {peer / median:.1f}× | {same} |")


if __name__ == "__main__":
    main()
