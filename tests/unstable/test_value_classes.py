"""Frames that are extended to unpack value objects, a preview feature of JDK 28."""

import pytest

import jfr
from tests.support import agent_path, c_library, require_jdk, run
from tests.support.java import SOURCES
from tests.support.stacks import (
    EAGER,
    NO_COLLECTIONS,
    OPTIONS,
    SHOW_HIDDEN,
    compare,
    witnessed,
)
from tools.cache import cached_folder

CHAINS = 2000
COMPILERS = {
    "tiered": EAGER,
    "c1": ("-XX:TieredStopAtLevel=1", *EAGER),
    "c2": ("-XX:-TieredCompilation", "-XX:CompileThreshold=500", "-Xbatch", "-XX:-Inline"),
}


@pytest.mark.parametrize("thread", ["platform", "virtual"])
@pytest.mark.parametrize("compilers", COMPILERS)
def test_every_frame_equals_a_throwables(compilers, thread, tmp_path):
    jdk, source = require_jdk(28), SOURCES / "Values.java"
    javac = [jdk.tool("javac"), "--enable-preview", "--release", 28, "-sourcepath", SOURCES, source]
    classes = cached_folder("Values", javac, lambda folder: run([*javac, "-d", folder]))
    flags = ["--enable-preview", *SHOW_HIDDEN, *NO_COLLECTIONS, *COMPILERS[compilers]]
    flags += [f"-Djava.library.path={c_library('witness').parent}"]
    flags += [f"-agentpath:{agent_path()}={OPTIONS}"]
    run([jdk.java, *flags, "-cp", classes, "Values", CHAINS, thread], cwd=tmp_path)

    result = compare(witnessed(tmp_path / "out.jfr"), tmp_path)
    assert result.mismatches[:5] == []
    assert (result.equal, result.truncated) == (CHAINS, 0)
    assert result.frame_types["JIT compiled"] > CHAINS
    assert list(jfr.open(tmp_path / "out.jfr").events("profiler.Notice")) == []
