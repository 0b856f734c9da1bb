"""`./dev test`: build, then run the tests."""

import subprocess
import sys

import click

from tools.commands.build import build_in_place
from tools.commands.lint import run_linters
from tools.commands.run import rest_argument


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--lint", is_flag=True, help="Run the linters too, and fail on compiler warnings.")
@rest_argument
def test(lint: bool, arguments: tuple[str, ...]) -> None:
    """Run the tests. ARGUMENTS go to pytest."""
    build_in_place(strict=lint)
    clean = run_linters() if lint else True
    status = subprocess.run([sys.executable, "-m", "pytest", *arguments]).returncode
    if not clean:
        raise click.ClickException("the linters found faults, shown above the tests")
    raise SystemExit(status)
