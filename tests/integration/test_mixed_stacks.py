"""How native and Java frames are joined: each `cstack` mode, `depth`, and foreign threads."""

import pytest

from tests.support import c_library, each_jdk
from tests.support.stacks import record

CALLED_BACK, OPAQUE, BEFORE_ATTACH, ATTACHED, DETACHED, VISITING, DEEP = range(70_001, 70_008)
IN_LIBRARY = ["posix_memalign", "witness_inner", "witness_allocate"]
THROUGH_JNI = [*IN_LIBRARY, "Java_Witness_allocate"]
JAVA = ["allocate", "run", "callBack", "main"]


def ours(sample):
    """Without the frames of the JVM, its launcher and libc, which differ from one to the next."""
    frames = sample.stack.frames[1:]
    kept = [f.method for f in frames if not f.is_native or f.class_name == "libwitness.so"]
    return [sample.methods[0], *kept]


@pytest.mark.parametrize("mode", ["vm", "default", "dwarf", "fp"])
def test_native_frames_lead_down_to_the_java_frames(jdk, mode, tmp_path):
    pointers = "-fno-omit-frame-pointer" if mode == "fp" else "-fomit-frame-pointer"
    library = c_library("witness", pointers)
    sample = record(jdk, tmp_path, "Layers", options=f"cstack={mode}", library=library)[CALLED_BACK]
    assert sample.methods == [*THROUGH_JNI, *JAVA]
    assert not sample.stack.truncated


def test_frame_pointers_never_lead_past_the_java_frames(jdk, tmp_path):
    library = c_library("witness", "-fomit-frame-pointer")
    sample = record(jdk, tmp_path, "Layers", options="cstack=fp", library=library)[CALLED_BACK]
    assert sample.methods[-4:] == JAVA
    assert set(sample.methods[:-4]) <= {*THROUGH_JNI, "[frames lost]"}


@each_jdk()
def test_vmx_adds_the_native_frames_between_and_below(jdk, tmp_path):
    samples = record(jdk, tmp_path, "Layers", options="cstack=vmx")
    sample = samples[CALLED_BACK]
    assert ours(sample) == [*THROUGH_JNI, *JAVA[:2], "Java_Witness_callBack", *JAVA[2:]]
    after_run = sample.stack.frames[sample.methods.index("run") + 1]
    assert after_run.class_name == "libjvm.so"
    assert "libjli.so" in [frame.class_name for frame in sample.stack.frames[-5:]]
    assert ours(samples[VISITING])[-3:] == ["run", "Java_Witness_callBack", "visitor_main"]
    assert not sample.stack.truncated
    assert not samples[VISITING].stack.truncated


def test_no_gives_the_allocation_function_and_java_frames(jdk, tmp_path):
    samples = record(jdk, tmp_path, "Layers", options="cstack=no")
    assert samples[CALLED_BACK].methods == ["posix_memalign", *JAVA]
    assert samples[BEFORE_ATTACH].methods == ["posix_memalign"]
    assert not samples[CALLED_BACK].stack.truncated


def test_native_frames_that_cannot_be_unwound_leave_a_marker(jdk, tmp_path):
    sample = record(jdk, tmp_path, "Layers")[OPAQUE]
    assert sample.methods[1:] == [
        "witness_inner",
        "witness_opaque",
        "[frames lost]",
        "allocateOpaquely",
        "main",
    ]


@each_jdk()
def test_a_native_thread_that_joins_the_jvm_and_leaves_it(jdk, tmp_path):
    samples = record(jdk, tmp_path, "Layers")
    for size in (BEFORE_ATTACH, ATTACHED, DETACHED):
        assert ours(samples[size]) == [*IN_LIBRARY, "visitor_main"]
        assert not samples[size].stack.truncated
    below = ["Java_Witness_callBack", "visitor_main"]
    assert ours(samples[VISITING]) == [*THROUGH_JNI, "allocate", "run", *below]
    assert not samples[VISITING].stack.truncated
    before = samples[BEFORE_ATTACH].thread
    assert (before.os_name, before.java_name) == ("visitor", None)
    for size in (ATTACHED, VISITING):
        thread = samples[size].thread
        assert (thread.os_id, thread.java_name) == (before.os_id, "attached visitor")


@pytest.mark.parametrize("depth", [1, 3, 7, 8])
def test_depth_is_the_most_frames(jdk, depth, tmp_path):
    sample = record(jdk, tmp_path, "Layers", options=f"depth={depth}")[CALLED_BACK]
    assert sample.methods == [*THROUGH_JNI, *JAVA][:depth]
    assert sample.stack.truncated == (depth < 8)


@pytest.mark.parametrize(("options", "count"), [("", 2048), ("depth=4000", 3006)])
def test_a_deep_stack(jdk, options, count, tmp_path):
    sample = record(jdk, tmp_path, "Layers", options=options)[DEEP]
    assert sample.methods == [*THROUGH_JNI, "allocate", *["descend"] * 3000, "main"][:count]
    assert sample.stack.truncated == (count == 2048)
