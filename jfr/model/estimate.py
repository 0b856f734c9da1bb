"""Estimates from weighted samples, as sums that can be added, and their 95% intervals."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

Z_95 = 1.959964
_NEARLY_NORMAL_SHAPE = 10.0


@dataclass(frozen=True, slots=True)
class Estimate:
    """Sums over samples of `size` bytes and `weight`. Those of disjoint samples add up."""

    bytes: int = 0
    """The sum of size * weight: an unbiased estimate of the true bytes."""
    count: float = 0.0
    """The sum of weight: an unbiased estimate of the true number of blocks."""
    samples: int = 0
    sampled_bytes: int = 0
    """The sum of size: the bytes that were seen, and so are certain."""
    variance: float = 0.0
    """The sum of size**2 * weight * (weight - 1): an unbiased estimate of the variance."""

    @classmethod
    def of_sample(cls, size: int, weight: float = 1.0) -> Estimate:
        return cls(round(size * weight), weight, 1, size, size * size * weight * (weight - 1))

    @classmethod
    def sum(cls, estimates: Iterable[Estimate]) -> Estimate:
        return sum(estimates, cls())

    def __add__(self, other: Estimate) -> Estimate:
        return Estimate(
            self.bytes + other.bytes,
            self.count + other.count,
            self.samples + other.samples,
            self.sampled_bytes + other.sampled_bytes,
            self.variance + other.variance,
        )

    @property
    def interval(self) -> tuple[int, int]:
        """The 95% interval of the true bytes.

        Only the bytes that sampling passed over are uncertain. For blocks of one size their
        number is negative binomial; a gamma distribution with the same moments extends that to
        mixed sizes, and keeps the skew that a normal interval loses when samples are few. The
        extra half sample is Jeffreys' prior, and the half block a continuity correction.
        """
        unseen = self.bytes - self.sampled_bytes
        if unseen <= 0 or self.variance <= 0:
            return self.bytes, self.bytes
        scale = self.variance / unseen
        shape = unseen / scale * (1 + 0.5 / self.samples)
        half_block = self.sampled_bytes / self.samples / 2
        low = max(0.0, scale * _gamma_quantile(shape, upper=False) - half_block)
        high = scale * _gamma_quantile(shape, upper=True)
        return (
            min(self.bytes, self.sampled_bytes + math.floor(low)),
            max(self.bytes, self.sampled_bytes + math.ceil(high)),
        )


def _gamma_quantile(shape: float, *, upper: bool) -> float:
    """The 2.5% or 97.5% point of a gamma distribution of scale 1."""
    if shape < _NEARLY_NORMAL_SHAPE:
        return _bisect_gamma(float(f"{shape:.3g}"), 0.975 if upper else 0.025)
    z = Z_95 if upper else -Z_95
    return shape * (1 - 1 / (9 * shape) + z / (3 * math.sqrt(shape))) ** 3  # Wilson-Hilferty


@lru_cache(maxsize=8192)
def _bisect_gamma(shape: float, probability: float) -> float:
    low, high = 0.0, 2 * shape + 4
    for _ in range(24):
        middle = (low + high) / 2
        if _gamma_cdf(shape, middle) < probability:
            low = middle
        else:
            high = middle
    return low


def _gamma_cdf(shape: float, x: float) -> float:
    term = total = 1.0
    divisor = shape
    while term > 1e-9 * total:
        divisor += 1
        term *= x / divisor
        total += term
    return total * math.exp(shape * math.log(x) - x - math.lgamma(shape + 1))
