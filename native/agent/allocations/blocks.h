// The kind of resource that malloc and its kin hand out. A block's key is its address.
#pragma once

#include "resources/resource.h"

extern INTERNAL struct resource malloc_blocks;
