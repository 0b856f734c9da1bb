"""The agent declares the functions of JNI and JVMTI itself. The JDKs' headers must agree."""

from tests.support import each_jdk, run
from tools.build.agent import SOURCES

CHECKS = """
#include <jvmti.h>
#include <stddef.h>
#include "jvmti/functions.h"
typedef struct JNIInvokeInterface_ vm_table;
typedef struct JNINativeInterface_ jni_table;
typedef struct jvmtiInterface_1_ jvmti_table;
#define CHECK(table, name, place, ...) \\
    _Static_assert(offsetof(table##_table, name) == (place) * sizeof(void *), #name);
JAVA_FUNCTIONS(CHECK)
JAVA_BARE_FUNCTIONS(CHECK)
_Static_assert(offsetof(jvmtiEventCallbacks, ClassFileLoadHook) ==
               (JAVA_EVENT_CLASS_FILE_LOAD_HOOK - JAVA_EVENT_VM_INIT) * sizeof(void *), "");
int main(void) {
    union { jvmtiCapabilities named; uint64_t bits[2]; } can = {
        .named = {.can_tag_objects = 1, .can_retransform_classes = 1}};
    return can.bits[0] != (1UL << JAVA_CAN_TAG_OBJECTS | 1UL << JAVA_CAN_RETRANSFORM_CLASSES);
}
"""


@each_jdk(8, 25)
def test_every_function_is_in_its_place(jdk, tmp_path):
    (tmp_path / "checks.c").write_text(CHECKS)
    headers = jdk.java.parent.parent / "include"
    run(["cc", f"-I{SOURCES}", f"-I{headers}", f"-I{headers}/linux", "checks.c"], cwd=tmp_path)
    assert run([tmp_path / "a.out"]).returncode == 0
