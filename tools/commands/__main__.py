"""Gathers the subcommands of `./dev`."""

import click

from tools.commands.build import build
from tools.commands.java import java
from tools.commands.lint import format_files, lint
from tools.commands.run import bench, demo, incidents, stress
from tools.commands.setup import setup
from tools.commands.test import test
from tools.commands.unstable import unstable
from tools.commands.wheel import wheel


@click.group(
    commands=[
        bench,
        build,
        demo,
        format_files,
        incidents,
        java,
        lint,
        setup,
        stress,
        test,
        unstable,
        wheel,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
def dev() -> None:
    """Build, check and try jfr-recorder. Each command sets up what it needs."""


dev(prog_name="./dev")
