"""Records a Netty and a gRPC server many times: is the leaking line first, and its size right?"""

import sys
import tempfile
from pathlib import Path

import click

import jfr
from jfr.model.estimate import Estimate
from tests.support import Target, require_jdk
from tests.support.attaching import ready
from tests.support.leaks import is_at
from tests.support.pools import NETTY_4_1, NETTY_4_2, record_steps, server_command, take_steps

REQUESTS = 2500
LEAST_COVERED = 0.9


def recorded(release: int, program: str, fault: str, version: str) -> tuple[jfr.Report, int]:
    command = server_command(require_jdk(release), program, fault, version)
    with tempfile.TemporaryDirectory() as folder, Target(command, cwd=folder) as jvm:
        take_steps(ready(jvm), 100)
        leaked = record_steps(jvm, Path(folder, "out.jfr"), REQUESTS)
        return jfr.diagnose(Path(folder, "out.jfr")), leaked


def one_run(release: int, program: str, version: str) -> tuple[bool, bool]:
    report, leaked = recorded(release, program, "audit", version)
    first = report.answer.findings[0] if report.answer and report.answer.findings else None
    is_first = first is not None and first.status == "leak" and is_at(first.site, program)
    if not is_first:
        click.echo(f"Not first: {report.answer.conclusion if report.answer else 'no answer'}")
    low, high = Estimate.sum(s.estimate for s in report.sites if is_at(s, program)).interval
    return is_first, low <= leaked <= high


@click.command(help=__doc__)
@click.option("--runs", default=20, type=click.IntRange(min=1))
@click.option("--jdk", "releases", multiple=True, type=int, default=(8, 17, 25))
def main(runs: int, releases: tuple[int, ...]) -> None:
    missed = False
    for release in releases:
        for program in ("NettyServer", "GrpcServer"):
            # gRPC brings a Netty of its own.
            versions = [(NETTY_4_1, NETTY_4_2)[run % 2] for run in range(runs)]
            results = [one_run(release, program, version) for version in versions]
            first, covered = map(sum, zip(*results, strict=True))
            fixed = [recorded(release, program, "fixed", each)[0].answer for each in versions[:2]]
            blamed = sum(each is not None and each.status == "leak" for each in fixed)
            missed |= first < runs or covered < LEAST_COVERED * runs or blamed > 0
            click.echo(
                f"JDK {release}, {program}: first in {first} of {runs}, inside the interval in "
                f"{covered}. A leak in {blamed} of {len(fixed)} fixed runs."
            )
    sys.exit(missed)


if __name__ == "__main__":
    main()
