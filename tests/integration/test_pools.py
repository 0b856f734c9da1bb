"""The option `pools` finds the buffers that are never released, and leaves no trace."""

import zipfile

import pytest

import jfr
import recorder as api
from jfr.report.text import text_report
from tests.support import (
    agent_path,
    each_jdk,
    jfr_json,
    jfr_read,
    maven_jars,
    recorder,
    require_jdk,
    run,
)
from tests.support.attaching import ready, wait_until
from tests.support.java import SOURCES
from tests.support.leaks import is_at
from tests.support.pools import (
    NETTY_4_1,
    NETTY_4_2,
    netty,
    pool_command,
    pooled_bytes,
    record_steps,
    server_command,
    take_steps,
)

EXACT = "pools,nativemem=0"
CHECKED = ["-Xcheck:jni", "-Xverify:all"]
ARROW = "org.apache.arrow:arrow-memory-{}:17.0.0"


def complaints(jvm):
    since_ready = jvm.lines[jvm.lines.index("ready") + 1 :]
    return [line for line in since_ready if "warning" in line.lower() and "Unsafe" not in line]


def notices(path):
    return {each.code: each.message for each in jfr.open(path).events("profiler.Notice")}


@pytest.mark.parametrize(
    ("release", "version", "allocator", "flags"),
    [
        (8, "4.1.30.Final", "Pooled", []),
        (8, NETTY_4_2, "Adaptive", CHECKED),
        (17, "4.1.121.Final", "Adaptive", []),
        (17, NETTY_4_1, "Pooled", ["-Dio.netty.noUnsafe=true", *CHECKED]),
        (25, NETTY_4_2, "Pooled", []),
        (25, NETTY_4_2, "Adaptive", ["-XX:+UseZGC"]),
    ],
)
def test_every_leaked_byte_counts_once(launch, tmp_path, release, version, allocator, flags):
    arguments = require_jdk(release), "PooledBuffers", allocator, "leak"
    jvm = ready(launch(pool_command(*arguments, jars=netty(version), flags=flags)))
    # First the classes load while it records, and then they are there already.
    for name in ("first.jfr", "second.jfr"):
        leaked = record_steps(jvm, tmp_path / name, 2, EXACT)
        report = jfr.leaks(tmp_path / name)
        assert pooled_bytes(report) == leaked, text_report(report)
        assert report.total.bytes < 1.5 * leaked
    jvm.finish()
    assert complaints(jvm) == []


@each_jdk(8)
def test_from_the_start_and_across_rotated_files(jdk, launch, tmp_path):
    options = f"{EXACT},rotate=256k,file=out.jfr"
    command = pool_command(
        jdk, "PooledBuffers", "Pooled", "leak", jars=netty(NETTY_4_1), agent=options
    )
    jvm = ready(launch(command))
    leaked = 0
    for _ in range(3):
        leaked += take_steps(jvm, 1)
        recorder("dump", "--jvm", jvm.pid)
    recorder("stop", "--jvm", jvm.pid)

    files = sorted(tmp_path.glob("*.jfr"), key=lambda path: path.stat().st_mtime_ns)
    assert len(files) > 1
    assert pooled_bytes(jfr.leaks(files)) == pooled_bytes(jfr.leaks(files[-1])) == leaked


@each_jdk(8, 25)
def test_every_kind_of_jump_survives_the_probes(jdk, tmp_path):
    source = SOURCES / "odd" / "UnsafeAllocationManager.java"
    run([jdk.tool("javac"), "-g", "-d", tmp_path, source])
    program = ["-cp", tmp_path, "odd.UnsafeAllocationManager"]
    agent = f"-agentpath:{agent_path()}={EXACT},file=out.jfr"
    plain = run([jdk.java, *program]).stdout
    assert run([jdk.java, agent, *program], cwd=tmp_path).stdout == plain
    assert pooled_bytes(jfr.leaks(tmp_path / "out.jfr")) == int(plain.split()[1])
    printed = run([require_jdk(25).tool("jfr"), "print", tmp_path / "out.jfr"]).stdout
    assert "profiler.PoolRelease" in printed


def test_jcmd_can_turn_it_on(jdk, launch, tmp_path):
    jvm = ready(launch(pool_command(jdk, "TwoLoaders", *netty(NETTY_4_1))))
    options = f'"{EXACT},file=out.jfr"'
    run([jdk.tool("jcmd"), jvm.pid, "JVMTI.agent_load", agent_path(), options])

    def sees_buffers():
        take_steps(jvm, 1)
        recorder("dump", "--jvm", jvm.pid)
        return pooled_bytes(jfr.leaks(tmp_path / "out.jfr"))

    wait_until(sees_buffers)


@pytest.mark.parametrize(
    ("program", "release", "version"),
    [("NettyServer", 25, NETTY_4_2), ("GrpcServer", 17, None)],
)
def test_the_leaking_line_of_a_server_comes_first(launch, tmp_path, program, release, version):
    def recorded(fault):
        jvm = ready(launch(server_command(require_jdk(release), program, fault, version)))
        take_steps(jvm, 100)
        leaked = record_steps(jvm, tmp_path / f"{fault}.jfr", 2000)
        return jfr.diagnose(tmp_path / f"{fault}.jfr"), leaked

    report, leaked = recorded("audit")
    first = report.answer.findings[0]
    assert (first.cause, first.status) == ("pool", "leak"), text_report(report)
    assert is_at(first.site, program)
    assert first.bytes == pytest.approx(leaked, rel=0.5)
    assert first.site.pinned_bytes >= first.site.bytes
    assert all(site.cause.code != "netty-pool" for site in report.sites if site.cause)

    if program == "NettyServer":  # `./dev stress pool_servers` has every case.
        fixed, _ = recorded("fixed")
        assert fixed.answer.status != "leak", text_report(fixed)


@pytest.mark.parametrize("version", [NETTY_4_1, NETTY_4_2])
def test_a_request_that_is_not_released_names_its_last_handler(jdk, launch, tmp_path, version):
    jvm = ready(launch(server_command(jdk, "NettyServer", "reply", version, flags=CHECKED)))
    take_steps(jvm, 100)
    record_steps(jvm, tmp_path / "out.jfr", 1500, "pools,nativemem=128k")

    first = jfr_json(tmp_path / "out.jfr", "--diagnose")["findings"][0]
    assert first["cause"] == "pool"
    assert first["place"]["name"] == "NettyServer$ReplyHandler.<received>"
    assert complaints(jvm) == []


def test_without_it_nobody_is_blamed_and_diagnose_turns_it_on(jdk, launch, tmp_path):
    jvm = ready(launch(server_command(jdk, "NettyServer", "audit")))
    take_steps(jvm, 100)
    jvm.send("1000000")
    said = recorder("diagnose", "--jvm", jvm.pid, "-d", "25s", cwd=tmp_path).stderr

    assert "Recording anew with the option `pools`" in said
    plain = jfr.diagnose(tmp_path / "out.old-1.jfr").answer.findings[0]
    assert (plain.cause, plain.place) == ("pool", None)
    assert "option pools" in plain.remedy
    assert plain.site.place.name.startswith("io.netty.buffer.")
    assert any(is_at(site, "NettyServer") for site in jfr.leaks(tmp_path / "out.jfr").sites[:2])


@pytest.mark.parametrize("module", ["netty", "unsafe"])
def test_arrows_buffers_count_once(jdk, launch, tmp_path, module):
    jars = maven_jars(ARROW.format(module), ARROW.format("core"))
    flags = ["--add-opens=java.base/java.nio=ALL-UNNAMED"]
    jvm = ready(launch(pool_command(jdk, "ArrowBuffers", jars=jars, flags=flags, release=11)))
    take_steps(jvm, 1)
    leaked = record_steps(jvm, tmp_path / "out.jfr", 500, EXACT)

    report = jfr.leaks(tmp_path / "out.jfr")
    assert (report.sites[0].kind, pooled_bytes(report)) == ("pool", leaked)
    assert is_at(report.sites[0], "ArrowBuffers")
    assert report.total.bytes < 1.2 * leaked


def test_each_class_loader_has_its_own_copy(jdk, launch, tmp_path):
    jvm = ready(launch(pool_command(jdk, "TwoLoaders", *netty(NETTY_4_1))))
    take_steps(jvm, 1)
    leaked = record_steps(jvm, tmp_path / "out.jfr", 2, EXACT)

    sites = [site for site in jfr.leaks(tmp_path / "out.jfr").sites if site.kind == "pool"]
    assert sum(site.bytes for site in sites) == leaked == 5 * 5000
    assert max(site.pinned_bytes for site in sites) >= 2 * (4 << 20)


def test_a_version_that_is_not_understood_is_left_alone(jdk, launch, tmp_path):
    jars = []
    for jar in netty(NETTY_4_1):
        jars.append(tmp_path / jar.name)
        with zipfile.ZipFile(jar) as original, zipfile.ZipFile(jars[-1], "w") as altered:
            for name in original.namelist():
                renamed = original.read(name).replace(b"\0\x0adeallocate", b"\0\x0adeallocat2")
                altered.writestr(name, renamed)
    jvm = ready(launch(pool_command(jdk, "TwoLoaders", *jars)))
    record_steps(jvm, tmp_path / "out.jfr", 1, EXACT)

    assert "io.netty.buffer.PooledByteBuf" in notices(tmp_path / "out.jfr")["pool-not-understood"]
    report = jfr.leaks(tmp_path / "out.jfr")
    assert (pooled_bytes(report), report.sites[0].cause.code) == (0, "netty-pool")


def test_stop_restores_the_classes_and_a_plain_attach_touches_none(jdk, launch, tmp_path):
    logs = ["-Xlog:redefine+class+load=info,redefine+class+constantpool=info"]
    arguments = "PooledBuffers", "Pooled", "fixed"
    jvm = ready(launch(pool_command(jdk, *arguments, jars=netty(NETTY_4_1), flags=logs)))
    take_steps(jvm, 1)
    record_steps(jvm, tmp_path / "plain.jfr", 1, "")
    assert "redefine" not in jvm.output

    record_steps(jvm, tmp_path / "out.jfr", 1)
    take_steps(jvm, 1)
    assert jvm.output.count("redefined name=io.netty.buffer.PooledByteBuf,") == 2
    sizes = [line.split("scratch_cp_len=")[1] for line in jvm.lines if "scratch_cp_len=" in line]
    assert int(sizes[1]) < int(sizes[0])
    assert "jfr-pools" not in run([jdk.tool("jcmd"), jvm.pid, "Thread.print"]).stdout


def test_a_process_that_is_no_jvm_is_told_so(tmp_path):
    with api.record(tmp_path / "out.jfr", pools=True):
        pass
    assert "takes a JVM" in notices(tmp_path / "out.jfr")["pools-unavailable"]


def record_with_the_jdk(jdk, launch, tmp_path, allocator):
    events = [f"+io.netty.{each}Buffer#enabled=true" for each in ("Allocate", "Reallocate", "Free")]
    flags = [f"-XX:StartFlightRecording:settings=none,name=netty,{','.join(events)}"]
    command = pool_command(
        jdk, "PooledBuffers", allocator, "leak", jars=netty(NETTY_4_2), flags=flags
    )
    jvm = ready(launch(command))
    leaked = take_steps(jvm, 2)
    run([jdk.tool("jcmd"), jvm.pid, "JFR.dump", "name=netty", f"filename={tmp_path}/jdk.jfr"])
    return leaked


def test_nettys_own_events_are_refused_where_they_lack_addresses(jdk, launch, tmp_path):
    record_with_the_jdk(jdk, launch, tmp_path, "Pooled")
    assert "cannot be paired" in jfr_read(tmp_path / "jdk.jfr", "--leaks", status=1).stderr


@each_jdk(17, 25)
def test_nettys_own_events_in_the_jdks_recording_are_paired(jdk, launch, tmp_path):
    leaked = record_with_the_jdk(jdk, launch, tmp_path, "Adaptive")
    report = jfr.leaks(tmp_path / "jdk.jfr")
    # Netty writes no event when a capacity changes in place.
    assert pooled_bytes(report) == pytest.approx(leaked, rel=0.02)
    assert report.sites[0].place.name.startswith("PooledBuffers.")
    # It may also hand an address out again before it writes the event for the free.
    assert {note.code for note in report.notes} <= {"short", "unseen-frees"}
