"""Creates `.venv` and installs what a `./dev` command needs. Uses the standard library only."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tools import ROOT

VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
# The extras installed so far, then the pyproject.toml that they came from.
INSTALLED = VENV / "installed-extras"

EXTRAS = {
    "bench": {"test"},
    "demo": {"demo"},
    "format": {"lint"},
    "incidents": {"test"},
    "lint": {"lint", "test"},
    "setup": {"lint", "release", "test"},
    "stress": {"test"},
    "test": {"test", "release"},
    "unstable": {"test"},
    "wheel": {"release"},
}
EXTRAS_OF_OPTIONS = {"--lint": {"lint"}, "--cross": {"release"}, "--all": {"release"}}


def prepare(arguments: Sequence[str]) -> Path:
    """Return the Python to run the command with. A `.venv` without pip is used as it is."""
    if not PYTHON.exists():
        _create()
    if PYTHON.with_name("pip").exists():
        wanted = set(EXTRAS.get(arguments[0], ())) if arguments else set()
        _install(wanted.union(*(EXTRAS_OF_OPTIONS.get(word, ()) for word in arguments)))
    return PYTHON


def _create() -> None:
    print("Creating .venv", file=sys.stderr)
    if subprocess.run([sys.executable, "-m", "venv", "--clear", VENV]).returncode:
        PYTHON.unlink(missing_ok=True)
        sys.exit("Python could not create .venv: on Debian and Ubuntu, install python3-venv")


def _install(wanted: set[str]) -> None:
    project = (ROOT / "pyproject.toml").read_text()
    record = INSTALLED.read_text() if INSTALLED.exists() else ""
    names, _, installed_from = record.partition("\n")
    present = set(names.split())
    if installed_from == project and wanted <= present:
        return
    extras = sorted(wanted | present)
    requirement = f".[{','.join(extras)}]" if extras else "."
    print(f"Installing {requirement} into .venv", file=sys.stderr)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--no-compile", "--editable", requirement], cwd=ROOT).returncode:
        sys.exit("The install failed; pip's messages above say why")
    # pip would compile on one core. Some packages hold files that are not meant to compile.
    subprocess.run([PYTHON, "-m", "compileall", "-qq", "-j0", VENV / "lib"])
    INSTALLED.write_text(f"{' '.join(extras)}\n{project}")
