#include "graph.h"

// Only nodes with edges wait in the frontier, so the leaves of a wide array cost no memory.
static bool expand(struct jfr_graph *graph, uint32_t node, uint32_t mark) {
    uint32_t at = graph->slots[node];
    graph->slots[node] = mark;
    for (bool goes_on = at != JFR_NO_EDGES; goes_on; at++) {
        uint32_t child = graph->edges[at] & ~JFR_LAST_EDGE;
        goes_on = child == graph->edges[at];
        if (child == JFR_NO_NODE || graph->parents[child] != JFR_NO_NODE) {
            continue;
        }
        graph->parents[child] = node;
        if (graph->slots[child] == JFR_NO_EDGES) {
            graph->slots[child] = mark + graph->step;
        } else if (!list_add_32(&graph->frontier, child)) {
            return false;
        }
    }
    return true;
}

bool jfr_graph_spread(struct jfr_graph *graph, size_t levels) {
    for (; levels > 0 && graph->frontier.count > 0; levels--) {
        struct jfr_list level = graph->frontier;
        graph->frontier = graph->spare;
        graph->frontier.count = 0;
        graph->spare = level;
        const uint32_t *nodes = level.items;
        for (size_t i = 0; i < level.count; i++) {
            if (!expand(graph, nodes[i], graph->slots[graph->parents[nodes[i]]] + graph->step)) {
                return false;
            }
        }
    }
    return true;
}

// All are claimed before any is expanded, so that no root becomes the child of another.
static bool seed_together(struct jfr_graph *graph, const uint32_t *nodes, const uint32_t *parents,
                          const uint32_t *marks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (graph->parents[nodes[i]] == JFR_NO_NODE) {
            graph->parents[nodes[i]] = JFR_LAST_EDGE;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (graph->parents[nodes[i]] == JFR_LAST_EDGE) {
            graph->parents[nodes[i]] = parents[i];
            if (!expand(graph, nodes[i], marks[i])) {
                return false;
            }
        }
    }
    return true;
}

bool jfr_graph_seed(struct jfr_graph *graph, const uint32_t *nodes, const uint32_t *parents,
                    const uint32_t *marks, size_t count, bool one_by_one) {
    if (!one_by_one) {
        return seed_together(graph, nodes, parents, marks, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (!seed_together(graph, &nodes[i], &parents[i], &marks[i], 1) ||
            !jfr_graph_spread(graph, SIZE_MAX)) {
            return false;
        }
    }
    return true;
}

uint32_t jfr_graph_above(uint32_t *parents, const uint32_t *kinds, uint32_t node) {
    uint32_t first = parents[node];
    if (first >= JFR_BARRED) {
        return JFR_NO_NODE;
    }
    uint32_t top = first;
    while (parents[top] < JFR_BARRED && kinds[parents[top]] == kinds[first]) {
        top = parents[top];
    }
    for (uint32_t at = first; at != top;) {
        uint32_t next = parents[at];
        parents[at] = top;
        at = next;
    }
    return top;
}
