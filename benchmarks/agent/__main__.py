"""What the agent costs, beside async-profiler, heaptrack and jemalloc's profiler."""

import dataclasses
import json
import re
from collections.abc import Collection

import click
import pytest

from benchmarks.agent import attaching, calls, real_work, report, sampled
from benchmarks.agent.figures import Figure, Settings
from tools import BUILD, ROOT

ROWS = {
    row.__name__: row
    for row in (
        *(
            sampled.loop,
            sampled.entries,
            sampled.file,
            sampled.live,
            sampled.threads,
            sampled.jemalloc,
        ),
        *(calls.pair, calls.instructions, calls.sample, calls.exact),
        *(real_work.rocksdb, real_work.zstd, real_work.gzip, real_work.javac, real_work.diagnose),
        *(attaching.attach, attaching.stopped),
    )
}
FEWEST_ROUNDS = 18  # Some rows take a third of them, and a 95% interval needs six.
RESULTS = BUILD / "benchmarks.json"
PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "images" / "performance.svg"
BEGIN, END = "<!-- ./dev bench agent: begin -->", "<!-- ./dev bench agent: end -->"


@click.command(epilog="\b\n" + "\n".join(f"{name:14}{row.__doc__}" for name, row in ROWS.items()))
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
@click.option("--rounds", default=18, type=click.IntRange(1), show_default=True)
@click.option("--millis", default=400, type=click.IntRange(1), help="Length of one measurement.")
@click.option("--cpu-time", is_flag=True, help="Time the loop by CPU time, on a busy machine.")
@click.option("--write", is_flag=True, help="Put each row's latest figures into the docs.")
def main(rows: tuple[str, ...], rounds: int, millis: int, cpu_time: bool, write: bool) -> None:
    """Measure the given rows, or all of them (about an hour). Run it on an idle machine."""
    settings = Settings(rounds, millis, cpu_time)
    is_publishable = rounds >= FEWEST_ROUNDS and not cpu_time
    if write and not is_publishable:
        raise click.UsageError(f"--write needs wall times, and {FEWEST_ROUNDS} rounds or more")
    if write:
        _require_every_row({*_saved(), *(rows or ROWS)})
    failed = []
    click.echo(report.HEADER)
    for name in rows or ROWS:
        try:
            figures = _measure(name, settings)
            if is_publishable:
                _save(name, figures)
        except (pytest.skip.Exception, AssertionError, FileNotFoundError) as error:
            click.echo(f"{name} was not measured: {error}", err=True)
            failed.append(name)
    click.echo(f"\n{report.host()}")
    if write:
        _write_docs()
    raise SystemExit(bool(failed))


def _measure(name: str, settings: Settings) -> list[Figure]:
    figures: list[Figure] = []
    for figure in ROWS[name](settings):
        click.echo(report.table_line(figure, figures[-1] if figures else None))
        figures.append(figure)
    return figures


def _saved() -> dict[str, list[dict]]:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


def _save(name: str, figures: list[Figure]) -> None:
    RESULTS.write_text(json.dumps(_saved() | {name: list(map(dataclasses.asdict, figures))}))


def _require_every_row(measured: Collection[str]) -> None:
    if missing := [name for name in ROWS if name not in measured]:
        raise click.ClickException(
            "--write replaces the whole table, and this checkout lacks figures for some rows. "
            f"Measure these too: {' '.join(missing)}"
        )


def _write_docs() -> None:
    saved = _saved()
    _require_every_row(saved)
    figures = [Figure(**fields) for name in ROWS for fields in saved[name]]
    page = PAGE.read_text() if PAGE.exists() else "# Performance\n"
    if BEGIN not in page:
        page += f"\n{BEGIN}\n{END}\n"
    section = f"{BEGIN}\n{report.table(figures)}\n{END}"
    CHART.parent.mkdir(parents=True, exist_ok=True)
    CHART.write_text(report.chart(figures))
    PAGE.write_text(re.sub(f"{BEGIN}.*{END}", lambda _: section, page, flags=re.DOTALL))


if __name__ == "__main__":
    main(prog_name="./dev bench agent")
