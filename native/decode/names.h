// Declares for Python what the decoder shares with the agent, whose short_name.h describes it.
#pragma once

// cffi: begin
const char *shorten_name(char *name);
// cffi: end
