"""Compares stacks with `Throwable`'s while classes, code and threads come and go all at once."""

import tempfile
from pathlib import Path

import click

from tests.support import Jdk, find_jdks
from tests.support.stacks import record_turmoil
from tools.jdks import SUPPORTED

STACKS_A_UNIT = 4010
COLLECTORS = {"Serial": 8, "Parallel": 8, "G1": 8, "Z": 11, "Shenandoah": 17}


@click.command(help=__doc__)
@click.option("--scale", default=5, show_default=True, help="Each unit is 4,010 stacks a run.")
def main(scale: int) -> None:
    names = {f"jdk{version}" for version in SUPPORTED}
    runs = [
        (jdk, collector)
        for jdk in find_jdks()
        for collector, since in COLLECTORS.items()
        if jdk.name in names and jdk.version >= since
    ]
    if not runs or sum(_wrong_or_missing(jdk, collector, scale) for jdk, collector in runs):
        raise click.ClickException(
            "some stacks are wrong or missing" if runs else "no JDK was found"
        )


def _wrong_or_missing(jdk: Jdk, collector: str, scale: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        result = record_turmoil(jdk, Path(folder), collector, scale)
    counts = f"{result.equal} equal, {result.truncated} truncated, {len(result.mismatches)} wrong"
    click.echo("\n  ".join([f"{jdk.name} {collector}: {counts}", *result.mismatches[:5]]))
    return STACKS_A_UNIT * scale - result.equal - result.truncated


if __name__ == "__main__":
    main()
