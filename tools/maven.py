"""Jars by their coordinates. Maven fetches them, so the machine's mirror settings apply."""

import os
import shutil
import subprocess
from pathlib import Path

from tools.cache import cached_folder
from tools.jdks import CACHE
from tools.provision import ProvisionError

COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>local</groupId><artifactId>jars</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
QUICK_START = "-XX:TieredStopAtLevel=1"
PARTS = ("groupId", "artifactId", "version", "classifier")


def fetch_jars(*coordinates: str) -> list[Path]:
    """The jars of each `group:artifact:version[:classifier]`, and those that they depend on."""
    name = coordinates[0].split(":")[1]

    def fetch(folder: Path) -> None:
        if not shutil.which("mvn"):
            raise ProvisionError(f"{name} comes from Maven Central, and mvn is not installed")
        (folder / "pom.xml").write_text(POM.format("".join(map(_dependency, coordinates))))
        command = ["mvn", "--batch-mode", "--quiet", f"-DoutputDirectory={folder}", COPY]
        options = f"{QUICK_START} {os.environ.get('MAVEN_OPTS', '')}"
        environment = os.environ | {"MAVEN_OPTS": options}
        done = subprocess.run(command, cwd=folder, env=environment, text=True, capture_output=True)
        if done.returncode:
            raise ProvisionError(f"could not fetch {name}:\n{done.stdout}{done.stderr}")

    return sorted(cached_folder(name, coordinates, fetch, CACHE / "jars").glob("*.jar"))


def _dependency(coordinates: str) -> str:
    parts = zip(PARTS, coordinates.split(":"), strict=False)
    return f"<dependency>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in parts)}</dependency>"
