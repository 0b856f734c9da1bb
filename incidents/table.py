"""The lines that the suite prints."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from incidents.catalog import MODES
from incidents.scoring import Grade, Score, score
from incidents.trials import Outcome

COLUMNS = "{:29} {:9} {:>7} {:>7} {:>7} {:>7} {:>5}"
HEADING = COLUMNS.format("Rates in KiB/s", "Score", "Said", "Anon", "Files", "Seconds", "CPU")


def score_of(outcome: Outcome) -> Score | None:
    """None for a program that ran alone."""
    if outcome.failure is not None:
        return Score(Grade.FAILED, outcome.failure)
    return score(outcome.case, outcome.answer) if outcome.answer else None


def row(outcome: Outcome) -> str:
    """One line, and below it what was said if that was not right."""
    scored, growth, answer = score_of(outcome), outcome.growth, outcome.answer or {}
    line = COLUMNS.format(
        outcome.case.name,
        scored.grade.value if scored else "",
        _kibibytes(answer.get("bytes_per_second")),
        _kibibytes(growth.anonymous if growth else None),
        _kibibytes(growth.files if growth else None),
        f"{growth.seconds:.0f}" if growth else "",
        f"{growth.core_share:.0%}" if growth else "",
    )
    if not scored or scored.grade is Grade.RIGHT:
        return line
    said = ": ".join(filter(None, [scored.why, answer.get("conclusion")]))
    return f"{line}\n{textwrap.indent(said.strip(), '    ')}"


def totals(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for mode in MODES:
        scores = [score_of(outcome) for outcome in outcomes if outcome.case.mode == mode]
        if counts := Counter(scored.grade for scored in scores if scored):
            shown = [grade for grade in Grade if counts[grade] or grade is not Grade.FAILED]
            yield f"{mode}: {', '.join(f'{counts[grade]} {grade.value}' for grade in shown)}"


def _kibibytes(nbytes: float | None) -> str:
    return "" if nbytes is None else f"{round(nbytes / 1024):,}"
