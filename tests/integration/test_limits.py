"""Under a resource limit the agent takes a small share, or refuses with the reason."""

import os
import re
import resource
import shutil
from pathlib import Path

import pytest

from tests.support import agent_path, c_program, cannot_run_here, jfr_json, recorder, run
from tests.support.attaching import attached_command, leaked_blocks, ready, refusal
from tests.support.containers import as_user, require_root

MIB = 1 << 20


def run_limited(folder, limit, *steps, program=None, prefix=(), **options):
    variables = [f"LD_PRELOAD={options.pop('agent', agent_path())}"]
    variables += ["JFR_RECORDER_OPTIONS=nativemem=0,file=out.jfr"]
    command = [*prefix, "prlimit", limit, "env", *variables, program or c_program("host"), *steps]
    result = run(command, cwd=folder, **options)
    assert result.stdout.endswith("done\n")
    return result


@pytest.mark.parametrize("kind", ["as", "data"])
def test_the_program_keeps_nine_tenths_of_a_limit_on_memory(kind, tmp_path):
    result = run_limited(tmp_path, f"--{kind}={1024 * MIB}", "leak", "910")
    assert "keeps to memlimit=" in result.stderr
    assert leaked_blocks(tmp_path / "out.jfr") == 1
    assert jfr_json(tmp_path / "out.jfr", "--leaks")["total_bytes"] >= 910 * MIB


def test_a_tight_limit_on_address_space_is_left_to_the_program(tmp_path):
    result = run_limited(tmp_path, f"--as={200 * MIB}", "190")
    assert re.search(r"limit on address space \(ulimit -v\) leaves it 19\d MiB", result.stderr)
    assert not list(tmp_path.iterdir())


def test_an_attach_under_a_tight_limit_on_address_space_is_refused(jdk, launch, tmp_path):
    jvm = ready(launch(attached_command(jdk)))
    size = int(Path(f"/proc/{jvm.pid}/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource.prlimit(jvm.pid, resource.RLIMIT_AS, (size + 300 * MIB, resource.RLIM_INFINITY))
    assert "ulimit -v" in refusal("attach", "--jvm", jvm.pid, cwd=tmp_path)
    jvm.ask("ping", "pong")


@pytest.mark.parametrize("size", [0, 4096])
def test_a_limit_on_file_size_sends_no_signal(size, tmp_path):
    assert "ulimit -f" in run_limited(tmp_path, f"--fsize={size}", "leak").stderr
    assert not list(tmp_path.iterdir())


def test_nor_when_standard_error_is_a_file_at_that_limit(tmp_path):
    run_limited(tmp_path, "--fsize=0", "leak", prefix=["sh", "-c", 'exec "$@" 2>errors', "sh"])


def test_the_agent_takes_none_of_a_few_descriptors(tmp_path):
    result = run_limited(tmp_path, "--nofile=10", "list", "leak")
    assert (result.stdout, result.stderr) == ("0 1 2 are open\ndone\n", "")
    assert leaked_blocks(tmp_path / "out.jfr") == 1


@pytest.mark.parametrize(("limit", "records"), [(8, False), (40, True)])
def test_a_limit_on_a_users_threads(limit, records, tmp_path):
    require_root()
    tmp_path.chmod(0o777)
    for file in (agent_path(), c_program("host")):
        shutil.copy(file, tmp_path)
    files = {"program": "./host", "agent": f"./{agent_path().name}"}
    result = run_limited(tmp_path, f"--nproc={limit}", "fork", prefix=as_user(4977), **files)
    assert ("limit on threads" in result.stderr) != records


@pytest.fixture
def own_pids_group():
    """A child of this process's group."""
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        folder = Path(f"/sys/fs/cgroup/{controllers}{group}/jfr-recorder-test-{os.getpid()}")
        if controllers in ("pids", "") and os.access(folder.parent / "cgroup.procs", os.W_OK):
            folder.mkdir()
            try:
                if (folder / "pids.max").exists():
                    yield folder
                    return
            finally:
                folder.rmdir()
    cannot_run_here("this process cannot make a group with a limit on threads")


def test_an_attach_near_a_containers_limit_on_threads(own_pids_group, jdk, launch, tmp_path):
    join = ["sh", "-c", f'echo $$ >{own_pids_group}/cgroup.procs && exec "$@"', "sh"]
    jvm = ready(launch([*join, *attached_command(jdk)]))
    threads = int((own_pids_group / "pids.current").read_text())
    (own_pids_group / "pids.max").write_text(str(threads + 6))
    assert "limit on threads" in refusal("attach", "--jvm", jvm.pid, cwd=tmp_path)
    (own_pids_group / "pids.max").write_text(str(threads + 40))
    recorder("attach", "--jvm", jvm.pid, "-d", "0.1", cwd=tmp_path)
    jvm.finish()
