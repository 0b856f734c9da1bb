"""Turns `entries` on and off 500 times while 16 threads allocate: no crash, hang or miscount."""

import statistics
import tempfile
from pathlib import Path

import click

import jfr
import recorder
from tests.support import Target, java_command, require_jdk
from tests.support.attaching import QUIET_JVM, ready
from tests.support.scenarios import allocator

THREADS = 16
MARKED_SIZE = 7001
OPTIONS = f"entries,nativemem=0,minsize={MARKED_SIZE},maxsize={MARKED_SIZE}"


def one_cycle(jvm: Target, path: Path) -> float:
    """The longest pause, in milliseconds."""
    session = recorder.attach(jvm.pid, path, OPTIONS)
    jvm.ask(str(MARKED_SIZE), "marked")
    status = session.stop()
    events = jfr.open(path).summary().events
    counts = events.get("profiler.Malloc"), events.get("profiler.Free")
    if counts != (4 * THREADS, 2 * THREADS):
        raise click.ClickException(f"counted {counts} allocations and frees\n{jvm.output}")
    path.unlink()
    return status.longest_pause_us / 1000


def pauses_of(version: int, name: str, cycles: int) -> list[float]:
    command = java_command(
        require_jdk(version), "Churners", THREADS, flags=QUIET_JVM, jni=["churners"]
    )
    env = {} if name == "glibc" else {"LD_PRELOAD": allocator(name)}
    with tempfile.TemporaryDirectory() as folder, Target(command, cwd=folder, env=env) as jvm:
        ready(jvm)
        pauses = [one_cycle(jvm, Path(folder, "cycle.jfr")) for _ in range(cycles)]
        jvm.finish()
    return pauses


@click.command(help=__doc__)
@click.option("--cycles", default=500, type=click.IntRange(min=2))
@click.option("--jdk", "version", default=17)
@click.option("--allocator", "names", multiple=True, default=("glibc", "jemalloc"))
def main(cycles: int, version: int, names: tuple[str, ...]) -> None:
    for name in names:
        pauses = pauses_of(version, name, cycles)
        usual, rare = statistics.median(pauses), statistics.quantiles(pauses, n=100)[-1]
        print(
            f"{name}: {cycles} cycles with no crash, hang or miscount. A cycle's longer pause: "
            f"median {usual:.1f} ms, 99th percentile {rare:.1f} ms, longest {max(pauses):.1f} ms"
        )


if __name__ == "__main__":
    main()
