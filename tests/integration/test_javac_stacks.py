"""On a real program, with every allocation recorded, stacks reach their thread's first frame."""

import zipfile
from collections import Counter

import pytest

import jfr
from tests.support import agent_path, each_jdk, maven_jars, run

# What the JVM and its launcher call, when no Java frame is on the stack.
FIRST_METHODS = {
    *("main", "run", "exit", "shutdown", "<init>", "<clinit>", "add", "loadClass"),
    *("initializeSystemClass", "initPhase1", "initPhase2", "initPhase3"),
    *("checkAndLoadMain", "getApplicationClass", "makePlatformString", "getSystemClassLoader"),
    *("checkPackageAccess", "addClass", "findNative"),
}
FIRST_LIBRARIES = ("libc.so", "libpthread.so", "ld-")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A file that lists the sources of Apache Commons Lang: some 90,000 lines."""
    folder = tmp_path_factory.mktemp("sources")
    (jar,) = maven_jars("org.apache.commons:commons-lang3:3.17.0:sources")
    with zipfile.ZipFile(jar) as archive:
        archive.extractall(folder)
    listing = folder / "sources.txt"
    listing.write_text("\n".join(f'"{path}"' for path in folder.rglob("*.java")))
    return listing


def samples_from_java_threads(path):
    for chunk in jfr.open(path).chunks():
        counts = Counter()
        for batch in chunk.batches({"profiler.Malloc": ("stackTrace", "eventThread")}):
            columns = batch["profiler.Malloc"]
            counts.update(zip(columns.view("stackTrace"), columns.view("eventThread"), strict=True))
        names = {key: chunk.thread(key).java_name for key in {key for _, key in counts}}
        for (stack_key, thread_key), count in counts.items():
            if names[thread_key]:
                yield chunk.stack(stack_key), count


def reaches_first_frame(stack):
    last = stack.frames[-1]
    if last.is_native:
        return not stack.truncated and last.class_name.startswith(FIRST_LIBRARIES)
    return not stack.truncated and last.method in FIRST_METHODS


@each_jdk(8, 17, 25)
def test_javac(jdk, sources, tmp_path):
    agent = f"-J-agentpath:{agent_path()}=nativemem=0,nofree,file=out.jfr"
    options = ["-nowarn", "-encoding", "UTF-8", "-d", tmp_path]
    run([jdk.tool("javac"), agent, *options, f"@{sources}"], cwd=tmp_path)

    total, short, with_java, inside_vm = 0, Counter(), 0, 0
    for stack, count in samples_from_java_threads(tmp_path / "out.jfr"):
        total += count
        if not reaches_first_frame(stack):
            short[" < ".join(frame.method for frame in stack.frames[-4:])] += count
        elif not stack.frames[-1].is_native:
            with_java += count
            inside_vm += count * (stack.frames[1].class_name == "libjvm.so")
    print(f"{jdk.name}: {total} samples, {with_java} with Java frames, {short.total()} short")
    assert with_java > inside_vm > 5000
    assert short.total() <= total / 1000, short.most_common(5)
