"""Attaches to a JVM with 2,000 libraries, and measures time, memory and the wait for safepoints."""

import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.support import Target, c_library, default_jdk, recorder
from tests.support.leaky import leaky_command, load_library
from tests.support.scenarios import resident_bytes

MOST_SECONDS, MOST_MEGABYTES, MOST_SAFEPOINT_WAIT_MILLIS = 2, 64, 20
# A safepoint every few milliseconds, so that anything which holds one up is met.
SAFEPOINTS = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+SafepointALot",
    "-XX:GuaranteedSafepointInterval=2",
    "-Xlog:safepoint",
]


def _waits_millis(lines: list[str]) -> list[float]:
    return [int(n) / 1e6 for n in re.findall(r"Reaching safepoint: (\d+) ns", "\n".join(lines))]


@click.command(help=__doc__)
@click.option("--count", default=2000, show_default=True)
def main(count: int) -> None:
    library = c_library("plugin", "-Wl,-z,relro,-z,now")
    command = leaky_command(default_jdk(), flags=SAFEPOINTS)
    with tempfile.TemporaryDirectory() as folder, Target(command) as jvm:
        jvm.wait_for("ready")
        for number in range(count):
            load_library(jvm, shutil.copy(library, Path(folder, f"lib{number}.so")))
        resident, first_line, began = resident_bytes(jvm.pid), len(jvm.lines), time.monotonic()
        recorder("attach", "--jvm", jvm.pid, "--detach", "-o", Path(folder, "out.jfr"))
        seconds = time.monotonic() - began
        jvm.ask("deflater 20 0", "done")
        recorder("dump", "--jvm", jvm.pid)
        megabytes = (resident_bytes(jvm.pid) - resident) / 1e6
        recorder("stop", "--jvm", jvm.pid)
        waits = _waits_millis(jvm.lines[first_line:])
    click.echo(
        f"{count} libraries: attach took {seconds:.2f} s and added {megabytes:.1f} MB;"
        f" the longest of {len(waits)} waits for a safepoint was {max(waits):.1f} ms"
    )
    sys.exit(
        seconds > MOST_SECONDS
        or megabytes > MOST_MEGABYTES
        or max(waits) > MOST_SAFEPOINT_WAIT_MILLIS
    )


if __name__ == "__main__":
    main()
