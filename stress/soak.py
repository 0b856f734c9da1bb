"""Records busy JVMs for a long time, and checks that the agent's memory and file stay in bounds."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

import jfr
from tests.support import Target, require_jdk
from tests.support.leaky import leaky_command, load_library
from tests.support.scenarios import resident_bytes

MEGABYTE = 1e6
MOST_FILE_PER_HOUR = 20 * MEGABYTE
MOST_MEMORY = 32 * MEGABYTE
MOST_LATE_GROWTH = 1 * MEGABYTE
PAIRS_PER_NAP = 5000


def _judge(version: int, file: Path, resident: list[int]) -> bool:
    statistics = jfr.open(file).columns("profiler.Statistics")
    memory = statistics["memory"]
    hours = float(
        (statistics["startTime"][-1] - statistics["startTime"][0]) / np.timedelta64(1, "h")
    )
    per_hour = file.stat().st_size / hours
    halfway = memory[: len(memory) // 2].max()
    click.echo(
        f"JDK {version}: {statistics['samples'][-1]:,} samples in {hours * 60:.1f} min;"
        f" file {per_hour / MEGABYTE:.1f} MB an hour;"
        f" agent {halfway / MEGABYTE:.2f} MB by halfway and {memory.max() / MEGABYTE:.2f} MB by"
        f" the end; process {resident[0] / MEGABYTE:.0f} MB and {resident[1] / MEGABYTE:.0f} MB"
    )
    is_flat = memory.max() - halfway <= MOST_LATE_GROWTH
    return bool(per_hour <= MOST_FILE_PER_HOUR and is_flat and memory.max() <= MOST_MEMORY)


@click.command(help=__doc__)
@click.option("--minutes", default=20.0, show_default=True)
@click.option("--jdk", "versions", multiple=True, default=(8, 25), show_default=True)
def main(minutes: float, versions: tuple[int, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        files = {version: Path(folder, f"{version}.jfr") for version in versions}
        jvms = {}
        for version, file in files.items():
            command = leaky_command(require_jdk(version), f"nativemem=512k,file={file}")
            jvms[version] = jvm = stack.enter_context(Target(command))
            jvm.wait_for("ready")
            load_library(jvm)
            jvm.ask(f"drip {PAIRS_PER_NAP} 0", "done")
        resident: dict[int, list[int]] = {version: [] for version in versions}
        for _ in ("first half", "second half"):
            end = time.monotonic() + minutes * 30
            while time.monotonic() < end:
                time.sleep(1)
                for jvm in jvms.values():
                    jvm.ask("threads 2 20", "done")  # Threads come and go, too.
            for version, jvm in jvms.items():
                resident[version].append(resident_bytes(jvm.pid))
        for jvm in jvms.values():
            jvm.finish()
        verdicts = [_judge(version, file, resident[version]) for version, file in files.items()]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
