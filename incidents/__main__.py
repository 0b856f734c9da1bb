"""`./dev incidents`: parses, runs the cases side by side, and prints."""

import functools
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import click

from incidents import table, trials
from incidents.catalog import MODES, Case, load_incidents
from incidents.programs import ProgramError, java_command
from incidents.scoring import Grade
from tools.provision import ProvisionError

SECONDS = click.FloatRange(min=1)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("names", nargs=-1)
@click.option("--jobs", type=click.IntRange(min=1), default=12, help="Programs side by side.")
@click.option("--wait", type=SECONDS, default=8, help="Seconds of work before the attach.")
@click.option("--longest", type=SECONDS, default=120, help="Seconds after which to give up.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep the recordings here.",
)
@click.option(
    "--rescore",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Run nothing, and judge the recordings that were kept here.",
)
@click.option("--truth", is_flag=True, help="Attach nothing, and only measure RSS.")
def main(
    names: tuple[str, ...],
    jobs: int,
    wait: float,
    longest: float,
    keep: Path | None,
    rescore: Path | None,
    truth: bool,
) -> None:
    """Score `recorder diagnose` on the pairs in NAMES, or on all.

    The exit status is 1 if an answer was wrong, or a program failed.
    """
    if sum(map(bool, (keep, rescore, truth))) > 1:
        raise click.UsageError("choose one of --keep, --rescore and --truth")
    cases = _cases(names)
    if rescore:
        cases = [case for case in cases if trials.recording_of(case, rescore).exists()]
        if not cases:
            raise click.ClickException(f"{rescore} has no recording of these: run with --keep")
        _report(ProcessPoolExecutor(), functools.partial(trials.judge_again, folder=rescore), cases)
        return
    _prepare(cases)
    with tempfile.TemporaryDirectory(prefix="incidents-") as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if truth:
            trial = functools.partial(trials.run_alone, wait=wait, seconds=longest)
        else:
            trial = functools.partial(
                trials.diagnose_live, wait=wait, seconds=longest, folder=folder
            )
        _report(ThreadPoolExecutor(jobs), trial, cases)


def _cases(names: Sequence[str]) -> list[Case]:
    incidents = load_incidents()
    if unknown := [name for name in names if name not in incidents]:
        raise click.UsageError(f"no pair {unknown[0]}: choose from {', '.join(sorted(incidents))}")
    chosen = dict.fromkeys(names or incidents)
    return [Case(incidents[name], mode) for name in chosen for mode in MODES]


def _prepare(cases: Sequence[Case]) -> None:
    """Fetches and compiles first, so that neither competes with a recording."""
    try:
        for case in cases:
            java_command(case)
    except (ProgramError, ProvisionError) as error:
        raise click.ClickException(str(error)) from None


def _report(pool: Executor, trial: Callable[[Case], trials.Outcome], cases: Sequence[Case]) -> None:
    click.echo(table.HEADING)
    outcomes = []
    try:
        for outcome in pool.map(trial, cases):
            click.echo(table.row(outcome))
            outcomes.append(outcome)
    finally:
        pool.shutdown(cancel_futures=True)
    for line in table.totals(outcomes):
        click.echo(line)
    grades = {scored.grade for scored in map(table.score_of, outcomes) if scored}
    if grades & {Grade.WRONG, Grade.FAILED}:
        raise SystemExit(1)


if __name__ == "__main__":
    main(prog_name="./dev incidents")
