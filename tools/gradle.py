"""Provides Gradle, and with it builds the jar and runs the JUnit tests in `java-tests`."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from tools import ROOT
from tools.build.agent import VERSION, agent_path
from tools.jdks import CACHE, Jdk, find_jdks
from tools.provision import ProvisionError, conda_install

OLDEST_GRADLE = 8
OLDEST_JDK = 17  # For Gradle, and for JMC's parser.
SYSTEM_TRUST_STORES = (Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts"))


def run_junit(arguments: Sequence[str] = ()) -> bool:
    """Return whether the tests passed. Raises ProvisionError where they cannot run."""
    targets = {each.name: each.java for each in find_jdks() if each.name == f"jdk{each.version}"}
    properties = {
        "agent": agent_path(),
        "python": sys.executable,
        "jdks": ",".join(f"{name}={java}" for name, java in targets.items()),
    }
    return not gradle(ROOT / "java-tests", properties, "test", *arguments).returncode


def publish_jar(agents: Path, repository: Path) -> Path:
    """Builds the jar around the agents in a folder, and puts it with its POM into a repository."""
    properties = {"agents": agents, "repository": repository, "version": VERSION}
    done = gradle(ROOT / "jar", properties, "publish", quietly=True)
    if done.returncode:
        raise ProvisionError(f"Gradle could not build the jar:\n{done.stdout}")
    return repository / "jfrrecorder" / "jfr-recorder" / VERSION / f"jfr-recorder-{VERSION}.jar"


def gradle(
    project: Path, properties: Mapping[str, object], *arguments: str, quietly: bool = False
) -> subprocess.CompletedProcess[str]:
    jdk = _build_jdk()
    environment = os.environ | {"JAVA_HOME": str(jdk.home)}
    properties = {**properties, "mavenMirror": _maven_mirror()}
    command = [
        _provide_gradle(environment),
        *("--project-dir", str(project), "--console=plain", "--no-daemon"),
        # Its runs are too short for the second compiler to pay.
        "-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        *(f"-P{name}={value}" for name, value in properties.items() if value),
        *_trust_options(jdk),
        *arguments,
    ]
    output = (subprocess.PIPE, subprocess.STDOUT) if quietly else (None, None)
    return subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output[0],
        stderr=output[1],
        text=True,
    )


def _build_jdk() -> Jdk:
    for jdk in find_jdks():
        if jdk.version >= OLDEST_JDK and jdk.has("javac"):
            return jdk
    raise ProvisionError(f"no JDK {OLDEST_JDK} or later is installed")


def _provide_gradle(environment: dict[str, str]) -> str:
    if gradle := shutil.which("gradle"):
        banner = subprocess.run([gradle, "--version"], env=environment, capture_output=True).stdout
        if (match := re.search(rb"Gradle (\d+)", banner)) and int(match[1]) >= OLDEST_GRADLE:
            return gradle
    specification = ROOT / "gradle" / "conda.txt"
    try:
        prefix = conda_install("gradle", "--no-deps", "--file", str(specification))
    except ProvisionError as error:
        raise ProvisionError(f"PATH has no Gradle {OLDEST_GRADLE} or later; {error}") from None
    return str(prefix / "bin" / "gradle")


def _maven_mirror() -> str | None:
    """The mirror of Maven Central in the user's or the machine's Maven settings."""
    files = [Path.home() / ".m2" / "settings.xml"]
    if maven := shutil.which("mvn"):
        files.append(Path(maven).resolve().parent.parent / "conf" / "settings.xml")
    for settings in filter(Path.exists, files):
        for mirror in ElementTree.parse(settings).iterfind("{*}mirrors/{*}mirror"):
            mirrored = {part.strip() for part in mirror.findtext("{*}mirrorOf", "").split(",")}
            if mirrored & {"*", "external:*", "central"} and "!central" not in mirrored:
                return mirror.findtext("{*}url", "").strip()
    return None


def _trust_options(jdk: Jdk) -> list[str]:
    """A JDK that we installed does not know the certificates that this machine trusts."""
    stores = filter(Path.exists, SYSTEM_TRUST_STORES if CACHE.resolve() in jdk.home.parents else ())
    return [f"-Djavax.net.ssl.trustStore={store}" for store in stores][:1]
