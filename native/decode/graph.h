// Shortest paths from roots, through malloc's blocks or Java's objects. It keeps eight bytes for
// each node and four for each edge.
#pragma once

#include "list.h"

// cffi: begin
// No node has one of these numbers.
#define JFR_NO_NODE 0x7FFFFFFF
#define JFR_ROOT 0x7FFFFFFE
#define JFR_BARRED 0x7FFFFFFD
// Set in the last edge of a node.
#define JFR_LAST_EDGE 0x80000000
#define JFR_NO_EDGES 0xFFFFFFFF

struct jfr_graph {
    // The index of each node's first edge. Once the node is reached, its mark takes that place.
    uint32_t *slots;
    const uint32_t *edges;
    // JFR_NO_NODE until the node is reached. One that is JFR_BARRED is never entered.
    uint32_t *parents;
    // What a node's mark adds to that of its parent.
    uint32_t step;
    struct jfr_list frontier;
    struct jfr_list spare;
};

// Each is false without memory.

// Makes roots of those nodes that are not reached yet, and reaches their children. With
// `one_by_one`, each takes all that it leads to before the next is tried.
bool jfr_graph_seed(struct jfr_graph *graph, const uint32_t *nodes, const uint32_t *parents,
                    const uint32_t *marks, size_t count, bool one_by_one);
bool jfr_graph_spread(struct jfr_graph *graph, size_t levels);
// The node's parent or, where that is one of a run of the same kind, as in a linked list, the first
// of the run. It shortens the run on its way, so that no list is walked twice.
uint32_t jfr_graph_above(uint32_t *parents, const uint32_t *kinds, uint32_t node);
// cffi: end
