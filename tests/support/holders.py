"""Programs that have already grown, each in one known way, and who should be found to hold it."""

import contextlib
import json
from typing import NamedTuple

from tests.support.commands import recorder
from tests.support.java import SOURCES, java_command
from tests.support.maven import maven_jars
from tests.support.pools import NETTY_4_1
from tests.support.target import Target

PROGRAMS = SOURCES / "holders"
ROCKSDB = "org.rocksdb:rocksdbjni:10.2.1:linux64"
LIBRARIES = (ROCKSDB, "net.java.dev.jna:jna:5.17.0", f"io.netty:netty-buffer:{NETTY_4_1}")
COLLECTORS = {"G1": "-XX:+UseG1GC", "Parallel": "-XX:+UseParallelGC", "ZGC": "-XX:+UseZGC"}
FLAGS = (
    "-Xmx512m",
    "-XX:MaxDirectMemorySize=1g",
    "-XX:TieredStopAtLevel=1",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+EnableDynamicAgentLoading",
)


class Way(NamedTuple):
    steps: int
    state: str
    root: str | None = None
    owner: str | None = None
    program: str = "Keeper"
    measure: str = "malloc"


WAYS = {
    "direct": Way(1500, "java", "Keeper.THUMBNAILS", "DirectByteBuffer"),
    "deflater": Way(400, "java", "Keeper.RETRIES", "java.util.zip.Deflater"),
    "rocks": Way(30_000, "java", "LibraryKeeper.OPEN", "RocksIterator", "LibraryKeeper"),
    "jna": Way(2000, "java", "LibraryKeeper.OPEN", "com.sun.jna.Memory", "LibraryKeeper"),
    "arena": Way(1000, "java", "ArenaKeeper.ARENAS", None, "ArenaKeeper"),
    "netty": Way(10_000, "java", "LibraryKeeper.OPEN", "ByteBuf", "LibraryKeeper"),
    "lost": Way(2500, "lost"),
    "cache": Way(5000, "native", "libkeeper.so", "shop::Tile"),
    "heap": Way(25_000, "java", "Keeper.SESSIONS", "byte[]", measure="heap"),
    "loader": Way(8000, "java", "Keeper.PLUGINS", "URLClassLoader", measure="metaspace"),
}
MORE_WAYS = {
    "dropped": Way(1500, "garbage", None, "DirectByteBuffer"),
    "list": Way(3000, "native", "libkeeper.so"),
    "linked": Way(2_000_000, "java", "Keeper.ORDERS", measure="heap"),
    "mapping": Way(1500, "unknown"),
    "discarded": Way(1, "unknown"),
}


def keeper_command(jdk, name: str, *flags: str) -> list[str]:
    way = (WAYS | MORE_WAYS)[name]
    return java_command(
        jdk,
        PROGRAMS / f"{way.program}.java",
        *(name, way.steps, way.measure),
        flags=[*FLAGS, *flags],
        jni=["keeper"],
        jars=maven_jars(*LIBRARIES) if way.program == "LibraryKeeper" else (),
        release=22 if name == "arena" else 8,
    )


@contextlib.contextmanager
def grown(jdk, name: str, folder, *flags: str, **options):
    """The JVM, and the bytes by which it has grown, as malloc or the JVM counts them."""
    with Target(keeper_command(jdk, name, *flags), cwd=folder, **options) as jvm:
        yield jvm, int(jvm.wait_for("ready ").split()[1])


def inspected(pid: int, folder, *arguments, flag="--jvm"):
    return json.loads(recorder("inspect", flag, pid, "--json", *arguments, cwd=folder).stdout)


def faults(name: str, holder, truth: int) -> list[str]:
    way = (WAYS | MORE_WAYS)[name]
    checks = {
        "state": holder["state"] == way.state,
        "root": holder["path"][:1] == ([way.root] if way.root else []),
        "owner": (way.owner or "") in (holder["owner"] or ""),
        "bytes": abs(holder["bytes"] - truth) <= 0.1 * truth,
    }
    return [name for name, holds in checks.items() if not holds]


def lost_share(found) -> float:
    lost = sum(each["bytes"] for each in found["holders"] if each["state"] == "lost")
    return lost / found["malloc_bytes"]
