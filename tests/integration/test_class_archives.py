"""Classes and code that the JVM maps from a file are the JVM's memory, whatever the file's name."""

import re
import zipfile
from pathlib import Path

import pytest

from tests.support import each_jdk, java_classes, run
from tests.support.attaching import ready
from tests.support.growth import record


def resident_from(pid, path):
    entries = re.findall(r"^\w+-\w+ .* (\S*)\n(?:.*\n)*?Rss: +(\d+)", _smaps(pid), re.MULTILINE)
    return sum(int(size) * 1024 for name, size in entries if name == str(path))


def _smaps(pid):
    return Path(f"/proc/{pid}/smaps").read_text()


def files_with(jdk, launch, folder, flags):
    """The resident bytes of mapped files that a report gives, and the target."""
    target = ready(launch([jdk.java, *flags, "Attached"]))
    return record(target, folder / f"{target.pid}.jfr").part("files").bytes, target


def check_name_makes_no_difference(jdk, launch, folder, flags, option, archive):
    # Hard links, so that the two JVMs map the same bytes.
    (folder / "known.jsa").hardlink_to(archive)
    known, _ = files_with(jdk, launch, folder, [*flags, f"{option}={folder}/known.jsa"])
    other, target = files_with(jdk, launch, folder, [*flags, f"{option}={archive}"])
    mapped = resident_from(target.pid, archive)
    assert mapped > 4 << 20
    assert other == pytest.approx(known, abs=mapped / 8)


@each_jdk(25)
def test_an_aot_cache(jdk, launch, tmp_path):
    with zipfile.ZipFile(tmp_path / "app.jar", "w") as jar:
        jar.write(java_classes("Attached") / "Attached.class", "Attached.class")
    flags = ["-XX:+UseSerialGC", "-cp", "app.jar"]
    run([jdk.java, *flags, "-XX:AOTCacheOutput=app.aot", "Attached"], cwd=tmp_path)
    cache = tmp_path / "app.aot"
    check_name_makes_no_difference(jdk, launch, tmp_path, flags, "-XX:AOTCache", cache)


@each_jdk(17)
def test_a_class_archive_under_any_name(jdk, launch, tmp_path):
    archive, option = tmp_path / "classes.cds", "-XX:SharedArchiveFile"
    run([jdk.java, "-Xshare:dump", f"{option}={archive}"])
    flags = ["-XX:+UseSerialGC", "-Xshare:on", "-cp", java_classes("Attached")]
    check_name_makes_no_difference(jdk, launch, tmp_path, flags, option, archive)
