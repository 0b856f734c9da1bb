"""The judge's error rates, over generated recordings whose truth is known."""

import sys

import click

from stress.verdicts.rates import ALL_HEALTHY, ALL_LEAKS, ROWS, measure

_QUESTIONS = ("leak", "no-leak", "denied", "growing", "steady", "covered")
# Each row and question, with the range that its share must be in.
_TARGETS = (
    (ALL_HEALTHY, "leak", 0, 0.01),
    (ALL_HEALTHY, "growing", 0, 0.01),
    (ALL_LEAKS, "denied", 0, 0.01),
    (ALL_LEAKS, "steady", 0, 0.01),
    (ALL_LEAKS, "growing", 0.95, 1),
    (ALL_LEAKS, "covered", 0.93, 1),
)


@click.command()
@click.option("--recordings", default=13_000, type=click.IntRange(min=130), show_default=True)
@click.option("--seed", default=1_000_000, type=click.IntRange(min=0), help="That of the first.")
def main(recordings: int, seed: int) -> None:
    """Print the table of docs/analysis.md, and fail if a target is missed."""
    rows = measure(range(seed, seed + recordings))
    click.echo(f"{'shape':26}{'recordings':>11}" + "".join(f"{each:>13}" for each in _QUESTIONS))
    for name in ROWS:
        row = rows[name]
        cells = (f"{row.share(each):13.1%}" if row.asked[each] else " " * 13 for each in _QUESTIONS)
        click.echo(f"{name.replace('_', ' '):26}{row.asked['recordings']:11,}{''.join(cells)}")
    missed = False
    for name, question, low, high in _TARGETS:
        share = rows[name].share(question)
        missed |= not low <= share <= high
        result = "met" if low <= share <= high else "MISSED"
        click.echo(f"{name}, {question}: {share:.2%}, target {low:.0%} to {high:.0%}: {result}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
