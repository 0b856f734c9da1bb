"""What the snapshots of a process cost, and how soon `recorder trace` shows a call.

The cost is the processor time of the agent's own threads, by the kernel's count. A young recording
has more snapshots, so the share is given for each half of the time.
"""

import contextlib
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import click

import jfr
import recorder
from tests.support import Target, c_program, default_jdk, java_command
from tests.support.commands import RECORDER
from tests.support.growth import grow_command, started


def start_targets(folder: Path, running: contextlib.ExitStack) -> dict[str, Target]:
    def jvm(*lines: str) -> Target:
        target = running.enter_context(started(grow_command(default_jdk(), folder)))
        for line in lines:
            target.ask(line, "done")
        return target

    service = java_command(default_jdk(), "Service", "healthy")
    pile = running.enter_context(started([c_program("map_calls"), "pile", 60_000], cwd=folder))
    pile.ask("", "done")
    return {
        "An idle JVM": jvm(),
        "A JVM that makes 50 zlib streams a second": running.enter_context(started(service)),
        "A JVM of 1.5 GiB with 200 threads": jvm(
            "heap 700 0", "malloc 400 0", "holes 200 0", "threads 200 0"
        ),
        "60,000 mappings": pile,
    }


def agent_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    ours = (each for each in tasks if (each / "comm").read_text().startswith("jfr-"))
    return sum(int((each / "schedstat").read_text().split()[0]) for each in ours) / 1e9


def print_cost(name: str, path: Path, used: list[float], seconds: float) -> None:
    with jfr.open(path) as recording:
        count = recording.counts()["profiler.ResidentParts"]
    shares = " | ".join(f"{(b - a) / seconds * 2:.3%}" for a, b in pairwise([0, *used]))
    print(f"| {name} | {shares} | {count} | {path.stat().st_size / seconds * 3600 / 1e6:.2f} MB |")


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
@click.option("--seconds", default=360, show_default=True, help="The length of each recording.")
def main(seconds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as running:
        targets = start_targets(Path(scratch), running)
        paths = {name: Path(scratch, f"{target.pid}.jfr") for name, target in targets.items()}
        with contextlib.ExitStack() as recordings:
            for name, target in targets.items():
                recordings.enter_context(recorder.attach(target.pid, paths[name]))
            used: dict[str, list[float]] = {name: [] for name in targets}
            for _ in range(2):
                time.sleep(seconds / 2)
                for name, target in targets.items():
                    used[name].append(agent_seconds(target.pid))
        print("| Process | First half | Second half | Snapshots | File an hour |")
        print("|---|---|---|---|---|")
        for name, path in paths.items():
            print_cost(name, path, used[name], seconds)
    print_trace_delay()


if __name__ == "__main__":
    main()
