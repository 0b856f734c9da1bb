#include "hooks/forward.h"

#include <errno.h>
#include <string.h>

void forward_trace(enum function function, struct arguments arguments, size_t size, void *block,
                   int error) {
    struct traced_call call = {
        .function = function, .size = size, .result = (uintptr_t)block, .error = error};
    memcpy(call.arguments, arguments.values, sizeof arguments.values);
    if (error == 0 && block == NULL && size > 0) {
        call.error = errno != 0 ? errno : ENOMEM;
    }
    trace_call(&call);
}
