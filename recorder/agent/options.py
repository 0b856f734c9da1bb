"""Turns words and keyword arguments into the agent's option string, which the agent checks."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import TypedDict

from recorder.agent.local import LocalChannel
from recorder.errors import OptionError, RecorderError

DEFAULT_FILE = "out.jfr"

_Size = int | str | None
_Time = float | str | timedelta | None


class AgentOptions(TypedDict, total=False):
    """The agent's options as keyword arguments. docs/agent.md says what each means."""

    nativemem: _Size
    nofree: bool | None
    cstack: str | None
    depth: int | None
    rate: int | None
    every: int | None
    minsize: _Size
    maxsize: _Size
    function: str | None
    nommap: bool | None
    nomallinfo: bool | None
    label: str | Mapping[str, object] | Iterable[str] | None
    duration: _Time
    rotate: _Size | timedelta
    keep: int | None
    flush: _Time
    chunksize: _Size
    memlimit: _Size
    trace: bool | None
    children: bool | None
    totals: bool | None
    exitscan: bool | None
    entries: bool | None
    pools: bool | None
    static: bool | None


@dataclass(frozen=True)
class Options:
    """Options that the agent has accepted."""

    text: str
    file: str
    rotates: bool
    keep: int
    seconds: float
    """The duration, or 0."""
    follows_pools: bool = False

    def with_file(self, path: str) -> str:
        """The option string with another `file=`: of two, the agent takes the last."""
        return join([self.text, f"file={escape(path)}"])


def escape(value: str) -> str:
    """Makes any text the value of one option."""
    return value.replace("\\", "\\\\").replace(",", "\\,").replace("\n", "\\n")


def join(words: Iterable[str]) -> str:
    """One option string from words, each of which may hold several options."""
    return ",".join(word.replace("\n", "\\n") for word in words if word)


def records_frees(options: str) -> bool:
    return not {"nofree", "nofree=true"} & set(options.replace(",", " ").split())


def from_keywords(keywords: Mapping[str, object]) -> list[str]:
    """`nofree=True, depth=64, label={"a": 1}` is `nofree`, `depth=64` and `label=a:1`."""
    return [word for name, value in keywords.items() for word in _words(name, value)]


def _words(name: str, value: object) -> list[str]:
    if value is None or value is False:
        return []
    if value is True:
        return [name]
    if isinstance(value, timedelta):
        return [f"{name}={value // timedelta(milliseconds=1)}ms"]
    if isinstance(value, Mapping):
        return [f"{name}={escape(f'{key}:{item}')}" for key, item in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [f"{name}={escape(str(item))}" for item in value]
    return [f"{name}={escape(str(value))}"]


def check(words: Iterable[str], output: str | os.PathLike[str] | None = None) -> Options:
    """Has the agent parse the options, in this process, before any target is touched."""
    text = join(words)
    if "\0" in text:
        raise OptionError("an option holds a NUL character")
    channel = LocalChannel()
    channel.request("check ")  # A failure to load is not the options' fault.
    try:
        reply = channel.request(f"check {text}")
    except RecorderError as error:
        raise OptionError(str(error)) from None
    file = reply["file"] if output is None else os.fspath(output)
    if reply["file"] not in (None, file):
        raise OptionError(f"two output files are named, {file} and {reply['file']}: give one")
    if file and reply["file"] is None:
        try:
            channel.request(f"check file={escape(os.path.basename(file)) or 'out'}")
        except RecorderError as error:
            raise OptionError(str(error)) from None
    if file == "":
        raise OptionError("the output file's name is empty")
    seconds = reply["duration_ms"] / 1000
    rotates, keep = bool(reply["rotates"]), reply["keep"] or 0
    return Options(text, file or DEFAULT_FILE, rotates, keep, seconds, bool(reply.get("pools")))
