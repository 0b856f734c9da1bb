"""What the snapshots of a process cost, and how soon `recorder trace` shows a call.

The cost is the processor time that the agent measures around its snapshots. The first ten seconds
have more of them, so the share is given for the whole recording and for the time after that.
"""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

import click

import jfr
import recorder
from tests.support import Target, c_program, default_jdk
from tests.support.commands import RECORDER
from tests.support.growth import grow_command, started

SETTLED_SECONDS = 10
TYPES = ("AllocatorTotals", "ProcessMemory", "ResidentParts", "MappedFolder")


def start_targets(folder: Path, running: contextlib.ExitStack) -> dict[str, Target]:
    def jvm(*lines: str) -> Target:
        target = running.enter_context(started(grow_command(default_jdk(), folder)))
        for line in lines:
            target.ask(line, "done")
        return target

    pile = running.enter_context(started([c_program("map_calls"), "pile", 60_000], cwd=folder))
    pile.ask("", "done")
    return {
        "An idle JVM": jvm(),
        "A JVM of 1.5 GiB with 200 threads": jvm(
            "heap 700 0", "malloc 400 0", "holes 200 0", "threads 200 0"
        ),
        "60,000 mappings": pile,
    }


def print_cost(name: str, path: Path) -> None:
    with jfr.open(path) as recording:
        costs = sorted(
            (event.raw("startTime") / 1e9, event.raw("snapshotCost") / 1e9)
            for event in recording.events("profiler.ResidentParts")
        )
        size = sum(
            tally.size
            for chunk in recording.chunks()
            for type_name, tally in chunk.tallies().items()
            if type_name.removeprefix("profiler.") in TYPES
        )
    end, total = costs[-1]
    # The snapshot at the end is taken whatever it costs, so it says nothing of the pace.
    paced = [each for each in costs[:-1] if each[0] > SETTLED_SECONDS]
    later = "too few snapshots"
    if len(paced) > 1:
        later = f"{(paced[-1][1] - paced[0][1]) / (paced[-1][0] - paced[0][0]):.2%}"
    last = (total - costs[-2][1]) * 1000
    print(
        f"| {name} | {total / end:.2%} | {later} | {last:.1f} ms | {len(costs)} "
        f"| {size / end * 3600 / 1e6:.2f} MB |"
    )


def print_trace_delay(rounds: int = 100) -> None:
    with Target([c_program("traced_calls")]) as target:
        target.ask("", "done")
        with Target([*RECORDER, "trace", "--pid", target.pid]) as tracer:
            tracer.wait_for("Tracing")
            delays = []
            for index in range(rounds):
                time.sleep(index % 10 * 0.003)  # Out of step with the flushes.
                began = time.monotonic()
                target.send("c")
                tracer.wait_for("EBADF")
                delays.append((time.monotonic() - began) * 1000)
            target.finish()
            tracer.finish()
    print(
        f"\nFrom a call to its line in `recorder trace`: {statistics.median(delays):.0f} ms at the "
        f"median of {rounds}, {max(delays):.0f} ms at most."
    )


@click.command(help=__doc__)
@click.option("--seconds", default=50, show_default=True, help="The length of each recording.")
def main(seconds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as running:
        targets = start_targets(Path(scratch), running)
        paths = {name: Path(scratch, f"{target.pid}.jfr") for name, target in targets.items()}
        with contextlib.ExitStack() as recordings:
            for name, target in targets.items():
                recordings.enter_context(recorder.attach(target.pid, paths[name]))
            time.sleep(seconds)
        print("| Process | Of one core | After 10 s | The last one | Snapshots | File an hour |")
        print("|---|---|---|---|---|---|")
        for name, path in paths.items():
            print_cost(name, path)
    print_trace_delay()


if __name__ == "__main__":
    main()
