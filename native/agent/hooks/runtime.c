// The hooks on starting a thread and on defining a class.
#include "classes/classes.h"
#include "hooks/forward.h"
#include "threads/threads.h"

typedef void *define_function(void *env, const char *name, void *loader, const void *bytes,
                              int32_t size, void *domain, const char *source);
typedef void *lookup_define_function(void *env, void *lookup, const char *name, const void *bytes,
                                     int32_t size, void *domain, uint8_t initializes, int32_t flags,
                                     void *data);

HOOK int hook_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument) {
    int error =
        REAL(pthread_create, __typeof__(pthread_create))(thread, attributes, routine, argument);
    if (error == 0 && this_thread.guard == GUARD_NONE) {
        threads_started(thread, (uintptr_t)routine, (uintptr_t)argument);
    }
    return error;
}

HOOK void *hook_define_class(void *env, const char *name, void *loader, const void *bytes,
                             int32_t size, void *domain, const char *source) {
    void *defined =
        REAL(define_class, define_function)(env, name, loader, bytes, size, domain, source);
    classes_defined(FUNCTION_define_class, (uintptr_t)defined, size);
    return defined;
}

HOOK void *hook_lookup_define_class(void *env, void *lookup, const char *name, const void *bytes,
                                    int32_t size, void *domain, uint8_t initializes, int32_t flags,
                                    void *data) {
    void *defined = REAL(lookup_define_class, lookup_define_function)(
        env, lookup, name, bytes, size, domain, initializes, flags, data);
    classes_defined(FUNCTION_lookup_define_class, (uintptr_t)defined, size);
    return defined;
}
