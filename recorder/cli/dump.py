"""`recorder dump`: brings a recording's file up to date."""

import click

from recorder.attaching import Target, control
from recorder.cli import parameters
from recorder.cli.messages import say
from recorder.cli.render import read_command, say_finished


@click.command("dump")
@parameters.target_options
def command(target: Target) -> None:
    """Write out all that is recorded so far, and go on recording.

    \b
    Examples:
      recorder dump --jvm 1234 && jfr-read out.jfr --diagnose
    """
    status = control(target.find(), "dump")
    say_finished(status, status.file)
    say(f"Still recording. Next: {read_command(status.file, status.options)}")
