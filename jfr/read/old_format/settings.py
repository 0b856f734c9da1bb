"""Format 0.9 has one event for all the settings of a type. Later JDKs have one for each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from jfr.format.primitives import encode_string, encode_varint
from jfr.format.times import FOREVER, NO_VALUE
from jfr.format.types import EVENT, LABEL, STRING_TYPE, Annotation, Field, Type, Unit

SETTING = Type(
    "jdk.ActiveSetting",
    (
        Field("startTime", "long", annotations=(Unit.TICKS.value,)),
        Field("id", "long"),
        Field("name", STRING_TYPE),
        Field("value", STRING_TYPE),
    ),
    EVENT,
    annotations=(Annotation.of(LABEL, "Recording Setting"),),
)


def split_settings(old: Mapping[str, Any], new_id: int) -> Iterator[bytes]:
    """Each from its id on."""
    values = {name: str(bool(old[name])).lower() for name in ("enabled", "stacktrace")}
    for name, unit in (("threshold", "ns"), ("period", "ms")):
        if old[name] not in (NO_VALUE, FOREVER):
            values[name] = (
                "everyChunk" if (name, old[name]) == ("period", 0) else f"{old[name]} {unit}"
            )
    return (encode_varint(new_id) + encode_string(k) + encode_string(v) for k, v in values.items())
