"""`jfr-read FOLDER --leaks` on a fleet, and on one of ten times as many processes.

Each recording is by the agent, of a process of its own. Each run is a new process, so start-up
counts. Memory is the highest resident size of the command or of any of its workers.
"""

import os
import statistics
import tempfile
from pathlib import Path

import click

from benchmarks.reading import measure
from tests.support import jfr_json
from tests.support.commands import JFR_READ
from tests.support.scenarios import run_workload

# About 60 stacks, 2,000 samples, and a leak.
STEPS = ("spread 1000 6 10", "churn 1000 4096 20")


def record(folder: Path, numbers: range) -> None:
    folder.mkdir(parents=True)
    for number in numbers:
        outcome = run_workload(folder, f"nativemem=0,label=release:{number % 3}", *STEPS)
        outcome.file.rename(folder / f"{number}.jfr")


@click.command(help=__doc__)
@click.option("--recordings", default=100, show_default=True, help="In the smaller fleet.")
@click.option("--rounds", default=3, show_default=True)
def main(recordings: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fleets = {recordings: Path(scratch, "some"), 10 * recordings: Path(scratch)}
        record(fleets[recordings], range(recordings))
        record(Path(scratch, "others"), range(recordings, 10 * recordings))
        for count, folder in fleets.items():
            assert jfr_json(folder, "--leaks")["sites"][0]["processes"] == count
        runs = [
            {count: measure([*JFR_READ, folder, "--leaks"]) for count, folder in fleets.items()}
            for _ in range(rounds)
        ]
    print(f"{len(os.sched_getaffinity(0))} cores\n")
    print("| Recordings | Time (range) | Memory | Time / the first | Memory / the first |")
    print("|---|---|---|---|---|")
    first = None
    for count in fleets:
        times = [run[count].seconds for run in runs]
        seconds = statistics.median(times)
        memory = statistics.median(run[count].megabytes for run in runs)
        first = first or (seconds, memory)
        print(
            f"| {count:,} | {seconds:.2f} s ({min(times):.2f}–{max(times):.2f}) | {memory:.0f} MB "
            f"| {seconds / first[0]:.2f} | {memory / first[1]:.2f} |"
        )


if __name__ == "__main__":
    main()
