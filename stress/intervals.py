"""Bias and coverage of the estimates, over seeded simulations of the agent's sampling.

With exponential gaps, each block is sampled on its own with the chance 1 - exp(-size / interval).
"""

from dataclasses import dataclass

import click
import numpy as np

from jfr.analysis.estimate import Estimate

KIB, MIB = 1 << 10, 1 << 20
INTERVAL = 512 * KIB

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
    truth = int(sizes @ counts)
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
def main(runs: int, seed: int) -> None:
    print("| Blocks, and their total | Mean samples | Bias | Interval holds the truth |")
    print("|---|---|---|---|")
    for name, mix in MIXES.items():
        each = simulate(mix, runs, seed)
        print(f"| {name} | {each.samples:.0f} | {each.bias:+.2%} | {each.coverage:.1%} |")


if __name__ == "__main__":
    main()
