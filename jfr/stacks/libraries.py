"""Reads what is known of libraries: the built-in file, and those that a user adds."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jfr.errors import JfrError
from jfr.model.libraries import KnownCause, KnownLibraries
from jfr.model.query import package_prefix

_TEXTS, _LISTS = ("name", "advice", "remedy"), ("frames", "held_by")
_FLAGS = ("bounded", "pool", "partly_held")


@cache
def built_in() -> KnownLibraries:
    return _extended(KnownLibraries(), Path(__file__).with_name("libraries.yaml"))


def read_libraries(*paths: str | os.PathLike[str]) -> KnownLibraries:
    """The built-in knowledge, and that of these YAML files. A later file's causes come first."""
    known = built_in()
    for path in paths:
        known = _extended(known, Path(path))
    return known


def _extended(known: KnownLibraries, path: Path) -> KnownLibraries:
    import yaml

    try:
        # The base loader leaves every scalar a string, so a package called `no` stays one.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        with path.open("rb") as file:
            return _add(known, yaml.load(file, loader) or {})
    except OSError as error:
        raise JfrError(f"cannot read the libraries in {path}: {error.strerror}") from error
    except (yaml.YAMLError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise JfrError(f"{path} is no YAML file of libraries: {reason}") from error


def _add(known: KnownLibraries, document: object) -> KnownLibraries:
    top = _mapping(document, "the file", ("packages", "bindings", "causes"))
    causes = {
        code: _cause(code, each) for code, each in _mapping(top.get("causes"), "causes").items()
    }
    causes |= {each.code: each for each in known.causes if each.code not in causes}
    for cause in causes.values():
        if unknown := [code for code in cause.held_by if code not in causes]:
            raise ValueError(f"{cause.code} is held by {unknown[0]!r}, but no cause has that code")
    packages, bindings = (
        tuple(map(package_prefix, _texts(top.get(key), key))) for key in ("packages", "bindings")
    )
    return KnownLibraries(
        known.packages + packages, known.bindings + bindings, tuple(causes.values())
    )


def _cause(code: str, entry: object) -> KnownCause:
    fields = _mapping(entry, f"the cause {code}", (*_TEXTS, *_LISTS, *_FLAGS))
    name, advice, remedy = (" ".join(_texts(fields.get(key), f"{code}'s {key}")) for key in _TEXTS)
    frames, held_by = (_texts(fields.get(key), f"{code}'s {key}") for key in _LISTS)
    flags = (_flag(fields.get(key, "false"), f"{code}'s {key}") for key in _FLAGS)
    return KnownCause(code, name or code, frames, advice, remedy, held_by, *flags)


def _flag(value: object, what: str) -> bool:
    if (text := str(value).lower()) not in ("true", "yes", "false", "no"):
        raise ValueError(f"{what} must be true or false")
    return text in ("true", "yes")


def _mapping(value: object, what: str, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    if not value:
        return {}
    if not isinstance(value, dict):
        raise ValueError(f"{what} must have lines of the form 'key: value'")
    if keys and (unknown := [key for key in value if key not in keys]):
        raise ValueError(f"{what} has the key {unknown[0]!r}; use {', '.join(keys)}")
    return value


def _texts(value: object, what: str) -> tuple[str, ...]:
    items: list[Any] = value if isinstance(value, list) else [value or ""]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"{what} must be text or a list; put text that has a colon in quotes")
    return tuple(" ".join(item.split()) for item in items if item.strip())


@lru_cache(maxsize=4)
def cause_matcher(known: KnownLibraries) -> Callable[[str], int | None]:
    """A function that gives the index of the first cause that a frame's name matches."""
    expressions = [
        (index, re.compile("|".join(fnmatch.translate(f"{each}*") for each in cause.frames)))
        for index, cause in enumerate(known.causes)
        if cause.frames
    ]

    @lru_cache(maxsize=1 << 16)
    def rule_of(name: str) -> int | None:
        return next((index for index, regex in expressions if regex.match(name)), None)

    return rule_of
