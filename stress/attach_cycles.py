"""Attaches to a busy JVM and stops, 500 times: no crash, no hang, no growth."""

import os
import statistics
import tempfile
import time
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import click

import jfr
import recorder
from recorder.target.process import Process
from tests.support import Target, c_library, java_command, require_jdk
from tests.support.attaching import QUIET_JVM, agents_in, ready, wait_until

OPTIONS = ("nativemem=0", "nativemem=512k", "nativemem=16k,cstack=vmx", "nofree", "every=10")
# A heap that is resident from the start, so that its filling is not taken for growth.
FIXED_HEAP = ("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch")
MIB = 1 << 20


@dataclass(frozen=True)
class Footprint:
    resident_bytes: float
    agent_bytes: float
    mappings: float
    descriptors: float
    threads: float


# What the JVM's own activity may add between the second fifth of the run and the last.
ALLOWED = Footprint(resident_bytes=8 * MIB, agent_bytes=MIB, mappings=60, descriptors=2, threads=2)


def one_cycle(pid: int, path: Path, options: str) -> Footprint:
    with recorder.attach(pid, path, options) as session:
        wait_until(lambda: session.status().samples)
        time.sleep(0.02)
        agent_bytes = session.status().memory
    summary = jfr.open(path).summary()
    assert summary.complete, f"{path} is not complete"
    path.unlink()
    process = Process.find(pid)
    return Footprint(
        resident_bytes=int(process.status()["RssAnon"].split()[0]) * 1024,
        agent_bytes=agent_bytes,
        mappings=process.read("maps").count(b"\n"),
        descriptors=len(os.listdir(f"/proc/{pid}/fd")),
        threads=len(process.threads()),
    )


def median(footprints: list[Footprint]) -> Footprint:
    return Footprint(*map(statistics.median, zip(*map(astuple, footprints), strict=True)))


def run_cycles(jdk, cycles: int, folder: Path) -> tuple[list[Footprint], list[int]]:
    """The footprint after each cycle; the libraries loaded, classes unloaded and threads run."""
    flags = [*QUIET_JVM, *FIXED_HEAP]
    command = java_command(jdk, "Restless", c_library("restless"), flags=flags)
    with Target(command, cwd=folder) as jvm:
        ready(jvm)
        try:
            path = folder / "cycle.jfr"
            footprints = [
                one_cycle(jvm.pid, path, OPTIONS[n % len(OPTIONS)]) for n in range(cycles)
            ]
        except recorder.RecorderError as error:
            raise AssertionError(f"{error}\n{jvm.output}") from None
        progress = jvm.ask("", "progress")
        assert len(agents_in(jvm.pid)) == 1
        jvm.finish()
        assert jvm.lines == ["ready", progress], jvm.output
    return footprints, [int(word) for word in progress.split()[1:]]


@click.command(help=__doc__)
@click.option("--cycles", default=500, type=click.IntRange(min=25))
@click.option("--jdk", "version", default=17)
def main(cycles: int, version: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        footprints, progress = run_cycles(require_jdk(version), cycles, Path(folder))
    print(f"{cycles} cycles on JDK {version}, with no crash or hang")
    print("meanwhile: {:,} libraries loaded, {:,} classes unloaded, {:,} threads".format(*progress))
    fifth = cycles // 5
    early, late = median(footprints[fifth : 2 * fifth]), median(footprints[-fifth:])
    grown = []
    for name in (field.name for field in fields(Footprint)):
        before, after = getattr(early, name), getattr(late, name)
        print(f"{name:<16}{before:>14,.0f} in the second fifth {after:>14,.0f} in the last")
        if after - before > getattr(ALLOWED, name):
            grown.append(name)
    if grown:
        raise click.ClickException(f"grew: {', '.join(grown)}")


if __name__ == "__main__":
    main()
