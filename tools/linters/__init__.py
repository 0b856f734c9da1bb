"""Checkstyle for Java and ESLint for JavaScript: their settings, and the commands that run them."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tools.cache import cached_folder
from tools.jdks import CACHE
from tools.maven import fetch_jars
from tools.provision import ProvisionError, provide_jdk

FOLDER = Path(__file__).parent
CHECKSTYLE = "com.puppycrawl.tools:checkstyle:10.26.1"
CHECKSTYLE_JDK = 17
ESLINT_FILES = ("package.json", "package-lock.json", "eslint.config.mjs")


def exempt_files() -> set[str]:
    lines = (FOLDER / "exempt.txt").read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def checkstyle(files: Sequence[str]) -> list[str]:
    java = [str(provide_jdk(CHECKSTYLE_JDK).java), "-XX:TieredStopAtLevel=1"]
    class_path = os.pathsep.join(map(str, fetch_jars(CHECKSTYLE)))
    main = "com.puppycrawl.tools.checkstyle.Main"
    return [*java, "-cp", class_path, main, "-c", str(FOLDER / "checkstyle.xml"), *files]


def eslint(files: Sequence[str]) -> list[str]:
    """For files below the current folder."""
    installed = cached_folder("eslint", [FOLDER / n for n in ESLINT_FILES], _install_eslint, CACHE)
    options = ["--config", str(installed / "eslint.config.mjs"), "--max-warnings=0"]
    return [str(installed / "node_modules" / ".bin" / "eslint"), *options, *files]


def _install_eslint(folder: Path) -> None:
    if not shutil.which("npm"):
        raise ProvisionError("ESLint comes from npm, and npm is not installed")
    for name in ESLINT_FILES:
        shutil.copy(FOLDER / name, folder)
    command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
    done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
    if done.returncode:
        raise ProvisionError(f"could not install ESLint:\n{done.stderr.strip()}")
