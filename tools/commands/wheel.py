"""`./dev wheel`: build the release, and try it as a user without a compiler would."""

import os
import shlex
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

import click

from tools import ROOT
from tools.build.agent import VERSION, agent_path
from tools.build.toolchain import PLATFORMS, host_platform, wheel_tag
from tools.gradle import publish_jar
from tools.provision import ProvisionError

DIST = ROOT / "dist"


@click.command()
@click.option(
    "--platform",
    "platforms",
    multiple=True,
    type=click.Choice(PLATFORMS),
    help="Where the wheel installs; repeatable. This machine's by default.",
)
def wheel(platforms: tuple[str, ...]) -> None:
    """Write an sdist, and from it a wheel and a jar with every build of the agent, to dist/."""
    for platform in platforms or [host_platform()]:
        environment = os.environ | {"JFR_RECORDER_WHEEL_PLATFORM": platform}
        _run([sys.executable, "-m", "build", "--no-isolation", "--outdir", DIST], ROOT, environment)
        built = wheel_path(platform)
        _check_contents(built)
        if platform == host_platform():
            _try_demo(built)
        tried = "its demo ran" if platform == host_platform() else "not run: for another platform"
        click.echo(f"{built.relative_to(ROOT)} ({tried})")
    click.echo(f"dist/jfr_recorder-{VERSION}.tar.gz")
    click.echo(f"{_build_jar(built).relative_to(ROOT)} (with its POM)")


def wheel_path(platform: str) -> Path:
    return DIST / f"jfr_recorder-{VERSION}-py3-none-{wheel_tag(platform)}.whl"


def _build_jar(built: Path) -> Path:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(built) as archive:
        agents = [str(agent_path(platform, root=Path())) for platform in PLATFORMS]
        archive.extractall(folder, agents)
        try:
            jar = publish_jar(agent_path(root=Path(folder)).parent, DIST / "maven")
        except ProvisionError as error:
            raise click.ClickException(str(error)) from None
    with zipfile.ZipFile(jar) as archive:
        if missing := {f"jfrrecorder/{Path(e).name}" for e in agents} - set(archive.namelist()):
            raise click.ClickException(f"{jar.name} lacks {', '.join(sorted(missing))}")
    return jar


def _check_contents(built: Path) -> None:
    expected = {str(agent_path(platform, root=Path())) for platform in PLATFORMS}
    expected |= {"jfr/lib/libjfr-decode.so", "jfr/py.typed", "recorder/py.typed"}
    expected |= {str(path.relative_to(ROOT)) for path in ROOT.glob("recorder/java/**/*.class")}
    with zipfile.ZipFile(built) as archive:
        if missing := expected - set(archive.namelist()):
            raise click.ClickException(f"{built.name} lacks {', '.join(sorted(missing))}")


def _try_demo(built: Path) -> None:
    """In a new environment whose PATH has neither a compiler nor Java, outside the checkout."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        programs = home / "venv" / "bin"
        _run([sys.executable, "-m", "venv", programs.parent], home, dict(os.environ))
        install = [programs / "pip", "install", "--only-binary=:all:", f"{built}[demo]"]
        _run(install, home, os.environ | {"PATH": str(programs)})
        report = _run([programs / "recorder", "demo"], home, {"PATH": str(programs), "HOME": name})
    if "#1  leak" not in report or "> LeakyService.compressResponse" not in report:
        raise click.ClickException(f"the wheel's demo found no leak:\n{report}")


def _run(command: Sequence[object], folder: Path, environment: dict[str, str]) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=folder, env=environment, text=True, capture_output=True)
    if done.returncode:
        raise click.ClickException(
            f"{shlex.join(words)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
        )
    return done.stdout
