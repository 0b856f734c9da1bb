"""On a JVM whose structures are not as the agent expects, nothing is wrong and the file says so."""

import pytest

import jfr
from tests.support import c_library, each_jdk, jfr_json, jfr_read, native_test, require_jdk, run
from tests.support.stacks import EAGER, NO_COLLECTIONS, compare, record

CHAINS = 300


def misdescribed(version, change, folder, *arguments):
    flags = [f"-agentpath:{c_library('misdescribe')}={change}", *NO_COLLECTIONS, *EAGER]
    return record(require_jdk(version), folder, "Chains", CHAINS, *arguments, flags=flags)


def notices(folder):
    return {e.code: e.message for e in jfr.open(folder / "out.jfr").events("profiler.Notice")}


def java_frames(sample):
    return sample.java[1:]


@each_jdk()
def test_a_jvm_that_is_understood_fails_no_check(jdk, tmp_path):
    arguments = ["virtual"] if jdk.version >= 21 else []
    record(jdk, tmp_path, "Chains", CHAINS, *arguments, flags=EAGER, options="minsize=1")
    assert notices(tmp_path) == {}


@pytest.mark.parametrize(
    ("version", "change", "code", "named"),
    [
        (17, "JavaThread::_terminated=8", "no-java-frames", "its threads"),
        (17, "OSThread::_pthread_id=8", "no-java-frames", "its threads"),
        (17, "Method::_constMethod=8", "jvm-frames", "interpreted frames"),
        (17, "nmethod::_metadata_offset=-4", "jvm-frames", "compiled frames"),
        (25, "Klass::_layout_helper=4", "jvm-frames", "virtual threads"),
    ],
)
def test_stacks_end_rather_than_go_wrong(version, change, code, named, tmp_path):
    samples = misdescribed(version, change, tmp_path, *["virtual"][: version >= 21])
    result = compare(samples, tmp_path, java_frames)
    assert result.mismatches[:5] == []
    assert result.truncated > 0
    assert named in notices(tmp_path)[code]
    report = jfr_read(tmp_path / "out.jfr", "--allocs")
    assert named in " ".join((report.stdout + report.stderr).split())


@pytest.mark.parametrize(("version", "added"), [(17, 4), (21, -4)])
def test_numbers_in_another_encoding_give_no_wrong_line_or_method(version, added, tmp_path):
    samples = misdescribed(version, f"Abstract_VM_Version::_vm_major_version={added}", tmp_path)
    assert "no line" in notices(tmp_path)["jvm-lines"]
    seen = 0
    for note in (tmp_path / "witness.txt").read_text(encoding="utf-8").splitlines():
        size, *places = note.split("\t")
        for frame, place in zip(java_frames(samples[int(size)]), places, strict=False):
            _, method, line = place.split(" ")
            assert frame.method == method and frame.line in (-1, int(line))
            seen += 1
    assert seen > CHAINS


def test_objects_that_cannot_be_read_leave_threads_their_kernel_names(tmp_path):
    samples = misdescribed(17, "InstanceKlass::_constants=8", tmp_path)
    assert "short names" in notices(tmp_path)["jvm-thread-names"]
    assert {sample.thread.java_name for sample in samples.values()} == {"java"}
    assert compare(samples, tmp_path).equal == CHAINS


def test_a_heap_that_does_not_hold_the_objects_is_not_believed(tmp_path):
    misdescribed(17, "MemRegion::_start=8", tmp_path)
    assert "jvm-heap" in notices(tmp_path)
    report = jfr_read(tmp_path / "out.jfr", "--memory")
    assert "Java heap is unknown" in " ".join((report.stdout + report.stderr).split())
    assert jfr_json(tmp_path / "out.jfr", "--memory")["parts"]["java_heap"] == 0


def test_frames_that_are_extended_for_value_objects():
    """On a stack built by hand, since only `./dev unstable` has a JVM that makes such frames."""
    sources = [f"agent/hotspot/{name}.c" for name in ("anchor", "extension", "walk")]
    only_what_runs = ["-Wl,--unresolved-symbols=ignore-all", "-no-pie"]
    run([native_test("extended_frames", *sources, flags=only_what_runs)])
