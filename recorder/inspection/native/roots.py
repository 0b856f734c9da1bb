"""Finds the words outside malloc's blocks that point into one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recorder.inspection.arrays import Array, words
from recorder.inspection.graph import NO_NODE
from recorder.inspection.native.blocks import Blocks
from recorder.inspection.native.libraries import JVM, Libraries
from recorder.inspection.native.pages import Pages
from recorder.inspection.survey import Survey


class Roots(NamedTuple):
    blocks: Array
    addresses: Array
    """Of the words that point to them."""


class NativeRoots(NamedTuple):
    variables: Roots
    jvm: Roots
    """The JVM's own variables."""
    others: Roots
    """Stacks and mappings, where a pointer is often left over from long ago."""


def find_roots(pages: Pages, survey: Survey, libraries: Libraries, blocks: Blocks) -> NativeRoots:
    variables: list[tuple[int, int]] = []
    jvm, others = [], list(blocks.unread)
    for area in survey.areas:
        library = libraries.at(area.start)
        # The agent knows of sampled blocks, and the Java heap has its dump.
        if area.is_malloc or area.owner in ("agent", "java-heap"):
            continue
        if library and library.name == JVM:
            jvm.append((area.start, area.end))
        elif library:
            variables += _without((area.start, area.end), survey.main_arena)
        elif not area.is_file or (area.is_writable and not area.is_shared):
            others.append((area.start, area.end))
    shared = {area.start for area in survey.areas if area.is_shared}
    return NativeRoots(*(_search(pages, blocks, each, shared) for each in (variables, jvm, others)))


def _without(whole: tuple[int, int], hole: tuple[int, int]) -> Iterator[tuple[int, int]]:
    start, end = whole
    parts = ((start, min(end, hole[0])), (max(start, hole[1]), end))
    return (each for each in parts if each[0] < each[1])


def _search(pages: Pages, blocks: Blocks, ranges: list[tuple[int, int]], shared: set[int]) -> Roots:
    found, addresses = [np.empty(0, np.uint32)], [words([])]
    if len(blocks.starts):
        lowest = blocks.starts[0]
        extent = blocks.starts[-1] + np.uint64(blocks.size(-1)) - lowest
        for start, end in ranges:
            for address, run in pages.runs(start, end, of_files=start in shared):
                places = np.flatnonzero(run - lowest < extent)
                nodes = blocks.locate(run[places])
                nodes[blocks.is_last_word(run[places], nodes)] = NO_NODE
                nodes, firsts = np.unique(nodes, return_index=True)
                found.append(nodes[nodes != NO_NODE])
                addresses.append(words(address + 8 * places[firsts[nodes != NO_NODE]]))
    return Roots(np.concatenate(found), np.concatenate(addresses))
