"""A leaking and a fixed use of each library: the leaking line comes first, and only then grows."""

import pytest

import jfr
from jfr.report.text import text_report
from tests.support import maven_jars
from tests.support.leaks import is_at, record_paced

LIBRARIES = {
    "RocksIterators": ("org.rocksdb:rocksdbjni:10.2.1:linux64", "RocksDB handles"),
    "ZstdStreams": ("com.github.luben:zstd-jni:1.5.7-28", "zstd contexts"),
    "SqliteStatements": ("org.xerial:sqlite-jdbc:3.50.3.0", "SQLite handles"),
    "NettyBuffers": ("io.netty:netty-buffer:4.1.127.Final", "Netty's buffer pool"),
    "JnaStrings": ("net.java.dev.jna:jna:5.17.0", "native calls through JNA"),
}


@pytest.mark.parametrize("program", LIBRARIES)
def test_the_leak_is_found_and_the_fix_is_seen(jdk, tmp_path, program):
    coordinates, cause = LIBRARIES[program]
    # Libraries unpack their native part into the temporary folder.
    settings = {"jars": maven_jars(coordinates), "flags": [f"-Djava.io.tmpdir={tmp_path}"]}
    leak, fixed = map(jfr.leaks, record_paced(jdk, tmp_path, program, "leak", "fixed", **settings))

    first = leak.sites[0]
    # Whoever makes a pool take a chunk need not be who keeps the buffers.
    assert is_at(first, program) == (program != "NettyBuffers"), text_report(leak)
    assert (first.verdict, first.cause.name) == ("growing", cause), text_report(leak)
    assert all(site.verdict != "growing" for site in fixed.sites), text_report(fixed)
    if program == "NettyBuffers":  # The pool grew to its working size, and stays.
        assert (fixed.sites[0].verdict, fixed.sites[0].cause.name) == ("steady", cause)
