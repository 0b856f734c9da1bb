"""A stack that repeats is remembered, and never taken for one that only looks like it."""

import pytest

from tests.support import agent_path, c_library, c_program, each_jdk, run
from tests.support.stacks import EAGER, OPTIONS, compare, record, witnessed


@each_jdk(8, 25)
@pytest.mark.parametrize("flags", [["-Xint"], EAGER], ids=["interpreted", "compiled"])
@pytest.mark.parametrize("cstack", ["vmx", "no"])
def test_stacks_that_differ_in_one_frame(jdk, flags, cstack, tmp_path):
    samples = record(jdk, tmp_path, "Twins", 20, flags=flags, options=f"cstack={cstack}")
    result = compare(samples, tmp_path, lambda sample: sample.java[1:])
    assert (result.mismatches[:5], result.equal) == ([], 1600)
    if cstack == "vmx":
        twins = {(size % 2, sample.methods[2]) for size, sample in samples.items()}
        assert twins == {(0, "witness_even"), (1, "witness_odd")}


def test_a_library_that_takes_the_place_of_another(tmp_path):
    names = ["castor", "pollux", "castor"]
    libraries = [c_library("witness_twins", f"-DTWIN={name}") for name in names]
    env = {"LD_PRELOAD": agent_path(), "JFR_RECORDER_OPTIONS": OPTIONS}
    addresses = run([c_program("witness_twins"), *libraries], env=env, cwd=tmp_path).stdout.split()
    samples = witnessed(tmp_path / "out.jfr")
    assert len(set(addresses)) < len(names)
    assert len(samples) == 30
    for size, sample in samples.items():
        assert sample.methods[1:4] == [names[size % 1000 // 100 - 1], "twin_allocate", "main"]
