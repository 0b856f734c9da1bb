"""Runs a program that records itself, and pairs its events without the product's analysis."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

import jfr
from tests.support.commands import run
from tests.support.native import c_program
from tools.build.agent import agent_path

ALLOCATORS = {
    "jemalloc": "libjemalloc.so.2",
    "tcmalloc": "libtcmalloc_minimal.so.4",
    "mimalloc": "libmimalloc.so.2",
}


def allocator(name):
    """The path of one of Debian's allocators, for LD_PRELOAD."""
    for folder in ("/usr/lib64", *Path("/usr/lib").glob("*-linux-gnu"), "/usr/lib"):
        if (path := Path(folder) / ALLOCATORS[name]).exists():
            return path
    pytest.skip(f"{ALLOCATORS[name]} is not installed")


@dataclass
class Block:
    size: int
    weight: float
    frames: list
    freed: bool = False
    replaced: bool = False

    @property
    def bytes(self):
        return self.size * self.weight


def blocks_in(path):
    """Every Malloc in the file. Fails on a Free that has no block, or on stamps out of order."""
    blocks, live, stamps, names = [], {}, {}, {}
    for event in jfr.open(path).events("profiler.Malloc", "profiler.Free"):
        stamp = event.raw("startTime")
        assert stamp > stamps.get(event.address, -1), f"{event} is out of order"
        stamps[event.address] = stamp
        if not hasattr(event, "size"):
            live.pop(event.address).freed = True
            continue
        if event.address in live:
            live[event.address].replaced = True
        if (key := event.raw("stackTrace")) not in names:
            names[key] = [frame.method.name for frame in event.stackTrace.frames] if key else []
        live[event.address] = Block(event.size, event.weight, names[key])
        blocks.append(live[event.address])
    return blocks


@dataclass
class Outcome:
    file: Path
    lines: list
    statuses: list

    def __post_init__(self):
        self._blocks = None

    @property
    def status(self):
        return self.statuses[-1]

    @property
    def notices(self):
        return {notice["code"] for notice in self.status["notices"]}

    def blocks(self, size=None):
        self._blocks = self._blocks or blocks_in(self.file)
        return [block for block in self._blocks if size in (None, block.size)]

    def fates(self, size):
        """For each block of this size, whether it was freed."""
        return sorted(block.freed for block in self.blocks(size))

    def allocated(self, size):
        return sum(block.bytes for block in self.blocks(size))

    def leaked(self, size):
        return sum(block.bytes for block in self.blocks(size) if not block.freed)


def scenario_environment(file, options):
    return {"AGENT": agent_path(), "OPTIONS": f"{options},file={file}"}


def run_scenario(folder, program, *arguments, options="nativemem=0", env=None, **run_options):
    """`program` is a path, or the name of one in `tests/targets/c` that includes scenario.h."""
    file = folder / "out.jfr"
    program = program if isinstance(program, Path) else c_program(program)
    env = scenario_environment(file, options) | (env or {})
    lines = run([program, *arguments], env=env, cwd=folder, **run_options).stdout.splitlines()
    statuses = [json.loads(line) for line in lines if line.startswith("{")]
    return Outcome(file, [line for line in lines if not line.startswith("{")], statuses)


def run_workload(folder, options, *steps, **keywords):
    """Record `workload.c` as it takes these steps."""
    script = "\n".join(["start", *steps, "stop", ""])
    return run_scenario(folder, "workload", options=options, input=script, **keywords)


def within_noise(estimate, truth, bytes_per_sample):
    """Five standard deviations of a Poisson count: a sound sampler fails once in a million."""
    return abs(estimate - truth) <= 5 * (truth * bytes_per_sample) ** 0.5


def resident_bytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def start_workload(launch, file, options, prefix=(), **keywords):
    """A running `workload.c` that is being recorded."""
    env = scenario_environment(file, options)
    target = launch([*prefix, c_program("workload")], env=env, **keywords)
    target.ask("start", "done")
    return target


def request(workload, verb):
    """The status that `dump`, `status` or `stop` gives."""
    status = json.loads(workload.ask(verb, "{"))
    workload.wait_for("done")
    return status
