"""How near `--memory` comes to known answers, and to Native Memory Tracking, on each JDK."""

import tempfile
from pathlib import Path

import click

from tests.support import Jdk, require_jdk
from tests.support.growth import (
    STEPS,
    WAYS,
    gain,
    grow_command,
    record,
    resident_by_nmt,
    started,
)


def known_answer(jdk: Jdk, way: str, folder: Path, preload: str = "") -> str:
    with started(grow_command(jdk, folder), env={"LD_PRELOAD": preload}) as target:
        report = record(target, folder / "out.jfr", f"{way} {STEPS} 5")
        grown = int(target.lines[-1].split()[1])
    if report.findings[0].part != WAYS[way]:
        raise click.ClickException(f"{way} on {jdk.name} was taken for {report.findings[0].part}")
    unexplained = report.part("unexplained").bytes / report.rss
    return f"{gain(report, WAYS[way]) / grown - 1:+.1%}, {unexplained:.1%}"


def against_nmt(jdk: Jdk, collector: str, folder: Path) -> str:
    flags = [f"-XX:+Use{collector}GC", "-XX:NativeMemoryTracking=detail"]
    with started(grow_command(jdk, folder, flags)) as target:
        for line in ("classes 70 0", "heap 200 0", "threads 20 0"):
            target.ask(line, "done")
        report = record(target, folder / "out.jfr")
        tracked = resident_by_nmt(jdk, target.pid)
    return ", ".join(f"{report.part(name).bytes / size - 1:+.1%}" for name, size in tracked.items())


@click.command(help=__doc__)
@click.option("--jdk", "versions", multiple=True, default=(8, 17, 25), show_default=True)
def main(versions: tuple[int, ...]) -> None:
    jdks = [require_jdk(version) for version in versions]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(f"| Error, unexplained | {' | '.join(f'JDK {each}' for each in versions)} |")
        for way in WAYS:
            print(f"| {way} | {' | '.join(known_answer(jdk, way, folder) for jdk in jdks)} |")
        cells = (known_answer(jdk, "malloc", folder, "libjemalloc.so.2") for jdk in jdks)
        print(f"| malloc, on jemalloc | {' | '.join(cells)} |")
        print("\nAgainst Native Memory Tracking: the Java heap, thread stacks, the JVM")
        for collector in ("G1", "Parallel", "Serial"):
            cells = (against_nmt(jdk, collector, folder) for jdk in jdks)
            print(f"| {collector} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
