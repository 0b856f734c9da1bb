// Skipping varints in bulk ends where reading them one by one does, and fails when that does.
#include "cursor.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    srand(1);
    for (int round = 0; round < 200000; round++) {
        size_t size = (size_t)rand() % 48;
        uint8_t *bytes = malloc(size + 1);
        int share_going_on = rand() % 101;
        for (size_t i = 0; i < size; i++) {
            bytes[i + 1] = (uint8_t)(rand() % 128 | (rand() % 100 < share_going_on) << 7);
        }
        struct cursor singly = {bytes + 1, bytes + 1 + size, false}, in_bulk = singly;
        int count = rand() % 24;
        for (int i = 0; i < count; i++) {
            cursor_varint(&singly);
        }
        cursor_skip_varints(&in_bulk, (uint64_t)count);
        bool agree = singly.at == in_bulk.at && singly.failed == in_bulk.failed;
        free(bytes);
        if (!agree) {
            printf("they differ in round %d\n", round);
            return 1;
        }
    }
    puts("they agree");
    return 0;
}
