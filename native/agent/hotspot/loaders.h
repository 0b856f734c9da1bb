// Classes as they are defined, and the JVM's list of loaders. See hotspot.h.
#pragma once

// For vm_discover.
void loaders_read_layout(void);
