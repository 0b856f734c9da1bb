"""What the place that a class was loaded from says about whose it is."""

from __future__ import annotations

import re
from enum import Enum, auto
from urllib.parse import unquote

from jfr.model.processes import JavaCode

# Servers and Spring Boot's versions each write the rest of such a path in their own way.
_APPLICATION = re.compile(r"(BOOT|WEB)-INF/classes\b")
_ARCHIVE = re.compile(r"\.(jar|war|ear|zip)[!*/]*$", re.IGNORECASE)


class LoadedFrom(Enum):
    APPLICATION = auto()
    """The classes of a web or Spring Boot application."""
    FOLDER = auto()
    MAIN_JAR = auto()
    DEPENDENCY = auto()


def sources_of(code: JavaCode) -> dict[str, LoadedFrom]:
    """By `source_key`."""
    main_jar = _file_name(code.main_jar or "")
    found = ((name, _source(unquote(path), main_jar)) for name, path in code.sources)
    return {name: source for name, source in found if source}


def source_key(class_name: str) -> str:
    return class_name[: class_name.rfind(".") + 1] or class_name


def _source(path: str, main_jar: str) -> LoadedFrom | None:
    if _APPLICATION.search(path):
        return LoadedFrom.APPLICATION
    if main_jar and _file_name(path) == main_jar:
        return LoadedFrom.MAIN_JAR
    if _ARCHIVE.search(path):
        return LoadedFrom.DEPENDENCY
    return LoadedFrom.FOLDER if path.endswith("/") else None


def _file_name(path: str) -> str:
    return path.rstrip("!/").rpartition("/")[2]
