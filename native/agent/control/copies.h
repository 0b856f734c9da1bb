// A process may load the agent from two paths. Two that recorded would hook each other, so the
// first in the loader's list does all the work. Takes the loader's lock.
#pragma once

// That copy's function of this name; NULL when this copy is the first.
void *first_copys(const char *function);
