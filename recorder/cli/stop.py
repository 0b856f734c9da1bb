"""`recorder stop`: ends a recording."""

import click

from recorder.attaching import Target, control
from recorder.cli import parameters
from recorder.cli.messages import say
from recorder.cli.render import read_command, say_finished, say_headline
from recorder.reading import find_file


@click.command("stop")
@parameters.target_options
def command(target: Target) -> None:
    """End a recording, and return once its file is finished.

    It may have been started by attach, by run or by -agentpath. The process runs on.

    \b
    Examples:
      recorder stop --jvm 1234
    """
    status = control(target.find(), "stop")
    for notice in status.notices:
        say(f"Note: {notice.message}")
    say_finished(status, status.file)
    say_headline(find_file(status, target.pid), status.options)
    say(f"Next: {read_command(status.file, status.options)}")
