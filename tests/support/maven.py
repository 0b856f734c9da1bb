"""Jars by their coordinates. Maven fetches them, so the machine's mirror settings apply."""

from pathlib import Path

from tests.support.cache import cached_folder
from tests.support.commands import run
from tests.support.skips import require_program
from tools.jdks import CACHE

COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>jars</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
PARTS = ("groupId", "artifactId", "version", "classifier")


def maven_jars(*coordinates: str) -> list[Path]:
    """The jars of each `group:artifact:version[:classifier]`, and those that they depend on."""

    def fetch(folder: Path) -> None:
        (folder / "pom.xml").write_text(POM.format("".join(map(_dependency, coordinates))))
        options = ["--batch-mode", "--quiet", f"-DoutputDirectory={folder}"]
        run([require_program("mvn"), *options, COPY], cwd=folder)

    folder = cached_folder(coordinates[0].split(":")[1], coordinates, fetch, CACHE / "jars")
    return sorted(folder.glob("*.jar"))


def _dependency(coordinates: str) -> str:
    parts = zip(PARTS, coordinates.split(":"), strict=False)
    return f"<dependency>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in parts)}</dependency>"
