"""The reader on very large recordings, beside the JDK's tools, jfrconv and release 1.0.0.

Each run is a new process, so start-up counts. The tools take turns, and each figure is a median.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

import click

from benchmarks.agent.profilers import ASYNC_PROFILER_VERSION
from benchmarks.scale import inputs
from tests.support import java_command, maven_jars, require_jdk, require_program
from tests.support.commands import JFR_READ
from tools import BUILD

TO_ARROW = "import jfr, sys; jfr.open(sys.argv[1]).to_arrow('jdk.ObjectAllocation*')"
AS_DICTS = "import jfr, sys\nfor event in jfr.open(sys.argv[1]).events(): dict(event)"
FEW_FILES = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh"]

Command = list[object]


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def measure(command: Command) -> Cost:
    # Through GNU time, because a child of this process would inherit its highest resident size.
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = [require_program("time"), "--format=%U %S %M", f"--output={usage.name}", *command]
        start = time.perf_counter()
        subprocess.run(list(map(str, timed)), stdout=subprocess.DEVNULL, check=True)
        user, system, kibibytes = map(float, usage.read().split())
        return Cost(time.perf_counter() - start, user + system, kibibytes * 1024 / 1e6)


def jfrconv(*arguments: object) -> Command:
    [jar] = maven_jars(f"tools.profiler:jfr-converter:{ASYNC_PROFILER_VERSION}")
    return [require_jdk(17).java, "-Xss2M", "-jar", jar, *arguments, BUILD / "peer.collapsed"]


def many(view: str) -> dict[str, Command]:
    file = inputs.many_stacks(100_000, 11)
    return {
        "ours": [*JFR_READ, file, view],
        "jfr print": [require_jdk(17).home / "bin" / "jfr", "print", file],
    }


def more() -> dict[str, Command]:
    large, small = ([*JFR_READ, inputs.many_stacks(n, 11), "--leaks"] for n in (10**6, 10**5))
    return {"ours": large, "a tenth": small}


def page(count: int, depth: int) -> dict[str, Command]:
    words = [inputs.many_stacks(count, depth), "--leaks", "--html", "-"]
    return {"ours": [*JFR_READ, *words], "1.0.0": [*inputs.released_reader(), "-m", "jfr", *words]}


def every_malloc() -> dict[str, Command]:
    file = inputs.every_malloc(10_000_000)
    peer = jfrconv("--nativemem", "--leak", "--total", file)
    return {"ours": [*JFR_READ, file, "--leaks"], "jfrconv": peer}


def collapsed() -> dict[str, Command]:
    file = inputs.of_javac(100)
    ours = [*JFR_READ, file, "--profile", "cpu", "--collapsed", "-"]
    return {"ours": ours, "jfrconv": jfrconv("--cpu", file)}


def table() -> dict[str, Command]:
    file = inputs.of_javac(100)
    peer = java_command(require_jdk(17), inputs.PROGRAMS / "ParseAll.java", file, release=17)
    return {"ours": [sys.executable, "-c", TO_ARROW, file], "RecordingFile": peer}


def dictionaries() -> dict[str, Command]:
    words = ["-c", AS_DICTS, inputs.of_javac(100)]
    return {"ours": [sys.executable, *words], "1.0.0": [*inputs.released_reader(), *words]}


def folder() -> dict[str, Command]:
    large, small = (
        [*FEW_FILES, *JFR_READ, inputs.rotated_files(n), "--leaks"] for n in (5000, 500)
    )
    return {"ours": large, "a tenth": small}


ROWS: dict[str, Callable[[], dict[str, Command]]] = {
    "leaks": lambda: many("--leaks"),
    "diagnose": lambda: many("--diagnose"),
    "million": more,
    "page": lambda: page(100_000, 11),
    "deep-page": lambda: page(5000, 2000),
    "every-malloc": every_malloc,
    "collapsed": collapsed,
    "arrow": table,
    "dict": dictionaries,
    "folder": folder,
}


@click.command(help=__doc__)
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--rounds", default=3, type=click.IntRange(1), show_default=True)
def main(rows: tuple[str, ...], rounds: int) -> None:
    click.echo("| Row | Ours | Beside | Its cost | Time | Processor time |\n" + "|---" * 6 + "|")
    for row in rows or ROWS:
        commands = ROWS[row]()
        runs = [list(map(measure, commands.values())) for _ in range(rounds)]
        ours, peer = (
            Cost(*map(statistics.median, zip(*each, strict=True)))
            for each in zip(*runs, strict=True)
        )
        costs = [f"{each.seconds:.2f} s, {each.megabytes:,.0f} MB" for each in (ours, peer)]
        ratios = [f"{ours[index] / peer[index]:.2f}×" for index in (0, 1)]
        click.echo(f"| {' | '.join([row, costs[0], list(commands)[1], costs[1], *ratios])} |")


if __name__ == "__main__":
    main(prog_name="./dev bench scale")
