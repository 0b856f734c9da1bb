"""What is read from the JVM's tables besides stacks, and what happens without them."""

import os
import shutil
from dataclasses import replace

import pytest

import jfr
from tests.support import each_jdk, java_command, jfr_read, recorder, run
from tests.support.stacks import OPTIONS, record, witnessed


@each_jdk()
def test_jvm_information(jdk, launch, tmp_path):
    command = java_command(jdk, "Layers", "a b", flags=["-Xss2m"], agent=OPTIONS, jni=["witness"])
    target = launch(command)
    target.finish()
    (event,) = jfr.open(tmp_path / "out.jfr").events("jdk.JVMInformation")
    assert event.jvmName in run([jdk.java, "-version"]).stderr.splitlines()[-1]
    assert event.jvmName.endswith("VM")
    assert event.jvmVersion.startswith(event.jvmName)
    assert event.jvmArguments.startswith("-Xss2m -agentpath:")
    assert (event.javaArguments, event.pid) == ("Layers a b", target.pid)
    assert abs((event.jvmStartTime - event.startTime).total_seconds()) < 240


@each_jdk(17, 25)
@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1", "Z", "Shenandoah"])
def test_collections_are_counted(jdk, collector, tmp_path):
    flags = [f"-XX:+Use{collector}GC", "-Xmx64m"]
    record(jdk, tmp_path, "Reloading", "unload", 3, 1, flags=flags)
    counts = [event.count for event in jfr.open(tmp_path / "out.jfr").events("profiler.Collection")]
    # Of three System.gc(). Some collectors count each more than once, and Shenandoah each phase.
    assert 2 <= max(counts) <= (90 if collector == "Shenandoah" else 9)


def with_renamed(jdk, folder, name):
    """A working copy of the JDK, whose libjvm has `name` spelled differently."""
    home = folder / "jdk"

    def link_or_copy(source, target):
        # These find the rest of the JDK by their own real paths.
        is_copied = os.path.basename(source) in {"java", "libjli.so", "libjvm.so", "libjava.so"}
        (shutil.copy if is_copied else os.symlink)(source, target)

    shutil.copytree(jdk.home, home, copy_function=link_or_copy, ignore_dangling_symlinks=True)
    for library in home.glob("**/server/libjvm.so"):
        content = library.read_bytes()
        assert name.encode() in content
        library.write_bytes(content.replace(name.encode(), name.upper().encode()))
    return replace(jdk, home=home)


@pytest.mark.parametrize(
    ("renamed", "named"),
    [("gHotSpotVMTypes", "gHotSpotVMStructs"), ("_scope_decode_offset", "_scope_decode_offset")],
    ids=["no tables", "unknown layout"],
)
def test_a_jvm_that_is_not_understood(jdk, renamed, named, launch, tmp_path):
    odd = with_renamed(jdk, tmp_path, renamed)
    libraries = {"LD_LIBRARY_PATH": jdk.home.parent}  # Where conda keeps the C++ runtime.
    target = launch(java_command(odd, "NamedThreads", jni=["witness"]), env=libraries)
    target.wait_for("ready")
    out = tmp_path / "out.jfr"
    attached = recorder("attach", "--jvm", target.pid, "nativemem=0", "--detach", "-o", out)
    target.ask("", "allocated")
    recorder("stop", "--jvm", target.pid)
    target.finish()

    assert "native frames only" in " ".join(attached.stderr.split())
    messages = {event.code: event.message for event in jfr.open(out).events("profiler.Notice")}
    assert named in messages["no-java-frames"]
    report = jfr_read(out, "--allocs")
    assert "native frames only" in " ".join((report.stdout + report.stderr).split())
    sample = witnessed(out)[70_100]
    assert sample.methods[1:] == ["witness_inner", "witness_allocate", "Java_Witness_allocate"]
    assert sample.stack.truncated
