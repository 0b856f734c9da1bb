"""Finds the examples and links in the README and the docs."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from tools import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
PROGRAMS = ("jfr-read", "recorder", "jeprof", "go", "jfr")

_BLOCK = re.compile(r"(?ms)^(<!-- not run: [^\n]+ -->\n)?```(\w*)\n(.*?)^```")
_SHELLS = ("", "sh", "bash", "console")
_SYNOPSIS = re.compile(r"\[[A-Z-]|[A-Z]\.\.\.|…")
_OPERATORS = ("|", ">", ">>", "<", "&", "&&", "||", ";")


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    runs: bool
    """False after a comment `<!-- not run: why -->`."""


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    runs: bool


def blocks(page: Path) -> list[Block]:
    found = _BLOCK.findall(page.read_text(encoding="utf-8"))
    return [Block(language, text, runs=not excuse) for excuse, language, text in found]


def commands(block: Block) -> list[Command]:
    """The calls of PROGRAMS, each up to its pipe or redirection. `$(...)` stands for a PID."""
    if block.language not in _SHELLS:
        return []
    lines = block.text.replace("\\\n", " ").splitlines()
    if any(line.startswith("$ ") for line in lines):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    found = []
    for line in lines:
        line = re.sub(r"\$\([^)]*\)", "PID", line.removeprefix("sudo ").removeprefix(".venv/bin/"))
        is_remote = line.startswith(("kubectl ", "docker "))
        line = line.partition(" -- ")[2] if is_remote else line
        if line.partition(" ")[0] in PROGRAMS and not _SYNOPSIS.search(line):
            words = takewhile(lambda word: word not in _OPERATORS, shlex.split(line, comments=True))
            found.append(Command(tuple(words), runs=block.runs and not is_remote))
    return found


def broken_links(page: Path) -> list[str]:
    """The relative links whose file or heading does not exist."""
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", _prose(page))
    return [link for link in links if not _resolves(page, link)]


def _resolves(page: Path, link: str) -> bool:
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in _anchors(target))


def _anchors(page: Path) -> set[str]:
    """As GitHub makes them: lower case, without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"(?m)^#+ (.+)", _prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def _prose(page: Path) -> str:
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))
