// The way into the agent from its jar.
#include "base/compiler.h"
#include "control/entry.h"
#include "jvmti/functions.h"
#include "options/options.h"

#include <string.h>

enum {
    REPLY_SIZE = 16 << 10
};

// `request` has no NUL at its end. Gives the length of the reply, or -1 if that did not fit.
EXPORTED int32_t Java_jfrrecorder_Agent_command(java_table jni, java_ref type, java_ref request,
                                                java_ref reply) {
    (void)type;
    char text[OPTIONS_TEXT_SIZE + sizeof "start "] = "";
    char answer[REPLY_SIZE] = "";
    int32_t length = JAVA(jni, GetArrayLength, request);
    length = length < (int32_t)sizeof text ? length : (int32_t)sizeof text - 1; // Still too long.
    JAVA(jni, GetByteArrayRegion, request, 0, length, text);
    jfr_recorder_command(text, -1, answer, sizeof answer);
    length = (int32_t)strnlen(answer, sizeof answer);
    JAVA(jni, SetByteArrayRegion, reply, 0, length, answer);
    return java_threw(jni) ? -1 : length;
}
