"""Attaches through ptrace 200 times to a busy program and to one blocked in read.

Each program is started anew every few attaches, so that loading the agent is tried as well as
waking it. Neither may hang, crash or change its output.
"""

import tempfile
from pathlib import Path

import click

import recorder
from tests.support import Target, c_program
from tests.support.attaching import leaked_blocks, ready, wait_until

ATTACHES_A_PROCESS = 2


def attach_to_busy(path: Path, threads: int) -> None:
    with Target([c_program("busy"), threads]) as program:
        ready(program)
        for _ in range(ATTACHES_A_PROCESS):
            with recorder.attach(program.pid, path, nativemem="64k") as session:
                wait_until(lambda session=session: session.status().samples)
            path.unlink()
        program.finish()
        assert program.lines == ["ready", "done"], program.output


def attach_to_blocked(path: Path) -> None:
    with Target([c_program("attached")]) as program:
        ready(program)
        for _ in range(ATTACHES_A_PROCESS):
            with recorder.attach(program.pid, path, nativemem=0):
                program.ask("leak 3", "leaked")
            assert leaked_blocks(path) == 3
            path.unlink()
        program.finish()
        assert program.lines == ["ready", *["leaked"] * ATTACHES_A_PROCESS], program.output


@click.command(help=__doc__)
@click.option("--attaches", default=200, type=click.IntRange(min=ATTACHES_A_PROCESS))
def main(attaches: int) -> None:
    scenarios = {
        "a busy program with 4 threads": lambda path: attach_to_busy(path, threads=3),
        "a busy program with 1 thread": lambda path: attach_to_busy(path, threads=0),
        "a program blocked in read": attach_to_blocked,
    }
    processes = attaches // ATTACHES_A_PROCESS
    with tempfile.TemporaryDirectory() as folder:
        for name, scenario in scenarios.items():
            for _ in range(processes):
                scenario(Path(folder, "out.jfr"))
            total = processes * ATTACHES_A_PROCESS
            print(f"{name}: {total} attaches to {processes} processes, output unchanged")


if __name__ == "__main__":
    main()
