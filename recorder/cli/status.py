"""`recorder status`: shows how a recording is going."""

import dataclasses
import json

import click

from jfr.format.text import printable
from recorder.attaching import Target, control
from recorder.cli import parameters
from recorder.cli.messages import show
from recorder.cli.render import details


@click.command("status")
@parameters.target_options
@parameters.json_option
def command(target: Target, as_json: bool) -> int:
    """Show how a recording is going.

    The exit status is 1 if the process has no recording, or one that ended early.

    \b
    Examples:
      recorder status --jvm 1234
      recorder status --jvm 1234 --json | jq .live_bytes
    """
    status = control(target.find(), "status")
    if as_json:
        show(json.dumps(dataclasses.asdict(status)))
    else:
        for label, value in details(status):
            show(f"{label:<14}{printable(value)}")
    return 0 if status.recording else 1
