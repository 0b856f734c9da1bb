// Takes two locks in the stated order, or with any argument in the opposite one.
#include "base/lock.h"

#include <stdio.h>

int main(int argc, char **argv) {
    (void)argv;
    lock_acquire(argc == 1 ? LOCK_LEDGER : LOCK_NOTICES);
    lock_acquire(argc == 1 ? LOCK_NOTICES : LOCK_LEDGER);
    puts("ok");
}
