// Numbers the objects of a heap dump. Their ids are addresses that lie close together, so a bit for
// each possible one takes about a byte for each object, where a table would take twelve.
#pragma once

#include "list.h"

// cffi: begin
struct jfr_ids {
    struct jfr_list pages;
    struct jfr_list table; // For each hash, a page's index plus one.
    size_t last_page;
};

// Once all are added. Gives their count.
size_t jfr_ids_number(struct jfr_ids *ids);
// JFR_NO_NODE for an id that was not added, as is one that a dead object refers to.
uint32_t jfr_ids_find(struct jfr_ids *ids, uint64_t id);
// cffi: end

// False without memory.
bool ids_add(struct jfr_ids *ids, uint64_t id);
