"""The line to change is found in real JVMs: however they were launched, and below a callback."""

import io
import zipfile

import pytest

import jfr
import recorder
from tests.support import each_jdk, java_command, maven_jars, run
from tests.support.java import SOURCES
from tests.support.jdks import jdk_with
from tests.support.leaks import is_at, line_of, record_paced

SMALL = ("-Xmx64m", "-XX:TieredStopAtLevel=1")
LAUNCHER = "org.springframework.boot.loader.launch.JarLauncher"


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    """The files of the user's package and of the library's, by their names in a jar."""
    folder = tmp_path_factory.mktemp("shop")
    javac = jdk_with("javac", minimum=11).tool("javac")
    run([javac, "--release", 8, "-d", folder, *(SOURCES / "shop").rglob("*.java")])
    return [
        {str(path.relative_to(folder)): path.read_bytes() for path in (folder / top).rglob("*.*")}
        for top in ("com", "net")
    ]


def jar(files, manifest=None, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        if manifest:
            archive.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\r\n{manifest}\r\n")
    return data.getvalue()


def under(folder, files):
    return {folder: b""} | {folder + name: content for name, content in files.items()}


def assert_finds_the_users_line(target, folder):
    target.wait_for("ready")
    with recorder.attach(target.pid, folder / "out.jfr", "nativemem=0"):
        target.ask("open", "done")
    site = jfr.leaks(folder / "out.jfr", include="Squeezer.open").sites[0]
    assert (site.place.name, site.library_frame.name) == (
        "com.shop.Shop.run",
        "net.squeeze.Squeezer.open",
    )


@each_jdk(8, 17, 25)
def test_a_folder_of_classes_is_the_users_and_a_jar_is_not(jdk, classes, launch, tmp_path):
    own, library = classes
    zipfile.ZipFile(io.BytesIO(jar(own))).extractall(tmp_path / "classes")
    (tmp_path / "squeeze.jar").write_bytes(jar(library))
    # Through a jar that only names the others, so that the command tells nothing.
    manifest = "Main-Class: com.shop.Shop\r\nClass-Path: classes/ squeeze.jar"
    (tmp_path / "start.jar").write_bytes(jar({}, manifest))
    collector = ["-XX:+UseZGC"] if jdk.version == 25 else []
    target = launch([jdk.java, *SMALL, *collector, "-jar", tmp_path / "start.jar"])
    assert_finds_the_users_line(target, tmp_path)
    [process] = jfr.leaks(tmp_path / "out.jfr").processes
    assert dict(process.java_code.sources) == {
        "com.shop.": f"{tmp_path}/classes/",
        "net.squeeze.": f"{tmp_path}/squeeze.jar",
    }


@pytest.mark.parametrize("padding", [0, 70_000], ids=["behind-a-script", "zip64"])
def test_the_manifest_tells_the_users_part_of_a_shaded_jar(jdk, classes, launch, tmp_path, padding):
    own, library = classes
    files = own | library | {f"padding/{number}": b"" for number in range(padding)}
    path = tmp_path / "my shop.jar"
    script = b"" if padding else b"#!/bin/sh\nexec java -jar $0\n"
    path.write_bytes(script + jar(files, "Main-Class: com.sh\r\n op.Shop"))
    assert_finds_the_users_line(launch([jdk.java, *SMALL, "-jar", path, "--port", 0]), tmp_path)


def test_a_spring_boot_jar(jdk, classes, launch, tmp_path):
    own, library = classes
    with zipfile.ZipFile(*maven_jars("org.springframework.boot:spring-boot-loader:3.4.1")) as boot:
        files = {name: boot.read(name) for name in boot.namelist() if "MANIFEST" not in name}
    files |= under("BOOT-INF/classes/", own) | under("BOOT-INF/lib/", {"lib.jar": jar(library)})
    manifest = f"Main-Class: {LAUNCHER}\r\nStart-Class: com.shop.Shop"
    (tmp_path / "app.jar").write_bytes(jar(files, manifest, zipfile.ZIP_STORED))
    assert_finds_the_users_line(launch([jdk.java, *SMALL, "-jar", tmp_path / "app.jar"]), tmp_path)
    [process] = jfr.leaks(tmp_path / "out.jfr").processes
    assert process.java_code.main_class == "com.shop.Shop"


def test_a_war_in_tomcat(jdk, classes, launch, tmp_path):
    own, library = classes
    files = under("WEB-INF/classes/", own) | under("WEB-INF/lib/", {"lib.jar": jar(library)})
    (tmp_path / "shop.war").write_bytes(jar(files))
    (tmp_path / "tomcat.8080" / "webapps").mkdir(parents=True)
    tomcat = maven_jars("org.apache.tomcat.embed:tomcat-embed-core:10.1.34")
    arguments = tmp_path / "shop.war", "com.shop.Shop"
    command = java_command(jdk, "WarServer", *arguments, flags=SMALL, jars=tomcat, release=11)
    assert_finds_the_users_line(launch(command, cwd=tmp_path), tmp_path)


@each_jdk(8, 17, 25)
def test_local_references_are_blamed_only_where_they_pile_up(jdk, tmp_path):
    flags = (*SMALL, "-XX:MaxDirectMemorySize=1g", "-XX:+UseSerialGC")
    variants = "leak", "kept", "fixed"
    paths = record_paced(jdk, tmp_path, "Callbacks", *variants, jni=["messages"], flags=flags)
    leak, kept, fixed = (jfr.leaks(path).sites for path in paths)
    assert (leak[0].verdict, leak[0].cause.code) == ("growing", "jni-local-references")
    assert leak[0].place.name == "pass_message"
    assert [frame.line for frame in leak[0].related] == [line_of("Callbacks")]
    assert "DeleteLocalRef" in leak[0].cause.remedy
    assert (kept[0].verdict, kept[0].cause.code) == ("growing", "direct-buffers")
    assert is_at(kept[0], "Callbacks")
    assert "growing" not in [site.verdict for site in fixed]
