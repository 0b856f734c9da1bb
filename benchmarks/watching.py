"""What `recorder watch` costs beside idle JVMs while it is scraped, and whether that stays flat."""

import contextlib
import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import click

from recorder.target.process import Process
from tests.support import Target, java_command, require_jdk
from tests.support.attaching import QUIET_JVM, ready
from tests.support.watching import address_of, samples, watch_command

MIB = 1 << 20
SCRAPE_SECONDS = 15
PERIODS = 6


def processor_seconds(pid: int) -> float:
    """With those of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@click.command(help=__doc__)
@click.option("--jvms", default=20, type=click.IntRange(min=1))
@click.option("--minutes", default=60.0, type=click.FloatRange(min=2))
def main(jvms: int, minutes: float) -> None:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        idle = java_command(require_jdk(17), "Attached", flags=QUIET_JVM)
        pids = [ready(stack.enter_context(Target(idle))).pid for _ in range(jvms)]
        watcher = stack.enter_context(Target(watch_command(folder, *(f"--jvm={e}" for e in pids))))
        address = address_of(watcher)
        while len({each.labels["pid"] for each in samples(address, "resident_bytes")}) < jvms:
            time.sleep(1)
        marks = [(time.monotonic(), processor_seconds(watcher.pid))]
        for period in range(1, PERIODS + 1):
            while time.monotonic() < marks[0][0] + minutes * 60 * period / PERIODS:
                time.sleep(SCRAPE_SECONDS)
                samples(address, "status")
            marks.append((time.monotonic(), processor_seconds(watcher.pid)))
            (began, before), (now, used) = marks[-2:]
            click.echo(
                f"To minute {(now - marks[0][0]) / 60:.0f}: {(used - before) / (now - began):.2%} "
                f"of a core, {Process.find(watcher.pid).status_bytes('VmRSS') / MIB:.0f} MiB, "
                f"{sum(e.stat().st_size for e in folder.rglob('*.jfr')) / MIB:.0f} MiB of files"
            )
        peak = Process.find(watcher.pid).status_bytes("VmHWM")
    busiest = max((b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(marks))
    sys.exit(busiest >= 0.02 or peak >= 200e6)


if __name__ == "__main__":
    main()
