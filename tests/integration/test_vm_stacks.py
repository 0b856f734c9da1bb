"""What the JVM allocates for Java code has that code's frames."""

import jfr
from tests.support import each_jdk, java_command, run
from tests.support.stacks import EAGER


def java_methods(stack):
    return [frame.method for frame in stack.frames if not frame.is_native]


@each_jdk()
def test_runtime_calls_replacement_on_the_stack_and_barriers(jdk, tmp_path):
    flags = ["-XX:+UseG1GC", "-Xmx256m", "-XX:TieredStopAtLevel=1", *EAGER]
    agent = "nativemem=0,nofree,file=out.jfr"
    run(java_command(jdk, "InsideVm", flags=flags, agent=agent), cwd=tmp_path)
    stacks = [
        chunk.stack(key)
        for chunk in jfr.open(tmp_path / "out.jfr").chunks()
        for batch in chunk.batches({"profiler.Malloc": ("stackTrace",)})
        for key in set(batch["profiler.Malloc"].view("stackTrace"))
    ]

    def callers(function):
        found = [s for s in stacks if any(function in frame.method for frame in s.frames)]
        return [java_methods(stack) for stack in found if not stack.truncated]

    assert ["intern", "intern", "outer", "main"] in callers("JVM_InternString")
    assert ["loop", "outer", "main"] in callers("OSR_migration_begin")
    if jdk.version >= 26:
        return  # G1's barrier no longer fills buffers, and so allocates nothing.
    assert ["store", "outer", "main"] in callers("Queue")
    in_store = [java_methods(stack) for stack in stacks if "store" in java_methods(stack)[:1]]
    assert {tuple(methods) for methods in in_store} == {("store", "outer", "main")}
