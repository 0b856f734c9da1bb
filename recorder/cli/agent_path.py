"""`recorder agent-path`: prints where the agent's library is."""

import click

from recorder.agent.builds import build_for, own_platform
from recorder.cli.messages import show
from recorder.target.platform import Platform


@click.command("agent-path")
@click.option("--arch", type=click.Choice(["x86_64", "aarch64"]), help="For another processor.")
@click.option("--libc", type=click.Choice(["glibc", "musl"]), help="For another C library.")
def command(arch: str | None, libc: str | None) -> None:
    """Print the path of the agent's library, for -agentpath.

    The library needs no Python, so it can be copied into any image.

    \b
    Examples:
      java -agentpath:$(recorder agent-path)=nativemem=512k,file=out.jfr -jar app.jar
      cp $(recorder agent-path --libc musl) image/libjfr-recorder.so
    """
    own = own_platform()
    show(build_for(Platform(arch or own.arch, libc or own.libc)))
