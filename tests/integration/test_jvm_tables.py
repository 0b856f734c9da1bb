"""What is read from the JVM's tables besides stacks, and what happens without them."""

import pytest

import jfr
from tests.support import each_jdk, java_command, jfr_read, recorder, run
from tests.support.altered_jdk import altered, libraries_of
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


@pytest.mark.parametrize(
    ("renamed", "named"),
    [("gHotSpotVMTypes", "gHotSpotVMStructs"), ("_scope_decode_offset", "_scope_decode_offset")],
    ids=["no tables", "unknown layout"],
)
def test_a_jvm_that_is_not_understood(jdk, renamed, named, launch, tmp_path):
    odd = altered(jdk, tmp_path, {renamed: renamed.upper()})
    target = launch(java_command(odd, "NamedThreads", jni=["witness"]), env=libraries_of(jdk))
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
