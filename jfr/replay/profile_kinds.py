"""Which events make each kind of profile, in the JDK's, async-profiler's and Datadog's files."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from jfr.errors import JfrError
from jfr.format.types import MOMENTS, SPANS, Type, Unit
from jfr.model.profiles import ProfileUnit
from jfr.read.decoder import is_number
from jfr.read.globs import matches
from jfr.read.selection import no_match

if TYPE_CHECKING:
    from jfr.read.chunk import Chunk

# A thread that parks on anything else is waiting for work.
_LOCK = re.compile(r"java/util/concurrent/(locks/(Reentrant|Stamped)|Semaphore)")
_ON_CPU = "STATE_DEFAULT"
_STATES = "jdk.types.ThreadState"


class Weighed(NamedTuple):
    """An event counts as the product of its `fields`, or as 1."""

    event: str
    fields: tuple[str, ...] = ()
    where: tuple[str, Callable[[Chunk, Any], bool]] | None = None
    """A field of constants, and which of them count."""


class Recipe(NamedTuple):
    unit: ProfileUnit
    parts: tuple[Weighed, ...]
    is_sampled: bool = True
    is_snapshot: bool = False
    """Each chunk lists all anew, so only the last counts."""


def _is_on_cpu(chunk: Chunk, state: Any) -> bool:
    """async-profiler has a state of its own for that. In its wall samples, the rest come too."""
    names = {chunk.resolver.constant(_STATES, key) for key in chunk.pools.encoded(_STATES)}
    return state == _ON_CPU if _ON_CPU in names else state in ("STATE_RUNNABLE", None)


def _is_of_wall(chunk: Chunk, state: Any) -> bool:
    settings = (e for e in chunk.events("jdk.ActiveSetting") if e.get("name") == "event")
    is_wall_alone = any(each.get("value") == "wall" for each in settings)
    return is_wall_alone or not _is_on_cpu(chunk, state)


def _is_lock(_: Chunk, parked: Any) -> bool:
    return bool(parked and _LOCK.match(str(parked.get("name")).replace(".", "/")))


#: The first recipe of which a recording has events is taken, so that nothing counts twice.
RECIPES = {
    "cpu": (
        Recipe("samples", (Weighed("datadog.ExecutionSample", ("weight",)),)),
        Recipe("samples", (Weighed("jdk.ExecutionSample", (), ("state", _is_on_cpu)),)),
        Recipe("samples", (Weighed("jdk.CPUTimeSample"),)),
    ),
    "wall": (
        Recipe("samples", (Weighed("datadog.MethodSample", ("weight",)),)),
        Recipe(
            "samples",
            (
                Weighed("profiler.WallClockSample", ("samples",)),
                Weighed("jdk.ExecutionSample", (), ("state", _is_of_wall)),
            ),
        ),
    ),
    "alloc": (
        Recipe("bytes", (Weighed("datadog.ObjectSample", ("size", "weight")),)),
        Recipe("bytes", (Weighed("jdk.ObjectAllocationSample", ("weight",)),)),
        Recipe(
            "bytes",
            (
                Weighed("jdk.ObjectAllocationInNewTLAB", ("tlabSize",)),
                Weighed("jdk.ObjectAllocationOutsideTLAB", ("allocationSize",)),
            ),
        ),
    ),
    "lock": (
        Recipe(
            "nanoseconds",
            (
                Weighed("jdk.JavaMonitorEnter", ("duration",)),
                Weighed("jdk.ThreadPark", ("duration",), ("parkedClass", _is_lock)),
            ),
            is_sampled=False,
        ),
    ),
    "live": (
        Recipe("bytes", (Weighed("datadog.HeapLiveObject", ("size", "weight")),), True, True),
        Recipe("bytes", (Weighed("profiler.LiveObject", ("allocationSize",)),), True, True),
        Recipe("bytes", (Weighed("jdk.OldObjectSample", ("objectSize",)),), True, True),
        Recipe("samples", (Weighed("jdk.OldObjectSample"),), True, True),
    ),
}


def recipes_for(name: str, types: Mapping[str, Type]) -> Iterator[Recipe]:
    """Those that a chunk with these types can follow."""
    for recipe in RECIPES.get(name) or _of_event(name, types):
        parts = tuple(each for each in recipe.parts if _fits(each, types))
        if parts:
            yield recipe._replace(parts=parts)


def nothing_to_profile(name: str, file: str, declared: set[str], seen: Container[str]) -> JfrError:
    if name not in RECIPES:
        event = name.partition(":")[0]
        if any(matches(each, [event]) for each in declared):
            return JfrError(f"{file} has no events of {event}")
        return JfrError(
            f"--profile takes {', '.join(RECIPES)} or an event, and {no_match(event, declared)}"
        )
    wanted = dict.fromkeys(part.event for recipe in RECIPES[name] for part in recipe.parts)
    others = [
        other
        for other, recipes in RECIPES.items()
        if other != name and any(recipe.parts[0].event in seen for recipe in recipes)
    ]
    instead = f"; try {' or '.join(others)}" if others else ""
    return JfrError(f"{file} has no {name} samples, which are in {' or '.join(wanted)}{instead}")


def _fits(part: Weighed, types: Mapping[str, Type]) -> bool:
    declared = types.get(part.event)
    if declared is None:
        return False
    numbers = (declared.field(name) for name in ("startTime", "stackTrace", *part.fields))
    return all(each and is_number(each) for each in numbers)


def _of_event(name: str, types: Mapping[str, Type]) -> Iterator[Recipe]:
    pattern, _, field_name = (each.strip() for each in name.partition(":"))
    found = [each for each in types.values() if each.is_event and matches(each.name, [pattern])]
    with_stack = [each for each in found if each.field("stackTrace")]
    if found and not with_stack:
        raise JfrError(f"{found[0].name} has no stack; --events lists such events")
    units = {_unit(each, field_name) for each in with_stack}
    if len(units) > 1:
        raise JfrError(f"the types that match {pattern!r} have {field_name} in different units")
    fields = (field_name,) if field_name else ()
    for unit in units:
        yield Recipe(unit, tuple(Weighed(e.name, fields) for e in with_stack), is_sampled=False)


def _unit(declared: Type, name: str) -> ProfileUnit:
    numbers = {
        each.name: each
        for each in declared.fields
        if is_number(each) and not each.pooled and each.unit not in (*MOMENTS, Unit.ADDRESS)
    }
    if not name:
        return "events"
    if name not in numbers:
        known = f"; it has {', '.join(numbers)}" if numbers else ""
        raise JfrError(f"{declared.name} has no number {name!r} to weigh by{known}")
    unit = numbers[name].unit
    return "bytes" if unit is Unit.BYTES else "nanoseconds" if unit in SPANS else "count"
