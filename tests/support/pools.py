"""Runs the programs that use Netty's and Arrow's pools. They take steps on order."""

from pathlib import Path

import recorder
from tests.support.java import java_command
from tests.support.leaks import PROGRAMS
from tests.support.maven import maven_jars
from tests.support.target import Target

NETTY_4_1, NETTY_4_2 = "4.1.139.Final", "4.2.22.Final"
GRPC = ("io.grpc:grpc-netty-shaded:1.75.0", "io.grpc:grpc-stub:1.75.0")
# Netty's own detector would print the leaks. A small heap is warm at once.
FLAGS = (
    "-Xmx128m",
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+EnableDynamicAgentLoading",
    "-XX:MaxDirectMemorySize=2g",
    "-Dio.netty.leakDetection.level=disabled",
    "-Dio.grpc.netty.shaded.io.netty.leakDetection.level=disabled",
)


def netty(version: str, module: str = "buffer") -> list[Path]:
    return maven_jars(f"io.netty:netty-{module}:{version}")


def pool_command(jdk, program: str, *arguments, flags=(), **settings) -> list[str]:
    source = PROGRAMS / f"{program}.java"
    return java_command(jdk, source, *arguments, flags=[*FLAGS, *flags], **settings)


def server_command(jdk, program: str, fault: str, version: str = NETTY_4_1, **settings):
    jars = maven_jars(*GRPC) if program == "GrpcServer" else netty(version, "codec-http")
    return pool_command(jdk, program, fault, jars=jars, **settings)


def take_steps(jvm: Target, count: int) -> int:
    """The bytes that they leaked."""
    return int(jvm.ask(str(count), "leaked ").split()[-1])


def record_steps(jvm: Target, path: Path, count: int, options: str = "pools") -> int:
    with recorder.attach(jvm.pid, path, options):
        return take_steps(jvm, count)


def pooled_bytes(report) -> int:
    return sum(site.bytes for site in report.sites if site.kind == "pool")
