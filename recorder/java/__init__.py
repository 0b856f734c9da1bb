"""The package's Java code. Each folder is a class path, with its classes beside their sources.

The classes are committed, so that installing needs no JDK. `./dev java` compiles them for Java 8.
"""

from pathlib import Path


def class_path(name: str) -> Path:
    return Path(__file__).with_name(name)
