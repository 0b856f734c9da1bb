// Notices a native thread that never deletes its JNI local references. See hotspot.h.
#pragma once

// While no walk runs.
void local_references_start(void);
