# What jfr-read knows of Java libraries. `--libraries FILE` adds a file of the same form, which
# docs/jfr-read.md describes.

# Libraries that wrap native code. Their caller says more than they do.
bindings: [
  com.aayushatharva.brotli4j, com.github.luben, com.kenai.jffi, io.netty, jnr, net.jpountz,
  org.agrona, org.apache.arrow, org.bytedeco, org.conscrypt, org.fusesource.leveldbjni,
  org.lmdbjava, org.lwjgl, org.rocksdb, org.sqlite, org.xerial.snappy,
]

# Other code that is not the user's.
packages: [
  # Languages
  clojure, groovy, kotlinx, org.codehaus, org.graalvm, org.jruby, org.python, com.oracle,
  # Servers and frameworks
  akka, cats, com.linecorp.armeria, com.twitter, io.dropwizard, io.grpc, io.helidon, io.javalin,
  io.ktor, io.micronaut, io.quarkus, io.reactivex, io.smallrye, io.undertow, io.vertx, jakarta,
  org.apache, org.eclipse, org.glassfish, org.jboss, org.springframework, org.wildfly, org.xnio,
  play.api, play.core, reactor, zio,
  # Data stores and their clients
  com.datastax, com.hazelcast, com.mongodb, com.mysql, com.zaxxer, io.confluent, io.lettuce,
  io.trino, net.openhft, oracle, org.duckdb, org.ehcache, org.elasticsearch, org.h2, org.hibernate,
  org.jooq, org.mariadb, org.mybatis, org.opensearch, org.postgresql, org.redisson,
  org.terracotta, redis.clients,
  # Formats, images and models
  ai.djl, ai.onnxruntime, com.fasterxml, com.itextpdf, com.twelvemonkeys, io.airlift, org.nd4j,
  org.opencv, org.tensorflow, org.yaml, tools.jackson,
  # Clients and utilities
  com.amazonaws, com.azure, com.github.benmanes, com.google.api, com.google.cloud,
  com.google.common, com.google.gson, com.google.inject, com.google.protobuf, feign,
  io.github.resilience4j, net.bytebuddy, okhttp3, okio, org.aspectj, org.bouncycastle, org.quartz,
  retrofit2, software.amazon,
  # Logging and monitoring
  ch.qos.logback, com.newrelic, datadog, io.micrometer, io.opentelemetry, io.prometheus, org.slf4j,
  # Launchers and test runners
  com.intellij, junit, org.gradle, org.junit, org.mockito, org.openjdk, org.scalatest, org.testng,
  picocli, sbt, worker.org.gradle,
]

# The first cause that matches any frame of a stack wins, so the specific ones come first.
causes:
  nio-buffers:
    name: NIO's temporary direct buffers
    frames: [sun.nio.ch.Util.getTemporaryDirectBuffer]
    advice: >
      Each thread keeps a direct copy of the largest heap buffer that it has read or written. Set
      -Djdk.nio.maxCachedBufferSize=262144, or do I/O in smaller pieces.
  netty-pool:
    name: Netty's buffer pool
    frames: ["*netty*.buffer.PoolArena", "*netty*.buffer.AdaptivePoolingAllocator"]
    advice: The pool keeps its chunks for reuse, and levels off if every ByteBuf is released.
    remedy: >
      If it does not, record with the option pools to find the missing release(), as recorder
      diagnose does by itself.
    pool: true
  zlib:
    name: zlib streams
    frames: [java.util.zip.Deflater., java.util.zip.Inflater., Java_java_util_zip_??flater_]
    remedy: >
      Close each GZIP, Zip, Deflater or Inflater stream with try-with-resources, and call end() on
      a Deflater or Inflater that you made yourself.
  direct-buffers:
    name: direct buffers
    frames: [java.nio.DirectByteBuffer.<init>, java.nio.ByteBuffer.allocateDirect]
    advice: A direct buffer is freed only when its ByteBuffer is collected.
    remedy: Drop the references to it or reuse it, and bound the total with -XX:MaxDirectMemorySize.
  jni-strings:
    name: JNI strings
    frames: [jni_GetString*Chars, checked_jni_GetString*Chars]
    remedy: >
      Pair each GetStringUTFChars with ReleaseStringUTFChars, and each GetStringChars with
      ReleaseStringChars, on error paths too.
  jni-arrays:
    name: JNI array copies
    frames: [jni_Get*ArrayElements, checked_jni_Get*ArrayElements]
    remedy: >
      Pair each Get<Type>ArrayElements with Release<Type>ArrayElements in mode 0 or JNI_ABORT;
      JNI_COMMIT does not free the copy.

  rocksdb-memtables:
    name: RocksDB memtables
    frames:
      - "rocksdb::MemTable::Add"
      - "rocksdb::MemTable::MemTable"
      - "rocksdb::MemTableInserter::"
      - "rocksdb::ColumnFamilyData::ConstructNewMemtable"
    advice: >
      Memtables grow to write_buffer_size times max_write_buffer_number for each column family.
      One that has been flushed stays for as long as an iterator from its time is open.
    held_by: [rocksdb-iterators]
    bounded: true
  rocksdb-blocks:
    name: RocksDB's block cache
    frames:
      - "rocksdb::BlockFetcher::"
      - "rocksdb::BlockBasedTable::RetrieveBlock"
      - "rocksdb::BlockBasedTable::MaybeReadBlockAndLoadToCache"
    advice: >
      The cache grows to its configured size. It passes that only by the blocks that open
      iterators and tables hold.
    bounded: true
    held_by: [rocksdb-iterators]
    partly_held: true
  rocksdb-tables:
    name: RocksDB's open tables
    frames: ["rocksdb::TableCache::FindTable"]
    advice: Each file that is open has a reader. max_open_files bounds their number.
    bounded: true
    held_by: [rocksdb-iterators]
    partly_held: true
  rocksdb-positions:
    name: RocksDB handles
    frames: [org.rocksdb.AbstractRocksIterator.]
    remedy: Close every iterator, or whatever wraps it.
    held_by: [rocksdb-iterators]
  rocksdb-iterators:
    name: RocksDB handles
    frames: [org.rocksdb.*.newIterator, org.rocksdb.*.getIterator, org.rocksdb.*Iterator.]
    remedy: >
      Close every iterator, or whatever wraps it. No collection frees one, and it keeps alive the
      memtables and files that the database had when it was opened.
  rocksdb-statistics-handles:
    name: RocksDB handles
    frames: [org.rocksdb.Options.statistics, org.rocksdb.DBOptions.statistics]
    remedy: >
      Each call of statistics() returns a new handle, which keeps the Statistics alive. Close it.
  rocksdb-statistics:
    name: RocksDB statistics
    frames: [org.rocksdb.Statistics.<init>]
    remedy: >
      A Statistics is freed with its last handle. Close it, the options and databases that use it,
      and the new handle that each call of options.statistics() returns.
    held_by: [rocksdb-statistics-handles]
  rocksdb-handles:
    name: RocksDB handles
    frames: [org.rocksdb.*.<init>, org.rocksdb.*.open, org.rocksdb.*.getSnapshot]
    remedy: >
      Close every database, batch and options object, and release every snapshot. No collection
      frees them.
  rocksdb-versions:
    name: RocksDB's lists of files
    frames: ["rocksdb::VersionSet::LogAndApply", "rocksdb::SuperVersion", "rocksdb::FlushJob::"]
    advice: Each flush makes a new list. An old one stays while an iterator from its time is open.
    held_by: [rocksdb-iterators]
  rocksdb:
    name: RocksDB's own memory
    frames: [org.rocksdb., Java_org_rocksdb_]

  leveldb-memtables:
    name: LevelDB memtables
    frames: ["leveldb::MemTable::Add"]
    advice: >
      There are at most two of write_buffer_size, and those that an open iterator still holds.
    held_by: [leveldb-iterators]
    bounded: true
  leveldb-iterators:
    name: LevelDB iterators
    frames: ["leveldb::DBImpl::NewIterator", "leveldb::DBImpl::NewInternalIterator"]
    remedy: >
      Close every iterator. It keeps alive the memtables and files that the database had when it
      was opened.

  zstd:
    name: zstd contexts
    frames: [com.github.luben.zstd.]
    remedy: Close every zstd stream, context and dictionary.
  sqlite:
    name: SQLite handles
    frames: [org.sqlite.]
    advice: The page cache grows only to PRAGMA cache_size.
    remedy: Close every Statement, ResultSet and Connection.
  duckdb-eviction:
    name: DuckDB's eviction queue
    frames: ["duckdb::EvictionQueue::", "duckdb::BufferPool::AddToEvictionQueue"]
    advice: It is purged of dead entries every few thousand insertions.
    bounded: true
  duckdb-chunks:
    name: DuckDB results
    frames: [org.duckdb.DuckDBResultSet.fetchChunk, org.duckdb.DuckDBResultSet.next]
    remedy: Close every ResultSet and Statement.
    held_by: [duckdb-results]
  duckdb-results:
    name: DuckDB results
    frames: [org.duckdb.DuckDBPreparedStatement., org.duckdb.DuckDBResultSet.]
    advice: Tables and cached pages grow only to memory_limit.
    remedy: A query's whole result stays until it is closed. Close every ResultSet and Statement.
  jna-arguments:
    name: JNA's copies of arguments
    frames: [com.sun.jna.Function.convertArgument]
    advice: JNA copies each String argument into memory that only a collection frees.
    remedy: Pass a byte[], or a Memory that you reuse.
  jna-memory:
    name: JNA memory
    frames: [com.sun.jna.Memory.<init>]
    remedy: Close each Memory, or it stays until it is collected.
  jna-calls:
    name: native calls through JNA
    frames: [com.sun.jna.Native.invoke, com.sun.jna.Native.malloc, com.sun.jna.Function.invoke]
    remedy: >
      JNA never frees what a C function returns. Declare the result as a Pointer, not a String, and
      pass it to the library's own free function.
  foreign-segments:
    name: foreign memory segments
    frames:
      - jdk.internal.foreign.*Arena*.
      - jdk.internal.foreign.SegmentFactories.
      - jdk.internal.foreign.NativeMemorySegmentImpl.
    remedy: >
      Close the Arena. The global one never frees, and an automatic one only after a collection.

  # jfr/judge/causes.py and the tracker of mappings choose among these.
  compiler-arenas:
    name: JIT compiler arenas
    frames: ["Compile::", "CompileBroker::", "Compilation::", "C2Compiler::"]
    advice: >
      This is JVM-internal memory that a compiler thread needs while it compiles, and is pooled for
      a few seconds after. If the spikes hurt, find the method with -XX:+PrintCompilation and
      exclude it with -XX:CompileCommand, or lower -XX:CICompilerCount.
  monitors:
    name: the JVM's monitors
    frames:
      - "*Synchronizer::inflate"
      - "*Synchronizer::get_or_insert_monitor"
      - "ObjectSynchronizer::omAlloc"
      - "ObjectSynchronizer::om_alloc"
      - "ObjectMonitor::operator new"
    advice: >
      The JVM makes a monitor for each object that is waited on, contended, or hashed while locked,
      and frees idle ones only from time to time.
    remedy: >
      From JDK 15, set -XX:+UnlockDiagnosticVMOptions -XX:GuaranteedAsyncDeflationInterval=60000,
      or where the JVM lacks that flag, -XX:MonitorUsedDeflationThreshold=10. Or lock fewer,
      longer-lived objects.
  interned-strings:
    name: interned strings
    frames: ["StringTable::"]
    advice: The JVM's table has an entry for each interned string, until that string is collected.
    remedy: >
      Do not intern values that keep changing, or drop the references to them. jcmd PID
      VM.stringtable counts them.
  symbols:
    name: the JVM's symbols
    frames: ["SymbolTable::"]
    advice: The JVM keeps a symbol for each name in a class, and for each name that is looked up.
    remedy: >
      Stop making up new names for classes, methods or lookups, or let their classes be unloaded.
      jcmd PID VM.symboltable counts them.
  jni-global-references:
    name: JNI global references
    frames: [jni_New*GlobalRef, checked_jni_New*GlobalRef]
    advice: Each keeps its place in the JVM's table, and a strong one also its object.
    remedy: >
      Pair each NewGlobalRef with DeleteGlobalRef, and each NewWeakGlobalRef with
      DeleteWeakGlobalRef. The end of jcmd PID Thread.print counts them.
  jni-local-references:
    name: JNI local references
    frames: ["JNIHandleBlock::allocate_block"]
    advice: >
      A native thread that stays attached keeps each local reference, and its object, until it
      deletes it or pops a frame. So does a native method until it returns.
    remedy: >
      Call DeleteLocalRef on each, or put PushLocalFrame and PopLocalFrame around each round.
  jvm-internal:
    name: JVM-internal memory
    advice: >
      The JVM allocated this for itself. If it keeps growing, start the JVM with
      -XX:NativeMemoryTracking=summary and compare two runs of jcmd PID VM.native_memory.
  mapped-files:
    name: mapped files
    advice: >
      Closing or deleting a file does not unmap it, and a deleted file keeps its disk space. Java
      unmaps a MappedByteBuffer only when it is collected: drop the references, or map into an
      Arena and close that. In C, call munmap.
  anonymous-mappings:
    name: anonymous mappings
    advice: >
      Pair each mmap with a munmap of its whole length. If this is a library's own allocator, look
      at what the library is asked to keep. Only the pages that were touched are resident.
