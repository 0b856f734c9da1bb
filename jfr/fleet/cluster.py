"""Runs tasks on a Dask cluster. The scheduler repeats those of a worker that dies."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from jfr.errors import JfrError, MissingExtraError, UsageError
from jfr.fleet.workers import Workers
from jfr.version import VERSION

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError as error:
        raise MissingExtraError.of("--scheduler", "dask") from error
    try:  # checked first, since a client with a wrong address fails slowly and loudly
        distributed.comm.get_address_host_port(address, strict=False)
    except (ValueError, NotImplementedError) as error:
        raise UsageError(f"{address!r} is no scheduler's address; write tcp://HOST:PORT") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise JfrError(f"cannot reach a Dask scheduler at {address}: {reason}") from error
    try:
        threads = _check_workers(client, address)
        yield Workers(client.get_executor(pure=False), threads)
    except distributed.KilledWorker as error:
        raise JfrError(
            "the same files ended several Dask workers in turn; give the workers more memory"
        ) from error
    except (CancelledError, distributed.comm.CommClosedError) as error:
        raise JfrError(f"lost the Dask scheduler at {address}; try again") from error
    finally:
        client.close()


def _check_workers(client: Any, address: str) -> int:
    """The number of threads in the cluster, once all its workers are known to fit."""

    def installed_version() -> str | None:  # nested, so that it is sent whole and not by name
        try:
            from jfr.version import VERSION
        except ImportError:
            return None
        return VERSION

    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except (TimeoutError, asyncio.TimeoutError) as error:
        raise JfrError(
            f"{address} has no worker; start one with `dask worker {address}`"
        ) from error
    for worker, version in client.run(installed_version, on_error="ignore").items():
        if version != VERSION:
            raise JfrError(
                f"the Dask worker {worker} has {f'version {version}' if version else 'no copy'} of "
                f"jfr-recorder; install version {VERSION} there, with its 'dask' extra"
            )
    return max(sum(client.nthreads().values()), 1)
