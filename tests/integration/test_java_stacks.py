"""Recorded Java frames equal a `Throwable`'s in class, method and line."""

import pytest

from tests.support import c_library, each_jdk, maven_jars, require_jdk, run
from tests.support.java import SOURCES
from tests.support.stacks import (
    EAGER,
    NO_COLLECTIONS,
    OPTIONS,
    SHOW_HIDDEN,
    compare,
    record,
    record_turmoil,
    witnessed,
)
from tools.build.agent import agent_path

INTERPRETED, COMPILED, INLINED = "Interpreted", "JIT compiled", "Inlined"
MODES = {
    "interpreter": ["-Xint"],
    "c1": ["-XX:TieredStopAtLevel=1", *EAGER],
    "c2": ["-XX:-TieredCompilation", "-XX:CompileThreshold=1000", "-Xbatch"],
}
Z = "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC -Xmx256m"
CONFIGURATIONS = [
    (8, "interpreter", "-XX:+UseG1GC -Xmn2m"),
    (8, "c1", "-XX:+UseSerialGC -Xmn2m -XX:-UseCompressedOops"),
    (8, "c2", "-XX:+UseParallelGC -Xmn2m"),
    (11, "interpreter", "-XX:+UseParallelGC -Xmn2m"),
    (11, "c1", Z),
    (11, "c2", "-XX:+UseSerialGC -XX:-SegmentedCodeCache"),
    (17, "interpreter", "-XX:+UseSerialGC -XX:-UsePerfData"),
    (17, "c1", "-XX:+UseParallelGC -XX:+PreserveFramePointer"),
    (17, "c2", Z),
    (21, "interpreter", Z),
    (21, "c1", "-XX:+UseSerialGC -Xshare:off"),
    (21, "c2", "-XX:+UseParallelGC -Xmn2m"),
    (25, "interpreter", "-XX:+UseParallelGC -XX:+UseCompactObjectHeaders"),
    (25, "c1", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders"),
    (25, "c2", Z),
]


def assert_all_equal(result, count):
    assert result.mismatches[:5] == []
    assert (result.equal, result.truncated) == (count, 0)


@each_jdk(others=True)
def test_ten_thousand_random_chains(jdk, tmp_path):
    samples = record(jdk, tmp_path, "Chains", 10_000, flags=["-XX:+UseG1GC", *EAGER])
    result = compare(samples, tmp_path)
    assert_all_equal(result, 10_000)
    assert min(result.frame_types[kind] for kind in (INTERPRETED, COMPILED, INLINED)) > 1000
    assert len({id(sample.stack) for sample in samples.values()}) > 3000
    assert any("größe計算𝒳" in sample.methods for sample in samples.values())
    hidden = {frame.class_name for frame in samples[71_000].java if frame.hidden}
    assert not hidden & {"Chains", "Witness"}


@pytest.mark.parametrize(
    ("version", "mode", "flags"), CONFIGURATIONS, ids=[f"jdk{v}-{m}" for v, m, _ in CONFIGURATIONS]
)
def test_each_compiler_and_collector(version, mode, flags, tmp_path):
    flags = [*MODES[mode], *flags.split()]
    samples = record(require_jdk(version), tmp_path, "Chains", 1500, flags=flags)
    result = compare(samples, tmp_path)
    assert_all_equal(result, 1500)
    assert (result.frame_types[INLINED] > 0) == (mode != "interpreter")
    assert {sample.thread.java_name for sample in samples.values()} == {"main"}


@each_jdk(8, 17, 25)
def test_classes_from_a_shared_archive(jdk, tmp_path):
    archive = ["-XX:+UnlockDiagnosticVMOptions", f"-XX:SharedArchiveFile={tmp_path}/classes.jsa"]
    run([jdk.java, *archive, "-Xshare:dump"])
    samples = record(jdk, tmp_path, "Chains", 400, flags=[*archive, "-Xshare:on", *EAGER])
    assert_all_equal(compare(samples, tmp_path), 400)


@each_jdk()
@pytest.mark.parametrize("change", ["unload", "redefine"])
def test_a_reused_address_never_gives_an_old_name(jdk, change, tmp_path):
    flags = ["-XX:+UseSerialGC", "-Xmx32m", "-XX:TieredStopAtLevel=1", *EAGER]
    samples = record(jdk, tmp_path, "Reloading", change, 30, 150, flags=flags)
    result = compare(samples, tmp_path)
    assert_all_equal(result, 30 * (150 if change == "unload" else 151))
    assert len({sample.java[2].line for sample in samples.values()}) >= 30


@each_jdk(8, 17)
def test_chains_and_reloading_on_several_threads_at_once(jdk, tmp_path):
    result = record_turmoil(jdk, tmp_path, "G1", 1)
    assert result.mismatches[:5] == [] and result.equal + result.truncated == 4010
    # From JDK 21 on one thread is virtual, and a collection may be moving its frozen frames.
    assert result.truncated <= (4 if jdk.version >= 21 else 0)


def test_a_reused_address_without_the_jvms_counters(jdk, tmp_path):
    flags = ["-XX:+UseSerialGC", "-Xmx32m", "-Xint", "-XX:-UsePerfData"]
    samples = record(jdk, tmp_path, "Reloading", "unload", 30, 2, flags=flags)
    assert_all_equal(compare(samples, tmp_path), 60)


def test_nothing_stale_is_kept_when_the_agent_frees_its_names(jdk, tmp_path):
    # A quarter of this limit is for names and stacks, and these chains need more than that.
    options = "memlimit=2m,flush=20ms"
    samples = record(jdk, tmp_path, "Chains", 10_000, flags=EAGER, options=options)
    result = compare(samples, tmp_path)
    assert result.mismatches[:5] == []
    assert result.equal > 5000


@each_jdk(minimum=21, others=True)
def test_virtual_threads_have_their_frozen_frames(jdk, tmp_path):
    flags = [*NO_COLLECTIONS, *EAGER]
    samples = record(jdk, tmp_path, "Chains", 3000, "virtual", flags=flags)
    assert_all_equal(compare(samples, tmp_path), 3000)
    assert sum("yielding" in sample.methods for sample in samples.values()) > 500
    assert {sample.methods[-1] for sample in samples.values()} == {"enter"}


def test_frozen_frames_are_read_again_after_a_safepoint(tmp_path):
    flags = [*NO_COLLECTIONS, *EAGER]
    flags += ["-XX:+SafepointALot", "-XX:GuaranteedSafepointInterval=1"]
    samples = record(require_jdk(21), tmp_path, "Chains", 3000, "virtual", flags=flags)
    result = compare(samples, tmp_path)
    assert result.equal + result.truncated == 3000
    assert result.truncated <= 1  # A safepoint may spoil every attempt.


@pytest.mark.parametrize(
    ("version", "flags"),
    [
        (21, "-XX:+UseG1GC -Xmn2m -Xint"),
        (21, "-XX:+UseZGC -Xmx32m"),
        (21, "-XX:+UseZGC -XX:+ZGenerational -Xmx32m"),
        (25, "-XX:+UseZGC -Xmx32m"),
        (25, "-XX:+UseShenandoahGC -Xmx32m"),
        (25, "-XX:+UseG1GC -Xmn2m -XX:+UseCompactObjectHeaders"),
    ],
)
def test_virtual_threads_are_whole_or_marked_while_collections_run(version, flags, tmp_path):
    samples = record(require_jdk(version), tmp_path, "Chains", 1500, "virtual", flags=flags.split())
    result = compare(samples, tmp_path)
    assert result.mismatches[:5] == []
    assert result.equal + result.truncated == 1500
    resumed = [sample for sample in samples.values() if "yielding" in sample.methods]
    assert sum(not sample.stack.truncated for sample in resumed) > result.truncated


def from_caller(class_name):
    """Drops the frames of a calling mechanism, which a Throwable made in the caller lacks."""

    def frames(sample):
        names = [frame.class_name for frame in sample.java]
        return sample.java[names.index(class_name) :]

    return frames


@each_jdk(minimum=21)
def test_the_foreign_function_api(jdk, tmp_path):
    preview = ["--enable-preview"] if jdk.version == 21 else []
    compile_flags = [*preview, "--release", jdk.version, "-sourcepath", SOURCES, "-d", tmp_path]
    run([jdk.tool("javac"), *compile_flags, SOURCES / "Foreign.java"])
    flags = [*preview, *SHOW_HIDDEN, *EAGER, "--enable-native-access=ALL-UNNAMED"]
    flags += [f"-Djava.library.path={c_library('witness').parent}"]
    flags += [f"-agentpath:{agent_path()}={OPTIONS},cstack=vmx"]
    run([jdk.java, *flags, "-cp", tmp_path, "Foreign", 1000], cwd=tmp_path)
    samples = witnessed(tmp_path / "out.jfr")
    assert_all_equal(compare(samples, tmp_path, from_caller("Foreign")), 4000)
    assert sum("witness_call" in sample.methods for sample in samples.values()) == 2000
    assert {sample.methods[2] for sample in samples.values()} == {"witness_allocate"}


@each_jdk(8, 25)
def test_jna(jdk, tmp_path):
    jars = maven_jars("net.java.dev.jna:jna:5.17.0")
    samples = record(jdk, tmp_path, "ThroughJna", c_library("witness"), 300, flags=EAGER, jars=jars)
    assert_all_equal(compare(samples, tmp_path, from_caller("ThroughJna")), 600)
    for sample in samples.values():
        assert sample.methods[:3] == ["posix_memalign", "witness_inner", "witness_allocate"]
        assert "[frames lost]" not in sample.methods
        assert sample.java[0].class_name == "com.sun.jna.Native"
