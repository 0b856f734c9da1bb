// A JVMTI agent that makes the JVM's tables wrong, as if its structures had changed under them.
// "TYPE::FIELD=N" adds N to a field's listed offset, or to the value of a static int.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uintptr_t exported(const char *name) {
    return *(uintptr_t *)dlsym(RTLD_DEFAULT, name);
}

static void *column(uintptr_t row, const char *name) {
    return (void *)(row + exported(name));
}

int Agent_OnLoad(void *vm, char *options, void *reserved) {
    for (uintptr_t row = exported("gHotSpotVMStructs");;
         row += exported("gHotSpotVMStructEntryArrayStride")) {
        const char *type = *(char **)column(row, "gHotSpotVMStructEntryTypeNameOffset");
        const char *field = *(char **)column(row, "gHotSpotVMStructEntryFieldNameOffset");
        if (!type) {
            return 1;
        }
        char name[200];
        int length = snprintf(name, sizeof name, "%s::%s=", type, field);
        if (strncmp(options, name, length) == 0) {
            int *address = *(int **)column(row, "gHotSpotVMStructEntryAddressOffset");
            int *offset = column(row, "gHotSpotVMStructEntryOffsetOffset");
            *(address ? address : offset) += atoi(options + length);
            return 0;
        }
    }
}
