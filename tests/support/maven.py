"""Jars by their coordinates, for a test that is skipped without Maven."""

from pathlib import Path

from tests.support.skips import require_program
from tools.maven import fetch_jars


def maven_jars(*coordinates: str) -> list[Path]:
    require_program("mvn")
    return fetch_jars(*coordinates)
