// Keeps the tables of samples, and turns each batch of them into their kinds' events.
#pragma once

#include "base/part.h"

extern const struct part resources_part;
