"""What recording a program that is no JVM costs, beside memcheck and heaptrack."""

import functools
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence

import click
import pytest

from benchmarks.agent import report
from benchmarks.agent.figures import Figure, differences, interleave, ratios
from benchmarks.agent.loop import PROGRAMS
from tests.support import c_program, require_program, run
from tests.support.commands import RECORDER

PAIRS = 30_000_000
ROWS = 100_000
# Text in, text out: SQLite allocates for each value that its functions build.
SCRIPT = f"""
create table words as with recursive n(i) as (select 1 union all select i + 1 from n limit {ROWS})
  select i, printf('%s-%d', hex(i * 7919), i % 1000) as word from n;
create index by_word on words(word);
select count(distinct upper(replace(word, '3', 'three')) || lower(word)) from words;
select length(json_group_array(json_object('i', i, 'word', word))) from words;
"""
# With PYTHONMALLOC=malloc, each node of a syntax tree is a block.
PARSING = "import argparse, ast; text = open(argparse.__file__).read(); " + (
    "[len(ast.dump(ast.parse(text))) for _ in range(5)]"
)


def seconds(command: Sequence[object]) -> float:
    """Wall time from launch to the result, start-up and reporting included."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        run(command, cwd=folder, timeout=None, env={"PYTHONMALLOC": "malloc"})
        return time.perf_counter() - began


def sqlite(rounds: int) -> Iterator[Figure]:
    program = [require_program("sqlite3"), ":memory:", SCRIPT]
    return compare(f"sqlite3, {ROWS:,} rows of text", program, rounds)


def python(rounds: int) -> Iterator[Figure]:
    return compare("Python on malloc, parsing source", [sys.executable, "-c", PARSING], rounds)


def compare(work: str, program: Sequence[object], rounds: int) -> Iterator[Figure]:
    wrappers = {
        "unprofiled": [],
        "recorder heap": [*RECORDER, "heap", "--"],
        "recorder leak": [*RECORDER, "leak", "--"],
        "memcheck": [require_program("valgrind"), "--leak-check=full"],
        "recorder run nativemem=0": [*RECORDER, "run", "nativemem=0", "--"],
        "heaptrack": [require_program("heaptrack"), "--output", "heaptrack"],
    }
    runs = {
        name: functools.partial(seconds, [*words, *program]) for name, words in wrappers.items()
    }
    times = interleave(runs, rounds)
    for name, values in times.items():
        yield Figure.of(work, name, "s", values)
    for ours, peer, speedup in [
        ("recorder leak", "memcheck", 5),
        ("recorder run nativemem=0", "heaptrack", 2),
    ]:
        shares = ratios(times[ours], times[peer])
        yield Figure.of(work, ours, f"of {peer}'s time", shares, 1 / speedup)


def static_jemalloc(rounds: int) -> Iterator[Figure]:
    archive = run(["cc", "-print-file-name=libjemalloc_pic.a"]).stdout.strip()
    program = [c_program(PROGRAMS / "ring_timed.c", "-O2", archive, "-lm"), PAIRS]

    def nanos_a_call(*wrapper: object) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return float(run([*wrapper, *program], cwd=folder).stdout)

    # rate=0, or the controller would sample fewer than one call in a thousand.
    patched = [*RECORDER, "run", "static", "every=1000", "rate=0", "--"]
    times = interleave(
        {"plain": nanos_a_call, "patched": lambda: nanos_a_call(*patched)}, 3 * rounds
    )
    work = "Static jemalloc, 16 B to 4 KiB"
    yield Figure.of(work, "unprofiled", "ns a call", times["plain"])
    added = differences(times["patched"], times["plain"])
    yield Figure.of(work, "static,every=1000", "ns more a call", added, 10)


WORKS = {work.__name__: work for work in (static_jemalloc, sqlite, python)}


@click.command(help=f"{__doc__} Each WORK takes about a minute.")
@click.argument("works", nargs=-1, type=click.Choice(list(WORKS)), metavar="[WORK]...")
@click.option("--rounds", default=3, type=click.IntRange(1), show_default=True)
def main(works: tuple[str, ...], rounds: int) -> None:
    click.echo(report.HEADER)
    previous = None
    try:
        for name in works or WORKS:
            for figure in WORKS[name](rounds):
                click.echo(report.table_line(figure, previous))
                previous = figure
    except pytest.skip.Exception as missing:
        raise click.ClickException(str(missing)) from None


if __name__ == "__main__":
    main()
