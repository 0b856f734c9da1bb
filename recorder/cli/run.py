"""`recorder run`: records a program from its start."""

import os

import click

from recorder.agent.options import check
from recorder.cli import parameters
from recorder.cli.launching import LaunchCommand
from recorder.cli.messages import say
from recorder.cli.render import read_command, short_path
from recorder.output.file import require_writable, resolve_names
from recorder.programs.launch import under_agent
from recorder.programs.launchers import forks_its_program


@click.command("run", cls=LaunchCommand, epilog=parameters.AGENT_OPTIONS_HELP)
@parameters.agent_options_argument
@parameters.output_option
@click.option("--children", is_flag=True, help="Give each child process a file: out.PID.jfr.")
@click.option("-q", "--quiet", is_flag=True, help="Print nothing but errors.")
def command(
    words: tuple[str, ...], output: str | None, children: bool, quiet: bool, program: list[str]
) -> None:
    """Start java or any other program, and record it to its exit.

    The program takes this command's place, so its PID, streams, signals and exit status are
    what they would be without it.

    \b
    Examples:
      recorder run -- java -jar app.jar
      recorder run nativemem=0 -o test.jfr -- ./native-tests
      recorder run --children -- ./start-workers.sh
    """
    options = check([*words, "children" if children else ""], output)
    names = resolve_names(options.file, os.getpid())
    path = names.first
    require_writable(path)
    launch = under_agent(program, options, names)
    if not quiet:
        say(f"Recording to {short_path(path)}. Afterwards: {read_command(path, options.text)}")
    if forks_its_program(program) and "children" not in options.text.split(","):
        say(f"Note: {program[0]} starts a child process. To record that, add --children.")
    launch.replace_this_process()
