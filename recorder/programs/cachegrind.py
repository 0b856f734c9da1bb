"""Gets a program's cache miss rates from valgrind's cachegrind."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from recorder.errors import RecorderError
from recorder.programs.child import Exit, run_child
from recorder.programs.inspection import find_program
from recorder.programs.launch import Launch, original_environment


@dataclass(frozen=True)
class MissRates:
    """Percentages of accesses that miss, in the simulated first-level and last-level caches."""

    l1i: float
    l1d: float
    lli: float
    lld: float
    llt: float
    """The last level, for instructions and data together."""


def measure_cache(command: Sequence[str]) -> tuple[MissRates, Exit]:
    valgrind = shutil.which("valgrind")
    if valgrind is None:
        raise RecorderError(
            "`recorder cache` needs valgrind, which is not on the PATH: install that package"
        )
    find_program(command[0])
    with tempfile.TemporaryDirectory(prefix="recorder-") as scratch:
        folder = scratch.replace("%", "%%")
        options = ["--tool=cachegrind", "--cache-sim=yes", "--quiet", f"--log-file={folder}/%p.log"]
        options.append(f"--cachegrind-out-file={folder}/%p.out")
        arguments = [valgrind, *options, "--", *command]
        ended = run_child(Launch(valgrind, arguments, original_environment()))
        counts = Path(scratch, f"{ended.pid}.out")
        if not counts.exists():
            raise RecorderError(
                f"cachegrind has no result: {command[0]} {ended}; "
                "if it is a wrapper that execs another program, name that program"
            )
        return parse_miss_rates(counts.read_text(errors="replace")), ended


def parse_miss_rates(output: str) -> MissRates:
    lines = {key: rest.split() for key, _, rest in (x.partition(":") for x in output.splitlines())}
    try:
        count = dict(zip(lines["events"], map(int, lines["summary"]), strict=True))
        instructions, data = count["Ir"], count["Dr"] + count["Dw"]
        last_level_data = count["DLmr"] + count["DLmw"]
        return MissRates(
            l1i=_percent(count["I1mr"], instructions),
            l1d=_percent(count["D1mr"] + count["D1mw"], data),
            lli=_percent(count["ILmr"], instructions),
            lld=_percent(last_level_data, data),
            llt=_percent(count["ILmr"] + last_level_data, instructions + data),
        )
    except (KeyError, ValueError):
        raise RecorderError("cachegrind's output is cut short; is the disk full?") from None


def _percent(misses: int, accesses: int) -> float:
    return round(100 * misses / accesses, 4) if accesses else 0.0
