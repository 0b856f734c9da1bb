"""`./dev format` and `./dev lint`."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from tools import ROOT
from tools.build.agent import AGENT_FLAGS, generate_schema
from tools.build.decoder import DECODER_FLAGS
from tools.imports import wrong_imports
from tools.includes import wrong_includes
from tools.java_classes import JavaError, stale_classes
from tools.linters import checkstyle, eslint, exempt_files
from tools.provision import ProvisionError

TYPED = ("incidents/", "jfr/", "recorder/", "tools/")
C_SUFFIXES = (".c", ".h", ".cpp")
JAVASCRIPT_SUFFIXES = (".js", ".mjs")
SUFFIXES = (".py", *C_SUFFIXES, ".java", ".class", *JAVASCRIPT_SUFFIXES)

paths_argument = click.argument("paths", nargs=-1, type=click.Path(exists=True))


@click.command("format")
@paths_argument
def format_files(paths: tuple[str, ...]) -> None:
    """Format Python and C under PATHS, or everywhere."""
    files = _files(paths)
    if python := _python(files):
        subprocess.run(["ruff", "check", "--quiet", "--fix-only", *python])
        subprocess.run(["ruff", "format", "--quiet", *python])
    if c_files := [name for name in files if name.endswith(C_SUFFIXES)]:
        subprocess.run(["clang-format", "-i", *c_files])


@click.command()
@paths_argument
def lint(paths: tuple[str, ...]) -> None:
    """Check the Python, C, Java and JavaScript under PATHS, or everywhere."""
    if not run_linters(paths):
        raise SystemExit(1)


def run_linters(paths: Sequence[str] = ()) -> bool:
    files = _files(paths)
    complaints = [*wrong_imports(ROOT, files), *wrong_includes(ROOT, files)]
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            complaints += filter(None, pool.map(_complaint, _checks(files)))
        if any(name.startswith("recorder/java/") for name in files):
            complaints += stale_classes()
    except (JavaError, ProvisionError) as error:
        complaints.append(str(error))
    click.echo("\n".join(complaints) or f"lint: {len(files)} files are clean")
    return not complaints


def _checks(files: list[str]) -> Iterator[list[str]]:
    if typed := [name for name in _python(files) if name.startswith(TYPED)]:
        yield ["mypy", "--follow-imports=silent", "--no-error-summary", *typed]
    if python := _python(files):
        yield ["ruff", "check", "--quiet", "--output-format=concise", *python]
        yield ["ruff", "format", "--check", "--output-format=concise", *python]
    if c_files := [name for name in files if name.endswith(C_SUFFIXES)]:
        yield ["clang-format", "--dry-run", "-Werror", "--ferror-limit=1", *c_files]
    not_exempt = sorted(set(files) - exempt_files())
    if java := [name for name in not_exempt if name.endswith(".java")]:
        yield checkstyle(java)
    if scripts := [name for name in not_exempt if name.endswith(JAVASCRIPT_SUFFIXES)]:
        yield eslint(scripts)
    for name in files:
        if name.startswith("native/agent/") and name.endswith(".c"):
            generate_schema()
            yield ["clang-tidy", "--quiet", name, "--", *AGENT_FLAGS]
        elif name.startswith("native/decode/") and name.endswith(".c"):
            yield ["clang-tidy", "--quiet", name, "--", *DECODER_FLAGS]


def _complaint(command: list[str]) -> str:
    done = subprocess.run(command, text=True, capture_output=True)
    if not done.returncode:
        return ""
    return (done.stdout + done.stderr).strip() or f"{command[0]} failed"


def _files(paths: Sequence[str]) -> list[str]:
    """Source files that git tracks or would track."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", *paths]
    names = subprocess.run(command, text=True, stdout=subprocess.PIPE, check=True).stdout
    return [
        name
        for name in names.split("\0")
        if (name == "dev" or name.endswith(SUFFIXES)) and Path(name).exists()
    ]


def _python(files: list[str]) -> list[str]:
    return [name for name in files if name == "dev" or name.endswith(".py")]
