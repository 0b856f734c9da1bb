"""Kills recorded JVMs at random moments, and checks what their files still hold."""

import random
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click

import jfr
from tests.support import Jdk, Target, default_jdk, jdk_jfr, jfr_json, jfr_read, jmc_counts
from tests.support.leaky import leaky_command, load_library

# Every allocation with a chunk for each flush, sampling, and rotation.
MODES = ("nativemem=0,chunksize=1k", "nativemem=512k", "nativemem=64k,rotate=16k,keep=1")
LEAKED_BLOCK = 4 << 20


@dataclass(frozen=True)
class Kill:
    file: Path
    repaired: Path
    samples: int
    complete: bool
    seconds_missing: float


def kill_and_read(jdk: Jdk, file: Path, seed: int) -> Kill:
    options = f"{MODES[seed % len(MODES)]},file={file}"
    with Target(leaky_command(jdk, options, ["-XX:TieredStopAtLevel=1"])) as jvm:
        jvm.wait_for("ready")
        load_library(jvm)
        jvm.ask(f"drip 200 {LEAKED_BLOCK}", "done")
        while _last_leak(file) is None:
            time.sleep(0.1)
        time.sleep(random.Random(seed).uniform(0, 1))
        killed_at = time.time()
        jvm.process.send_signal(signal.SIGKILL)
    for socket in Path("/tmp").glob(f".jfr-recorder-{jvm.pid}-*"):
        socket.unlink()
    repaired = file.with_suffix(".repaired.jfr")
    jfr_read(file, "--repair", repaired)
    missing = killed_at - (_last_leak(file) or 0)
    report = jfr_json(file, "--leaks", "--no-symbols")
    samples = sum(site["samples"] for site in report["sites"])
    return Kill(file, repaired, samples, jfr.open(file).summary().complete, missing)


def _last_leak(file: Path) -> float | None:
    """When the newest of the leaked blocks was allocated, in seconds since the epoch."""
    newest = None
    for chunk in jfr.open(file, on_damage=lambda _: None).chunks():
        wanted = {
            "profiler.Malloc": ("startTime", "size"),
            "profiler.LiveBlock": ("allocationTime", "size"),
        }
        for batch in chunk.batches(wanted):
            for name, columns in batch.items():
                ticks = columns[wanted[name][0]][columns["size"] == LEAKED_BLOCK]
                if len(ticks):
                    newest = max(newest or 0, chunk.clock.epoch_nanos(int(ticks.max())) / 1e9)
    return newest


def _opened_by_both(paths: list[Path]) -> list[bool]:
    return [
        isinstance(counts, dict)
        and jdk_jfr("print", "--stack-depth", 1, path, status=None).returncode == 0
        for path, counts in zip(paths, jmc_counts(*paths), strict=True)
    ]


@click.command(help=__doc__)
@click.option("--count", default=200, show_default=True)
def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        kills = [kill_and_read(default_jdk(), Path(folder, f"{n}.jfr"), n) for n in range(count)]
        opened = _opened_by_both([kill.file for kill in kills])
        torn = [kill.repaired for kill, is_open in zip(kills, opened, strict=True) if not is_open]
        mended = sum(_opened_by_both(torn)) if torn else 0
    worst = max(kill.seconds_missing for kill in kills)
    click.echo(f"{count} kills: jfr-read read every file, with at most {worst:.2f} s missing")
    click.echo(f"JMC and jfr print opened {sum(opened)} as they were, and {mended} after --repair")
    sys.exit(worst > 1 or mended < len(torn))


if __name__ == "__main__":
    main()
