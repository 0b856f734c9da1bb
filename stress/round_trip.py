"""Reads and writes back a fresh recording of each JDK, and any that are named. Is all the same?"""

import sys
import tempfile
from pathlib import Path

import click

from tests.support import find_jdks, java_command, run
from tests.support.round_trip import differences


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    wrong = 0
    with tempfile.TemporaryDirectory() as name:
        fresh = {Path(name, f"{e.name}.jfr"): e for e in find_jdks() if e.name == f"jdk{e.version}"}
        for path, jdk in fresh.items():
            flag = f"-XX:StartFlightRecording=settings=profile,filename={path},dumponexit=true"
            run(java_command(jdk, "Busy", flags=[flag]))
        for path in (*fresh, *files):
            try:
                found = differences(path, Path(name, "copy.jfr"))
            except AssertionError as refusal:
                found = {"a reader": {str(refusal)[-600:]}}
            wrong += bool(found)
            click.echo(f"{path.name}: {found or 'equal'}")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
