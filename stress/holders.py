"""Inspects JVMs that have grown in known ways: does the right holder come first, with its size?"""

import itertools
import sys
import tempfile

import click

from tests.support import Target, java_command, require_jdk
from tests.support.attaching import ready
from tests.support.holders import COLLECTORS, ROCKSDB, WAYS, faults, grown, inspected, lost_share
from tests.support.java import SOURCES
from tests.support.leaks import PROGRAMS
from tests.support.maven import maven_jars

TOMCAT = "org.apache.tomcat.embed:tomcat-embed-core:10.1.34"
HEALTHY = {
    "RocksDB": (SOURCES / "RocksLoad.java", ROCKSDB, "150000", "100000000"),
    "Tomcat": (PROGRAMS / "HealthyTomcat.java", TOMCAT, "", ""),
}


def lost_while_busy(release: int, name: str) -> float:
    source, library, warm_up, load = HEALTHY[name]
    command = java_command(require_jdk(release), source, "store", jars=maven_jars(library))
    with tempfile.TemporaryDirectory() as folder, Target(command, cwd=folder) as jvm:
        ready(jvm).ask(warm_up, "step 100" if name == "Tomcat" else "done")
        jvm.send(load)
        return lost_share(inspected(jvm.pid, folder, "--heap-dump"))


@click.command(help=__doc__)
@click.option("--jdk", "releases", multiple=True, type=int, default=(8, 17, 25))
@click.option("--way", "names", multiple=True, type=click.Choice(list(WAYS)), default=list(WAYS))
def main(releases: tuple[int, ...], names: tuple[str, ...]) -> None:
    wrong = 0
    for name in names:
        errors = []
        for release, (collector, flag) in itertools.product(releases, COLLECTORS.items()):
            if (collector == "ZGC" and release < 15) or (name == "arena" and release < 22):
                continue
            with (
                tempfile.TemporaryDirectory() as folder,
                grown(require_jdk(release), name, folder, flag) as (jvm, truth),
            ):
                first = inspected(jvm.pid, folder, "--heap-dump")["holders"][0]
            errors.append(first["bytes"] / truth - 1)
            if found := faults(name, first, truth):
                wrong += 1
                click.echo(f"{name}, JDK {release}, {collector}: wrong {found} of {truth}: {first}")
        click.echo(f"{name}: {len(errors)} runs, {min(errors):+.1%} to {max(errors):+.1%}")
    for release, program in itertools.product(releases, HEALTHY):
        if program == "Tomcat" and release < 11:
            continue
        share = lost_while_busy(release, program)
        wrong += share >= 0.02
        click.echo(f"Healthy {program} under load, JDK {release}: {share:.2%} lost")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
