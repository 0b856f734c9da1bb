// Lines on the program's standard error, for a recording that has no `recorder` beside it to pass
// on bad news. They go only to the file that was standard error when the agent came: a program may
// close descriptor 2, and its next file then gets that number. The caller holds the control lock.
#pragma once

// "jfr-recorder: MESSAGE", from a thread of the program.
void messages_say(const char *message);
// From now on the running recording's notices are said, and its failure. While the agent's
// threads are paused.
void messages_follow_recording(void);
void messages_report_news(void);
