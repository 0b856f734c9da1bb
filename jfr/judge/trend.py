"""The one estimator of growth: its rate with an interval, when it began, and whether it goes on.

It takes the bytes that are still there by when they came, and how long the others stayed. A site's
blocks say both. For a total, `level_trend` works them out from its rises and falls.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, compress, pairwise
from operator import mul, sub
from typing import NamedTuple

from jfr.judge import thresholds
from jfr.model.estimate import Z_95

_MOST_STEPS = 64
# A start-up hides what follows it, so these shares of the span are left out in turn.
_SKIPPED_SHARES = (0, 1 / 8, 1 / 4, 1 / 2)
_UNIFORM_DEVIATION = 12**-0.5
# Shortcuts: fewer samples cannot reach the odds, and no count of sites needs more evidence.
_LEAST_SAMPLES, _OVERWHELMING = 5, math.log(thresholds.ODDS * 1e5)
# Stairs are regular if their waits or their slopes agree within this factor.
# Random ones do so about once in five times.
_STAIR_FACTOR, _STAIR_ODDS = 1.5, 5


class Trend(NamedTuple):
    """Rates are in bytes a second, and hold from `began` to `ended`."""

    rate: float = 0.0
    low: float = 0.0
    high: float = 0.0
    began: float = 0.0
    ended: float = 0.0
    evidence: float = -math.inf
    """The logarithm of the odds of lasting growth against a warm-up."""
    is_paused: bool = False

    @property
    def seconds(self) -> float:
        return self.ended - self.began

    @property
    def bytes(self) -> float:
        return self.rate * self.seconds

    def is_established(self, tested: float = 1) -> bool:
        """The more series are tested, the more of them rise by chance."""
        return self.evidence >= math.log(thresholds.ODDS * max(tested, 1))

    def scaled(self, factor: float) -> Trend:
        rate, low, high = self.rate * factor, self.low * factor, self.high * factor
        return self._replace(rate=rate, low=low, high=high)


NO_TREND = Trend()


class Lasting(NamedTuple):
    """The bytes that have outlived their kind, by the step in which they came."""

    edges: Sequence[float]
    """The times between the steps. There is one more of them than of `gains`."""
    gains: Sequence[float]
    grain: float = 0.0
    """The variance that sampling adds for each byte."""
    doubtful: float = 0.0
    """About how many of these bytes may yet be freed."""

    def until(self, time: float) -> Lasting:
        count = max(bisect_right(self.edges, time) - 1, 0)
        return self._replace(edges=self.edges[: count + 1], gains=self.gains[:count])


def outliving(kept: Lasting, lifetimes: Sequence[tuple[float, float]], now: float) -> Lasting:
    """Leave out of `kept` what is still of an age at which bytes are commonly freed.

    `lifetimes` has seconds with the freed bytes that lived for up to so long, the shortest first.
    """
    if not lifetimes:
        return kept
    totals = [0.0, *accumulate(kept.gains)]
    longer = sum(nbytes for _, nbytes in lifetimes)
    for age, nbytes in ((0.0, 0.0), *lifetimes):
        longer -= nbytes
        older = totals[max(bisect_right(kept.edges, now - age) - 1, 0)]
        if longer <= thresholds.FREED_SHARE * older:
            break
    return kept.until(now - age)._replace(doubtful=max(longer, kept.grain))


def lasting_trend(lasting: Lasting, least_seconds: float) -> Trend:
    """The growth that goes on at the end, or NO_TREND if there is too little to test."""
    edges, gains = lasting.edges, lasting.gains
    if sum(gains) < _LEAST_SAMPLES * lasting.grain:
        return NO_TREND
    rising = list(compress(range(len(gains)), gains))
    if len(rising) < thresholds.LEAST_GAINS:
        return NO_TREND
    start, end = edges[rising[0]], edges[-1]
    best, evidence, is_even = NO_TREND, -math.inf, False
    for share in _SKIPPED_SHARES:
        skipped = bisect_left(edges, start + share * (end - start)) if share else 0
        within = rising[bisect_left(rising, skipped) :]
        if len(within) < thresholds.LEAST_GAINS or end - edges[within[0]] < least_seconds:
            break
        if end - edges[within[-1] + 1] > thresholds.STOPPED_SHARE * (end - edges[within[0]]):
            break
        decay = thresholds.WARM_UP_DECAY * (end - edges[within[0]]) / (end - start)
        found, is_straight = _fit(lasting, skipped, within, decay)
        evidence = max(evidence, found.evidence)
        if not is_even:  # The longest stretch with one rate gives the best figure for it.
            best, is_even = found, is_straight
        if is_even and evidence > _OVERWHELMING:
            return best if best is found else best._replace(evidence=evidence)
    stairs = _stairs(lasting, rising)
    if stairs.evidence > evidence and stairs.seconds >= least_seconds:
        return stairs
    return best._replace(evidence=evidence)


def level_trend(
    times: Sequence[float], levels: Sequence[float], least_seconds: float, variance: float = 0
) -> Trend:
    """Of a level that also falls. `variance` is what sampling adds to one reading.

    A fall takes back the latest gains, so a spike or a saw's tooth is bytes with a lifetime.
    """
    if len(times) > _MOST_STEPS + 1:
        chosen = [k * (len(times) - 1) // _MOST_STEPS for k in range(_MOST_STEPS + 1)]
        times, levels = [times[k] for k in chosen], [levels[k] for k in chosen]
    gains = [0.0] * (len(times) - 1)
    held: list[int] = []
    lifetimes = []
    for step, change in enumerate(map(sub, levels[1:], levels)):
        if change > 0:
            gains[step] = change
            held.append(step)
        fall = -change
        while fall > 0 and held:
            taken = min(fall, gains[held[-1]])
            lifetimes.append((times[step] - times[held[-1]], taken))
            fall -= taken
            gains[held[-1]] -= taken
            if not gains[held[-1]]:
                held.pop()
    if len(held) < thresholds.LEAST_GAINS:
        return NO_TREND
    kept = Lasting(times, gains, variance / sum(gains))
    found = lasting_trend(outliving(kept, sorted(lifetimes), times[-1]), least_seconds)
    # What only climbs back to where it started may be the next tooth of a saw.
    regained = levels[0] - min(levels)
    if found.bytes <= max(thresholds.AGREEMENT * regained, thresholds.SIGMAS * variance**0.5):
        return NO_TREND
    return found


def drift(times: Sequence[float], levels: Sequence[float]) -> Trend:
    """The rate of a level with no established growth: the quartiles of its slopes.

    Each slope spans a quarter of the readings, so neither one large step nor bursts mislead it.
    """
    lag = max(len(times) // 4, 1)
    starts = range(0, len(times) - lag, max(len(times) // _MOST_STEPS, 1))
    slopes = sorted((levels[k + lag] - levels[k]) / (times[k + lag] - times[k]) for k in starts)
    if not slopes:
        return NO_TREND
    quarter = len(slopes) // 4
    return Trend(
        slopes[len(slopes) // 2], slopes[quarter], slopes[-1 - quarter], times[0], times[-1]
    )


def rate_of(nbytes: float, grain: float, began: float, ended: float) -> Trend:
    """Of bytes that came at random in lumps of `grain`, by the score interval of a count."""
    seconds = ended - began
    if seconds <= 0:
        return NO_TREND
    middle = nbytes + Z_95**2 * grain / 2
    reach = Z_95 * math.sqrt(nbytes * grain + (Z_95 * grain / 2) ** 2)
    low, high = min(max(middle - reach, 0), nbytes), middle + reach
    return Trend(nbytes / seconds, low / seconds, high / seconds, began, ended)


def _fit(lasting: Lasting, skipped: int, rising: Sequence[int], decay: float) -> tuple[Trend, bool]:
    """One rate for all but the first steps, and whether the gains are spread evenly enough."""
    first, last = rising[0], rising[-1] + 1
    edges, gains = lasting.edges[first:], lasting.gains[first:]
    opened, start, last_gain, end = lasting.edges[skipped], edges[0], edges[last - first], edges[-1]
    # A single large event neither makes a trend nor hides one.
    widths = list(map(sub, edges[1:], edges))
    ranked, whole = sorted(gains), sum(gains)
    most = thresholds.LEAST_GAINS * ranked[-thresholds.LEAST_GAINS]
    if ranked[-1] > most:  # Readings come at uneven times, and a longer step may gain more.
        usual = sorted(widths)[len(widths) // 2]
        gains = [min(g, most * max(w / usual, 1)) for g, w in zip(gains, widths, strict=True)]
    total, span = sum(gains), end - start
    grain = max(lasting.grain, _lumpiness(widths, gains, total / span) / total)
    count = total / max(grain, total * 1e-6)
    # Where the mean byte came: halfway for even growth, and early for a warm-up.
    moment = sum(map(mul, gains, edges)) + sum(map(mul, gains, widths)) / 2
    position = (moment / total - start) / span
    # Bytes that came later than evenly may be a burst, and are no further evidence.
    evidence = count * (decay * min(position, 0.5) + math.log(-math.expm1(-decay) / decay))
    quiet = sum(sorted(map(sub, rising[1:], rising))[-2:]) - 2 + len(lasting.gains) - last
    if count < thresholds.LEAST_GAINS or quiet > thresholds.QUIET_SHARE * len(gains):
        evidence = min(evidence, 0.0)

    # By chance, a wait can be several times the mean one.
    usual_wait = math.log(thresholds.ODDS) * (last_gain - start) / min(count, len(rising))
    is_paused = end - last_gain > max(thresholds.PAUSED_SHARE * span, usual_wait)
    is_late = start - opened > usual_wait
    began = max(start - span / count, opened) if is_late else opened
    ended = last_gain if is_paused else end
    rate, low, high = rate_of(total, grain, began, ended)[:3]
    # What is left of a warm-up is in the first half, and raises the rate.
    half, seconds = len(gains) // 2, ended - began
    low = min(low, sum(gains[half:]) / (end - edges[half])) - lasting.doubtful / seconds
    # It began and paused somewhere within a step.
    high += (high * (is_late + is_paused) * widths[0] + whole - total) / seconds
    is_even = is_paused or abs(position - 0.5) <= Z_95 * _UNIFORM_DEVIATION / math.sqrt(count)
    return Trend(rate, max(low, 0.0), high, began, ended, evidence, is_paused), is_even


def _lumpiness(widths: Sequence[float], gains: Sequence[float], rate: float) -> float:
    """The variance of the gains' sum, from how neighbouring steps differ.

    Bursts that last several steps show only between longer periods.
    """
    errors = list(map(sub, gains, map(rate.__mul__, widths)))
    length = max(len(errors) // 8, 1)
    periods = list(map(sum, zip(*[reversed(errors)] * length, strict=False)))
    fine, coarse = _scatter(errors), _scatter(periods)
    return coarse if coarse > thresholds.AGREEMENT * fine else fine


def _scatter(errors: Sequence[float]) -> float:
    return math.dist(errors[1:], errors[:-1]) ** 2 * len(errors) / (len(errors) - 1) / 2


def _stairs(lasting: Lasting, rising: Sequence[int]) -> Trend:
    """Regular batches, or a buffer that doubles: few gains, but they keep a rhythm."""
    if sum(lasting.gains) < (thresholds.LEAST_GAINS - 1) * thresholds.SIGMAS * lasting.grain:
        return NO_TREND
    stairs: list[tuple[float, float]] = []
    for before, step in pairwise([-2, *rising]):
        time, gain = stairs.pop() if step == before + 1 else (lasting.edges[step], 0.0)
        stairs.append((time, gain + lasting.gains[step]))
    waits: list[float] = []
    slopes: list[float] = []
    for (earlier, _), (time, gain) in reversed(list(pairwise(stairs))):
        wait = time - earlier
        is_regular = _agree([*waits, wait]) or _agree([*slopes, gain / wait])
        if not is_regular or gain < thresholds.SIGMAS * lasting.grain:
            break
        waits, slopes = [*waits, wait], [*slopes, gain / wait]
    if len(slopes) + 1 < thresholds.LEAST_GAINS:
        return NO_TREND
    (earliest, _), (earlier, _), (latest, _) = stairs[-3:]
    next_wait = (latest - earlier) * max((latest - earlier) / (earlier - earliest), 1)
    if lasting.edges[-1] - latest > _STAIR_FACTOR * next_wait:
        return NO_TREND
    began = stairs[-1 - len(slopes)][0]
    rate = sum(gain for _, gain in stairs[-len(slopes) :]) / (latest - began)
    evidence = (len(slopes) - 1) * math.log(_STAIR_ODDS)
    blur = (lasting.edges[1] - lasting.edges[0]) / (latest - began)
    sampled = rate_of(rate * (latest - began), lasting.grain, began, latest)
    low, high = min(*slopes, sampled.low * (1 - blur)), max(*slopes, sampled.high * (1 + blur))
    return Trend(rate, low, high, began, lasting.edges[-1], evidence)


def _agree(figures: Sequence[float]) -> bool:
    return max(figures) <= _STAIR_FACTOR * min(figures)


def least_span(seconds: float) -> float:
    """For how long something must grow, in a recording of this length."""
    return min(thresholds.YOUNG_SHARE * seconds, thresholds.YOUNG_SECONDS)
