#include "pools/stacks.h"

#include "constants/table.h"
#include "pools/probes.h"

#include <string.h>

enum {
    // A stack with a frame on top is copied on the thread's own stack.
    DEEPEST_RECEIVED = 512,
    ACCESS_PUBLIC = 1,
};

static size_t depth_of(constant_ref stack) {
    return stack != NO_CONSTANT ? table_at(stack)->size / sizeof(constant_ref) : 0;
}

// Empty for a native frame.
static const char *class_at(constant_ref stack, size_t depth) {
    const struct frame_content *frame = (void *)table_at(table_at(stack)->content[depth])->content;
    const struct method_content *method = (void *)table_at(frame->method)->content;
    const struct constant *type = table_at(method->type);
    return type->kind == KIND_CLASS ? (const char *)table_at(type->content[0])->content : "";
}

constant_ref pool_stack_trimmed(constant_ref stack) {
    size_t depth = depth_of(stack);
    size_t first = 0;
    while (first < depth &&
           (!*class_at(stack, first) || strcmp(class_at(stack, first), HELPER_CLASS) == 0)) {
        first++;
    }
    return first == depth ? NO_CONSTANT
                          : constants_stack(table_at(stack)->content + first, depth - first,
                                            constants_stack_is_truncated(stack));
}

static bool begins_with(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

bool pool_stack_is_nettys(constant_ref stack) {
    for (size_t i = 0; i < depth_of(stack); i++) {
        const char *name = class_at(stack, i);
        if (strstr(name, "netty/") == NULL) {
            if (*name && !begins_with(name, "java/") && !begins_with(name, "jdk/") &&
                !begins_with(name, "sun/")) {
                return false;
            }
        } else if (strstr(name, "ChannelHandlerContext") || strstr(name, "EventExecutor")) {
            return true;
        }
    }
    return false;
}

constant_ref pool_stack_received_by(constant_ref stack, const char *handler, size_t length) {
    static const char name[] = "<received>";
    static const char descriptor[] = "(Ljava/lang/Object;)V";
    constant_ref method = constants_method(
        constants_class(handler, length, ACCESS_PUBLIC), constants_symbol(name, sizeof name - 1),
        constants_symbol(descriptor, sizeof descriptor - 1), ACCESS_PUBLIC, false);
    constant_ref frames[DEEPEST_RECEIVED] = {constants_frame(method, -1, -1, FRAME_INTERPRETED)};
    if (frames[0] == NO_CONSTANT || stack == NO_CONSTANT) {
        return NO_CONSTANT;
    }
    size_t kept = depth_of(stack) < DEEPEST_RECEIVED ? depth_of(stack) : DEEPEST_RECEIVED - 1;
    memcpy(frames + 1, table_at(stack)->content, kept * sizeof *frames);
    return constants_stack(frames, kept + 1,
                           kept < depth_of(stack) || constants_stack_is_truncated(stack));
}
