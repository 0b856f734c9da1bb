"""Bias and coverage of the estimates, over seeded simulations and over real recordings.

With the agent's exponential gaps, each block is sampled on its own, with the chance
1 - exp(-size / interval).
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

import jfr
from jfr.model.estimate import Estimate
from tests.support import c_program, recorder

KIB, MIB = 1 << 10, 1 << 20
INTERVAL = 512 * KIB
SITES_A_RECORDING = 250
FIXED = f"nativemem={INTERVAL},rate=0"

# Each mix is the number of blocks of each size.
MIXES: dict[str, dict[int, int]] = {
    "256 B, 64 MiB": {256: 262_144},
    "256 B, 16 MiB": {256: 65_536},
    "256 B, 6 MiB": {256: 24_576},
    "64 KiB, 64 MiB": {64 * KIB: 1024},
    "1 MiB, 256 MiB": {MIB: 256},
    "16 B to 4 KiB, 32 MiB": dict.fromkeys(range(16, 4097, 16), 64),
    "16 B to 4 MiB, equal bytes of each": {1 << power: 1 << (22 - power) for power in range(4, 23)},
    "zlib's deflate state, 200 streams": {112: 200, 5952: 200, 64 * KIB: 800},
    "64 B and a few of 8 MiB": {64: 262_144, 8 * MIB: 4},
    "256 B, 2 MiB (few samples)": {256: 8192},
    "2 MiB, 40 MiB (nearly all sampled)": {2 * MIB: 20},
}


@dataclass(frozen=True)
class Outcome:
    samples: float
    sampled_share: float
    """Of the bytes."""
    bias: float
    coverage: float
    """Among the simulations with a sample. Without one there is no site, and so no interval."""


def simulate(mix: dict[int, int], runs: int, seed: int = 1) -> Outcome:
    sizes, counts = np.array(list(mix), float), np.array(list(mix.values()))
    chance = -np.expm1(-sizes / INTERVAL)
    one_sample = [Estimate.of_sample(int(s), 1 / p) for s, p in zip(sizes, chance, strict=True)]
    sums = np.array(
        [(e.bytes, e.count, e.samples, e.sampled_bytes, e.variance) for e in one_sample]
    )
    taken = np.random.default_rng(seed).binomial(counts, chance, (runs, len(sizes)))
    estimates = [
        Estimate(int(nbytes), count, int(samples), int(seen), variance)
        for nbytes, count, samples, seen, variance in (taken @ sums).tolist()
    ]
    return _outcome(estimates, int(sizes @ counts), runs)


def record(size: int, blocks: int, runs: int, options: str = FIXED) -> Outcome:
    """The agent samples a program in which each stack is one run."""
    estimates: list[Estimate] = []
    program = c_program("many_sites")
    for done in range(0, runs, SITES_A_RECORDING):
        with tempfile.TemporaryDirectory() as folder:
            path, sites = Path(folder) / "out.jfr", min(SITES_A_RECORDING, runs - done)
            recorder("run", options, "-o", path, "--", program, sites, size, blocks)
            estimates += [site.estimate for site in jfr.allocs(path, include="descend").sites]
    return _outcome(estimates, size * blocks, runs)


def _outcome(estimates: list[Estimate], truth: int, runs: int) -> Outcome:
    intervals = [each.interval for each in estimates if each.samples]
    total = Estimate.sum(estimates)
    return Outcome(
        samples=total.samples / runs,
        sampled_share=total.sampled_bytes / runs / truth,
        bias=total.bytes / runs / truth - 1,
        coverage=sum(low <= truth <= high for low, high in intervals) / len(intervals),
    )


@click.command(help=__doc__)
@click.option("--runs", default=5000, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--real", is_flag=True, help="Record with the agent: the mixes of one size.")
@click.option("--auto", is_flag=True, help="As --real, with nativemem=auto.")
def main(runs: int, seed: int, real: bool, auto: bool) -> None:
    real, options = real or auto, "nativemem=auto,rate=0" if auto else FIXED
    print("| Blocks, and their total | Mean samples | Bias | Interval holds the truth |")
    print("|---|---|---|---|")
    for name, mix in MIXES.items():
        if real and len(mix) > 1:
            continue
        each = (
            record(*next(iter(mix.items())), runs, options) if real else simulate(mix, runs, seed)
        )
        print(f"| {name} | {each.samples:.0f} | {each.bias:+.2%} | {each.coverage:.1%} |")


if __name__ == "__main__":
    main()
