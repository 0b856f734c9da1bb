"""Runs `recorder watch`, and reads its metrics."""

import urllib.request
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.commands import RECORDER

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def watch_command(folder: Path, *arguments: object) -> list[object]:
    return [*RECORDER, "watch", "-o", folder, "--listen", "127.0.0.1:0", *arguments]


def address_of(watcher) -> str:
    return watcher.wait_for("The metrics are at").split()[-1].removesuffix("/metrics")


def get(url: str, data: bytes | None = None) -> bytes:
    with _DIRECT.open(url, data, timeout=30) as response:
        return response.read()


def samples(address: str, name: str, **labels: object) -> list:
    families = text_string_to_metric_families(get(f"{address}/metrics").decode())
    return [
        sample
        for family in families
        for sample in family.samples
        if sample.name.removeprefix("jfr_recorder_") == name
        and all(sample.labels.get(key) == str(value) for key, value in labels.items())
    ]


def value(address: str, name: str, **labels: object) -> float | None:
    return next((each.value for each in samples(address, name, **labels)), None)
