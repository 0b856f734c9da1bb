// calm BYTES_A_SECOND JITTER FROM_SECOND: prints when a paced job runs in a simulated hour.
#include "process/calm.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    struct pace pace = {0};
    struct watched_total total = {0};
    int64_t moved_at = 0;
    for (int64_t second = 1; count == 4 && second <= 3600; second++) {
        int64_t now = second * SECOND;
        int64_t grown = second > atol(arguments[3]) ? second - atol(arguments[3]) : 0;
        int64_t bytes = (1 << 30) + grown * atol(arguments[1]) + second % 7 * atol(arguments[2]);
        moved_at = total_has_moved(&total, bytes, bytes) ? now : moved_at;
        if (calm_is_due(&pace, now, SECOND, moved_at)) {
            pace_charge(&pace, now, MILLISECOND, 500);
            printf("%lld\n", (long long)second);
        }
    }
    return count != 4;
}
