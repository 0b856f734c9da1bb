"""What a recording may ask of the reader. Each limit is far above what real recordings hold."""

#: One event or checkpoint, in bytes. All the checkpoints of one chunk share this limit too.
MAX_EVENT_BYTES = 1 << 30
#: Numbers and characters in one event or constant; three for each constant of a checkpoint.
MAX_VALUES = 1 << 24
#: Checkpoints in one chunk.
MAX_CHECKPOINTS = 1 << 20
MAX_METADATA_BYTES = 4 << 20
MAX_TYPES = 1 << 16
#: Fields of one type.
MAX_FIELDS = 4096
#: A chain of constants that only stand for one another, such as pooled strings.
MAX_INDIRECTION = 32
#: Things that only look like a header, between two real ones. The JDK leaves one a second.
MAX_FALSE_HEADERS = 1 << 17
#: Places of damage in one file, beyond which the reader gives up.
MAX_DAMAGE = 1000

#: Compressed input may grow by this factor, and by FREE_EXPANSION_BYTES whatever its size.
MAX_EXPANSION = 100
FREE_EXPANSION_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 64 << 30
MAX_ZIP_MEMBERS = 10_000
