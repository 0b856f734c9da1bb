"""Groups malloc's blocks by who holds them, and by what they are."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache

import numpy as np

from jfr.model.holders import Holder, HolderState, InspectedRow
from recorder.inspection.arrays import Array
from recorder.inspection.graph import NO_NODE, Lineages
from recorder.inspection.java.fields import JavaFields
from recorder.inspection.java.paths import JavaPath
from recorder.inspection.native import shapes
from recorder.inspection.native.blocks import UNIT
from recorder.inspection.native.libraries import JVM, Libraries
from recorder.inspection.native.marking import Marking, State
from recorder.inspection.native.pages import PAGE, Pages
from recorder.inspection.shares import Draw, draw, grouped, interval, listed, total, usual
from recorder.inspection.survey import Survey

_DRAWS, _LEAST_DRAWS = 8192, 256
_LOOKS_FOR_CONTENT = 64
# A header, and rounding. From this size on, a block may have been rounded up to whole pages.
_MOST_OVERHEAD, _MAY_BE_MAPPED = 24, 128 << 10
_MOST_TYPES = 20
_ROOT_NAMES = {"stack": "(a thread's stack)", "jvm": JVM}
_STATES: dict[State, HolderState] = {
    State.JAVA: "java",
    State.GARBAGE: "garbage",
    State.NATIVE: "native",
    State.UNKNOWN: "unknown",
    State.LOST: "lost",
}


class BlockHolders:
    def __init__(
        self,
        marking: Marking,
        pages: Pages,
        survey: Survey,
        libraries: Libraries,
        java: JavaFields | None,
    ) -> None:
        self._marking, self._blocks, self._pages = marking, marking.blocks, pages
        self._survey, self._libraries, self._java = survey, libraries, java
        self._lineages = Lineages(marking.graph.parents, self._blocks.units, self._blocks.units)
        self._area_starts = np.array([each.start for each in survey.areas], np.uint64)
        self._type = cache(lambda block: shapes.type_of(pages, libraries, self._start(block)))
        self._native_root = cache(self._find_native_root)
        self._whole = int(self._blocks.units.sum()) * UNIT
        states = marking.states()
        self._draws = {state: self._draw(states == state) for state in _STATES}
        every = [each for draws in self._draws.values() for each in draws]
        self._held = marking.held_bytes([marking.head_of(each.node) for each in every])
        self._holders: dict[tuple[State, Hashable], Holder] = {}

    def holders(self, *, with_content: bool) -> list[Holder]:
        for state, draws in self._draws.items():
            groups, rest = listed(grouped(draws, lambda each: self._key(each.node)), self._whole)
            for key, group in (*groups.items(), *([(None, rest)] if rest else [])):
                self._holders[state, key] = self._holder(state, group, key is None, with_content)
        return list(self._holders.values())

    def holder_at(self, address: int) -> Holder | None:
        """After `holders`."""
        block = int(self._blocks.locate(np.array([address], np.uint64))[0])
        if block == NO_NODE or not self._blocks.size(block):
            return None
        return self._holders.get((self._marking.state_of(block), self._key(block)))

    def types(self) -> Iterator[InspectedRow]:
        """A block of no known type counts for the nearest one that leads to it."""

        def name(each: Draw) -> str:
            own, types = self._type(each.node), self._types_above(each.node)
            if types and not own:
                return f"held by {types[-1]}"
            return own or shapes.pattern_of(self._content(each.node))

        every = [each for draws in self._draws.values() for each in draws]
        for kind, group in list(listed(grouped(every, name), self._whole)[0].items())[:_MOST_TYPES]:
            yield InspectedRow(kind, _block_count(group), total(group), self._resident(group))

    def _draw(self, chosen: Array) -> list[Draw]:
        sizes = np.multiply(self._blocks.units, chosen, dtype=np.uint64)
        sizes *= np.uint64(UNIT)
        return draw(sizes, max(_LEAST_DRAWS, _DRAWS * int(sizes.sum()) // max(self._whole, 1)))

    def _key(self, block: int) -> Hashable:
        head = self._marking.head_of(block)
        if path := self._java_path(head):
            return path.own_key, path.owner, path.is_cleaned
        if root := self._native_root(head):
            return root
        return self._shape(block) or self._blocks.size(head).bit_length()

    def _holder(self, state: State, group: list[Draw], is_rest: bool, with_content: bool) -> Holder:
        low, high = interval(group, self._draws[state])
        overhead = sum(each.bytes * _overhead(each.size) for each in group)
        path, owner, noun, is_cleaned = ((), None, None, False) if is_rest else self._names(group)
        heads = sum(each.bytes / self._held[self._marking.head_of(each.node)] for each in group)
        size = usual(group, lambda each: each.size, 0.95)
        looked_at = group[:: len(group) // _LOOKS_FOR_CONTENT + 1] if with_content else []
        return Holder(
            kind="malloc",
            state=_STATES[state],
            bytes=total(group),
            bytes_low=round(low * (1 - overhead / total(group))),
            bytes_high=high,
            resident_bytes=self._resident(group),
            count=max(1, round(heads)) if noun else _block_count(group),
            noun=noun or ("other block" if is_rest else "block"),
            block_size=size if size and size * _block_count(group) < 1.1 * total(group) else None,
            owner=owner,
            path=path,
            is_cleaned=is_cleaned,
            content=shapes.typical_strings(self._content(each.node) for each in looked_at),
        )

    def _names(self, group: Sequence[Draw]) -> tuple[tuple[str, ...], str | None, str | None, bool]:
        """The path and the owner; what one head with its blocks is; and whether it is cleaned."""
        head_of = self._marking.head_of
        is_zlib = usual(group, lambda each: self._is_zlib(each.node), 0.5)
        noun = "zlib stream" if is_zlib else None
        if java := usual(group, lambda each: self._java_path(head_of(each.node)), 0):
            return java.fields, java.owner, noun or java.noun, java.is_cleaned
        owner = usual(group, lambda each: (self._types_above(each.node) or (None,))[-1], 0.5)
        if root := self._native_root(head_of(group[0].node)):
            between = usual(group, lambda each: self._types_above(each.node), 0.5) or ()
            return (*root, *between), owner, None, False
        top = usual(group, lambda each: self._type(head_of(each.node)), 0.5)
        return (), owner or top, noun or (top and f"{top} object"), False

    def _java_path(self, head: int) -> JavaPath | None:
        is_java = self._marking.state_of(head) in (State.JAVA, State.GARBAGE)
        field = self._marking.root_of(head) if is_java else None
        return self._java.path(field) if self._java and field is not None else None

    def _find_native_root(self, head: int) -> tuple[str, ...]:
        address = self._marking.root_of(head)
        if address is None or self._marking.state_of(head) != State.NATIVE:
            return ()
        if library := self._libraries.at(address):
            # All that the JVM has leads to all the rest, so no variable of its own means much.
            variable = library.name != JVM and self._libraries.variable_at(address)
            return (library.name, variable) if variable else (library.name,)
        area = self._survey.areas[np.searchsorted(self._area_starts, address, "right") - 1]
        unnamed = "(a block that was changing)" if area.is_malloc else "(an anonymous mapping)"
        return (_ROOT_NAMES.get(area.owner, unnamed),)

    def _types_above(self, block: int) -> tuple[str, ...]:
        """From the head down, with its own."""
        return tuple(dict.fromkeys(filter(None, map(self._type, self._lineages.of(block)))))

    def _shape(self, block: int) -> str | None:
        """That of all that its head holds."""
        head = self._marking.head_of(block)
        return self._zlib_kind(head) or self._type(head)

    def _is_zlib(self, block: int) -> bool:
        return self._zlib_kind(self._marking.head_of(block)) is not None

    def _zlib_kind(self, head: int) -> str | None:
        """A stream and its state point to each other, so either may be the head."""
        state = self._pages.word(self._start(head) + shapes.STATE_IN_STREAM)
        kinds = (self._type(head), shapes.zlib_state_at(self._pages, state))
        return next((each for each in kinds if each in (shapes.DEFLATE, shapes.INFLATE)), None)

    def _start(self, block: int) -> int:
        return int(self._blocks.starts.item(block))

    def _content(self, block: int) -> bytes:
        size = min(shapes.LOOKED_AT, self._blocks.size(block) - UNIT)
        return self._pages.peek(self._start(block), size)

    def _resident(self, group: Sequence[Draw]) -> int:
        def share(each: Draw) -> float:
            is_small = each.size < PAGE
            return 1 if is_small else self._pages.resident_share(self._start(each.node), each.size)

        return round(sum(each.bytes * share(each) for each in group))


def _block_count(group: Sequence[Draw]) -> int:
    return max(1, round(sum(each.bytes / each.size for each in group)))


def _overhead(size: int) -> float:
    """The largest share of a chunk that its user cannot have asked for."""
    return min(1.0, (_MOST_OVERHEAD + (PAGE if size >= _MAY_BE_MAPPED else 0)) / size)
