"""`./dev test`: build, then run the JUnit and the Python tests."""

import contextlib
import subprocess
import sys

import click

from tools.commands.build import build_in_place
from tools.commands.run import rest_argument
from tools.gradle import run_junit
from tools.jdks import find_jdks
from tools.provision import ProvisionError, provide_jdk

DEFAULT_JDK = 17
# By name, the short unit tests come last. By size, a few long tests would, beside an idle worker.
IN_PARALLEL = (
    "--numprocesses=logical",
    "--maxprocesses=4",
    "--dist=loadfile",
    "--no-loadscope-reorder",
)


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--lint", is_flag=True, help="Run the linters too, and fail on compiler warnings.")
@click.option("--no-skips", is_flag=True, help="Fail where a missing tool would skip a test.")
@click.option("--junit", is_flag=True, help="Only the JUnit tests; ARGUMENTS go to Gradle.")
@rest_argument
def test(lint: bool, no_skips: bool, junit: bool, arguments: tuple[str, ...]) -> None:
    """Run all tests; or with ARGUMENTS, which go to pytest, only those that they select."""
    build_in_place(strict=lint)
    if not any(jdk.has("javac") for jdk in find_jdks()):
        with contextlib.suppress(ProvisionError):  # The tests name what they skip.
            provide_jdk(DEFAULT_JDK)

    outcomes = {}
    linters = _start_linters() if lint else None
    if junit or not arguments:
        try:
            outcomes["JUnit tests"] = _outcome(run_junit(arguments))
        except ProvisionError as error:
            outcomes["JUnit tests"] = f"{'FAILED' if no_skips or junit else 'skipped'}: {error}"
    if not junit:
        options = [*(arguments or IN_PARALLEL), *(["--no-skips"] if no_skips else [])]
        pytest = subprocess.run([sys.executable, "-m", "pytest", *options])
        outcomes["Python tests"] = _outcome(pytest.returncode == 0)

    if linters:
        click.echo(linters.communicate()[0])
        outcomes["linters"] = _outcome(linters.returncode == 0)

    for name, outcome in outcomes.items():
        click.echo(f"{name}: {outcome}")
    raise SystemExit(any(outcome.startswith("FAILED") for outcome in outcomes.values()))


def _start_linters() -> subprocess.Popen[str]:
    """They take the processor time that the tests leave while they wait."""
    command = ["nice", "-n", "19", sys.executable, "-m", "tools.commands", "lint"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def _outcome(passed: bool) -> str:
    return "passed" if passed else "FAILED"
