"""A short run of `stress.attach_cycles`."""

from stress.attach_cycles import run_cycles


def test_cycles_on_a_jvm_that_loads_and_unloads_classes_and_libraries(jdk, tmp_path):
    footprints, (libraries, _, _) = run_cycles(jdk, 15, tmp_path)

    assert libraries > 0
    assert min(each.descriptors for each in footprints[-5:]) <= footprints[0].descriptors + 2
