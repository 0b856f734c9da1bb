"""Every number that decides a verdict, with its reason. `./dev stress verdicts` tests them."""

_KIB, _MIB = 1 << 10, 1 << 20

# When growth is established

#: Lasting growth must be this many times likelier than a warm-up, for each series that is tested.
#: A warm-up reaches such odds at most once in 20 times, and in practice far less often.
ODDS = 20
#: The totals that are tested: the allocator's, and the nine parts of RSS.
TOTALS_TESTED = 10
#: The warm-up that growth is tested against slows by e to this power, so 98% of it is over.
WARM_UP_DECAY = 4.0
#: Fewer separate gains than this are single events, however they are spaced.
LEAST_GAINS = 4
#: So are gains whose three longest waits take this share of the time: they are three bursts.
QUIET_SHARE = 2 / 3
#: Bytes count as lasting from the age beyond which at most this share as many were freed.
#: So a few long-lived blocks cannot hide a leak, nor add more than this share to its rate.
FREED_SHARE = 0.1
#: Growth must span this share of the recording, but a minute is enough. Less is a burst.
YOUNG_SHARE, YOUNG_SECONDS = 0.2, 60.0
#: Leaks follow the load, which pauses. Growth that rests for the first of these shares of its span
#: is in doubt, and after the second it has stopped.
PAUSED_SHARE, STOPPED_SHARE = 0.15, 0.3
#: Two figures of one thing agree within this factor: a site's rate and the allocator's, say.
#: They are measured in different ways and over different times, so no closer match is asked.
AGREEMENT = 2.0
#: A difference of this many standard deviations is no sampling noise.
SIGMAS = 3.0

# When growth matters

#: 84 MiB a day, which most services outlive between two releases.
MATTERS_BYTES_PER_SECOND = _KIB
#: Or this share of what a site allocates, since its samples cannot resolve much less.
MATTERS_SHARE = 0.1
#: A slower leak matters if it is of blocks this small: a handle stands for more than its bytes.
HANDLE_BYTES = 256
#: A total that gains less has only touched a few more pages of what it had.
LEAST_TOTAL_GAIN = 256 * _KIB
#: With this many samples a leak is found 19 times in 20. Sites with fewer are also judged together.
ENOUGH_SAMPLES = 30

# What is known of the JVM

#: It loads and compiles for minutes, and sweeps its monitors and tables only every minute or so.
JVM_CYCLE_SECONDS = 300.0
#: Metaspace and compiled code that gain less within that time are only warming up.
JVM_WARM_UP_BYTES = 16 * _MIB
#: The same for a site of the JVM's that is no known table. A collector's own can swing by much.
JVM_SWING_BYTES = 256 * _MIB
#: libc keeps about this many stacks for reuse, and the JVM starts as many threads on demand.
SPARE_STACKS = 16
#: An idle Java thread has under half of this resident.
DEEP_STACK_BYTES = 256 * _KIB
#: Fewer new threads are what any library starts on demand. Common pools stop short of the second.
FEW_THREADS, LARGEST_POOL = 16, 256
#: Warm-up loads a class once, or once for each of a few applications. It does generate classes that
#: differ only in a number, for reflection and method handles, but by the hundred.
FEW_COPIES, MOST_GENERATED_CLASSES = 8, 2000
#: Where no cleaner thread frees them, blocks wait for collections if this share is freed right
#: after one. Of blocks that only happen to live through collections, a quarter are.
PROMPT_SHARE = 0.75

# What the joined answer says

#: A recording that could miss a leak of this rate, 2.5 GiB a day, does not say that there is none.
SLOWEST_TO_RULE_OUT = 30 * _KIB
#: In less time a cache that fills looks like a leak, and a leak that follows the load may rest.
LEAST_SECONDS = 10.0
#: Growth that is bounded, or not established, is worth a finding from this size on. Every program
#: touches a few more pages of its libraries, and leaves a few freed ones with the allocator.
NOTABLE_BYTES = 4 * _MIB
#: A finding is left out beside one that is this many times larger, and at least as grave.
DWARFED = 20
#: Blocks of under a page are resident, since the allocator writes a header beside each.
PAGE_BYTES = 4 * _KIB
#: What an allocator adds to a block: a header, and its rounding up to a size class.
HEADER_BYTES, ROUNDING_SHARE = 16, 0.25
