"""The reader alone, on a recording of Malloc and Free events: counts, columns and events.

Each row is a new process, timed from after its imports. Memory is its highest resident size.
"""

import multiprocessing
import random
import re
import tempfile
import time
from collections import deque
from itertools import islice
from pathlib import Path

import click

import jfr
from tests.support.recordings import MAIN, random_stack, written

CHUNK_EVENTS = 100_000
SLOW_EVENTS = 500_000
TYPES = {"profiler.Malloc": None, "profiler.Free": None}


def write_recording(path: Path, events: int) -> None:
    """One chunk of varied events, over and over: the writer would take minutes for them all."""
    rng = random.Random(1)
    stacks = [random_stack(rng) for _ in range(500)]

    def event(index: int) -> object:
        ticks, address = 10**10 + index * 700, 0x7F00_0000_0000 + 16 * rng.randrange(1 << 24)
        if rng.random() < 0.5:
            return jfr.Free(ticks, MAIN, None, address)
        size = int(2 ** rng.uniform(4, 16))
        return jfr.Malloc(ticks, MAIN, rng.choice(stacks), address, size, 1.0, size)

    chunk = written(map(event, range(CHUNK_EVENTS)))
    with path.open("wb") as file:
        file.writelines(chunk for _ in range(max(events // CHUNK_EVENTS, 1)))


def counts(recording: jfr.Recording) -> int:
    return sum(recording.counts().values())


def batches(recording: jfr.Recording) -> int:
    every = (batch for chunk in recording.chunks() for batch in chunk.batches(TYPES))
    return sum(len(columns) for batch in every for columns in batch.values())


def columns(recording: jfr.Recording) -> int:
    return sum(len(recording.columns(name, ["startTime", "address"])["address"]) for name in TYPES)


def events(recording: jfr.Recording) -> int:
    addresses = (event.address for event in islice(recording.events(), SLOW_EVENTS))
    return deque(enumerate(addresses, 1), maxlen=1)[0][0]


WAYS = {
    "counts()": counts,
    "batches(), all fields": batches,
    "columns(), two fields": columns,
    "events(), one field": events,
}


def measure(way: str, path: Path) -> str:
    import jfr.read.columns

    recording = jfr.open(path)
    start = time.perf_counter()
    count = WAYS[way](recording)
    seconds = time.perf_counter() - start
    kibibytes = int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0])
    memory = f"{kibibytes * 1024 / 1e6:.0f} MB"
    return f"| `{way}` | {count:,} | {seconds:.3f} s | {seconds / count * 1e9:.0f} ns | {memory} |"


@click.command(help=__doc__)
@click.option("--events", "count", default=10_000_000, show_default=True)
def main(count: int) -> None:
    print("| Way | Events | Time | An event | Memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "events.jfr")
        write_recording(path, count)
        for way in WAYS:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply(measure, (way, path)), flush=True)


if __name__ == "__main__":
    main()
