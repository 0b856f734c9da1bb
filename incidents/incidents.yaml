# The pairs of the incident suite. docs/development.md describes the fields.

# Each JVM gets these flags first. A heap that is touched at the start leaves RSS level unless
# something outside the heap grows.
flags: [-Xms96m, -Xmx96m, -XX:+AlwaysPreTouch, -XX:TieredStopAtLevel=1, -XX:MaxDirectMemorySize=2g]

# Sets of flags that several pairs use.
profiles:
  # As most JVMs run: the heap and the compiled code still warm up during the recording.
  - &untuned [-Xms16m, -Xmx256m, -XX:-AlwaysPreTouch, -XX:TieredStopAtLevel=4]
  # Collections are minutes apart, so whatever waits for one piles up.
  - &rare-collections [-Xms256m, -Xmx256m, -Xmn224m, -XX:+UseSerialGC, -XX:MetaspaceSize=128m]
  - &open-nio [--add-opens=java.base/java.nio=ALL-UNNAMED, --add-opens=java.base/sun.nio.ch=ALL-UNNAMED]

incidents:
  # Faults of kinds that are well known.
  arrow-batches:
    program: ArrowBatches
    jars: [org.apache.arrow:arrow-vector:17.0.0, org.apache.arrow:arrow-memory-unsafe:17.0.0]
    flags: *open-nio
    causes: [malloc]
  brotli-streams:
    program: BrotliStreams
    jars:
      - com.aayushatharva.brotli4j:brotli4j:1.18.0
    causes: [malloc]
  duckdb-results:
    program: DuckResults
    jars: [org.duckdb:duckdb_jdbc:1.1.3]
    causes: [malloc, mapping]
  kafka-iterators:
    program: KafkaIterators
    jars: [org.apache.kafka:kafka-streams-test-utils:3.9.0]
    causes: [malloc]
  lmdb-cursors:
    program: LmdbCursors
    jars: [org.lmdbjava:lmdbjava:0.9.0]
    flags: *open-nio
    causes: [malloc]
  lucene-index:
    program: LuceneIndex
    jars: [org.apache.lucene:lucene-core:9.12.1, com.github.luben:zstd-jni:1.5.6-3]
    causes: [malloc]
  lucene-searchers:
    program: LuceneSearchers
    jars: [org.apache.lucene:lucene-core:9.12.1]
    causes: [mapping]
  netty-pool:
    program: NettyPool
    jars: [io.netty:netty-buffer:4.1.118.Final]
    causes: [pool]
  rocksdb-batches:
    program: RocksBatches
    jars: [org.rocksdb:rocksdbjni:8.9.1]
    causes: [malloc]
  rocksdb-reopen:
    program: RocksReopen
    leaking_jars: [org.rocksdb:rocksdbjni:8.10.0]
    fixed_jars: [org.rocksdb:rocksdbjni:8.9.1]
    causes: [malloc]
  rocksdb-statistics:
    program: RocksStatistics
    jars: [org.rocksdb:rocksdbjni:7.1.2]
    causes: [malloc]
  slow-direct-buffers:
    program: SlowDirectBuffers
    jars: [org.xerial.snappy:snappy-java:1.1.10.7]
    causes: [malloc]
  sqlite-statements:
    program: SqliteStatements
    jars: [org.xerial:sqlite-jdbc:3.50.3.0]
    causes: [malloc]
  tiff-inflaters:
    program: TiffInflaters
    leaking_jars: [com.twelvemonkeys.imageio:imageio-tiff:3.9.4]
    fixed_jars: [com.twelvemonkeys.imageio:imageio-tiff:3.10.0]
    flags: *rare-collections
    causes: [malloc, gc-bound]
  tomcat-deflaters:
    program: TomcatDeflaters
    jars:
      - org.apache.tomcat.embed:tomcat-embed-core:10.1.34
      - com.fasterxml.jackson.core:jackson-databind:2.18.2
    flags: *untuned
    causes: [malloc]

  # Growth that the hooks on malloc and mmap do not show by themselves.
  child-processes:
    program: ChildProcesses
    causes: [children]
  class-loaders:
    program: ClassLoaders
    jars: [com.google.code.gson:gson:2.11.0]
    causes: [classes]
  duckdb-jemalloc:
    program: DuckStatements
    jars: [org.duckdb:duckdb_jdbc:1.5.5.0]
    causes: [malloc]
  ffm-malloc:
    program: ForeignMalloc
    jdk: 25
    flags: [--enable-native-access=ALL-UNNAMED]
    causes: [malloc]
  heap-cache:
    program: HeapCache
    jars: [com.github.ben-manes.caffeine:caffeine:3.1.8]
    flags: [-Xms16m, -Xmx256m, -Xmn8m, -XX:-AlwaysPreTouch]
    causes: [java-heap]
  http-client-threads:
    program: HttpClientThreads
    jars: [org.apache.httpcomponents:httpclient:4.5.14]
    causes: [threads]
  jna-malloc:
    program: JnaMalloc
    jars: [net.java.dev.jna:jna:5.15.0]
    causes: [malloc]

  # Faults from public reports.
  conscrypt-refused:
    program: ConscryptRefused
    report: https://github.com/google/conscrypt/issues/984
    first_try: {leaking: right, fixed: right}
    jars: [org.conscrypt:conscrypt-openjdk-uber:2.5.2]
    flags: *rare-collections
    causes: [malloc, gc-bound]
  histogram-inflaters:
    program: HistogramInflaters
    report: https://github.com/HdrHistogram/HdrHistogram/pull/85
    first_try: {leaking: right, fixed: right}
    leaking_jars: [org.hdrhistogram:HdrHistogram:2.1.8]
    fixed_jars: [org.hdrhistogram:HdrHistogram:2.1.9]
    flags: *rare-collections
    causes: [malloc, gc-bound]
  jetty-zstd:
    program: JettyZstd
    report: https://github.com/jetty/jetty.project/issues/14028
    first_try: {leaking: right, fixed: right}
    leaking_jars:
      - org.eclipse.jetty.compression:jetty-compression-server:12.1.4
      - org.eclipse.jetty.compression:jetty-compression-zstandard:12.1.4
    fixed_jars:
      - org.eclipse.jetty.compression:jetty-compression-server:12.1.5
      - org.eclipse.jetty.compression:jetty-compression-zstandard:12.1.5
    causes: [malloc]
  leveldb-batches:
    program: LevelBatches
    report: https://github.com/rsksmart/rskj/issues/1872
    first_try: {leaking: right, fixed: undecided}
    jars: [org.fusesource.leveldbjni:leveldbjni-all:1.8]
    causes: [malloc]
  mapdb-read-only:
    program: MapDbReadOnly
    report: https://github.com/jankotek/mapdb/issues/1016
    first_try: {leaking: right, fixed: right}
    jars: [org.mapdb:mapdb:3.0.9]
    flags: *rare-collections
    causes: [mapping, gc-bound]
  netty-ssl-engines:
    program: NettySslEngines
    report: https://github.com/netty/netty/issues/14085
    first_try: {leaking: right, fixed: right}
    jars:
      - io.netty:netty-handler:4.1.92.Final
      - io.netty:netty-tcnative-boringssl-static:2.0.61.Final
    causes: [malloc]
  onnx-tensors:
    program: OnnxTensors
    report: https://github.com/microsoft/onnxruntime/issues/7842
    first_try: {leaking: right, fixed: right}
    jars: [com.microsoft.onnxruntime:onnxruntime:1.17.3]
    causes: [malloc]
  opencv-mats:
    program: OpenCvMats
    report: https://github.com/bytedeco/javacv/issues/1156
    first_try: {leaking: right, fixed: right}
    jars:
      - org.bytedeco:opencv:4.9.0-1.5.10
      - org.bytedeco:opencv:4.9.0-1.5.10:linux-x86_64
      - org.bytedeco:openblas:0.3.26-1.5.10:linux-x86_64
      - org.bytedeco:javacpp:1.5.10:linux-x86_64
    flags: *rare-collections
    causes: [malloc, gc-bound]
  parquet-pages:
    program: ParquetPages
    report: https://github.com/apache/parquet-format/issues/398
    first_try: {leaking: right, fixed: right}
    jars: [org.apache.hadoop:hadoop-client-api:3.3.6, org.apache.hadoop:hadoop-client-runtime:3.3.6]
    leaking_jars: [org.apache.parquet:parquet-hadoop:1.12.3]
    fixed_jars: [org.apache.parquet:parquet-hadoop:1.13.1]
    flags: *rare-collections
    causes: [malloc, gc-bound]
  rocksdb-multi-get:
    program: RocksMultiGet
    report: https://github.com/facebook/rocksdb/issues/10980
    first_try: {leaking: right, fixed: right}
    leaking_jars: [org.rocksdb:rocksdbjni:7.7.3]
    fixed_jars: [org.rocksdb:rocksdbjni:8.9.1]
    causes: [malloc]
  stb-textures:
    program: StbTextures
    report: https://github.com/lwjglgamedev/lwjglbook-leg/pull/62
    first_try: {leaking: right, fixed: right}
    jars:
      - org.lwjgl:lwjgl-stb:3.3.3
      - org.lwjgl:lwjgl-stb:3.3.3:natives-linux
      - org.lwjgl:lwjgl:3.3.3:natives-linux
    causes: [malloc]
  tcnative-contexts:
    program: TcnativeContexts
    report: https://github.com/netty/netty-tcnative/issues/788
    first_try: {leaking: right, fixed: right}
    jars: [io.netty:netty-handler:4.1.92.Final]
    leaking_jars: [io.netty:netty-tcnative-boringssl-static:2.0.59.Final]
    fixed_jars: [io.netty:netty-tcnative-boringssl-static:2.0.61.Final]
    causes: [malloc]
  xgboost-matrices:
    program: XgboostMatrices
    report: https://github.com/dmlc/xgboost/issues/10300
    first_try: {leaking: right, fixed: right}
    leaking_jars: [ml.dmlc:xgboost4j_2.12:1.7.6]
    fixed_jars: [ml.dmlc:xgboost4j_2.12:2.1.4]
    causes: [malloc]
  zstd-dictionaries:
    program: ZstdDictionaries
    report: https://github.com/luben/zstd-jni/pull/309
    first_try: {leaking: right, fixed: right}
    leaking_jars: [com.github.luben:zstd-jni:1.5.6-2]
    fixed_jars: [com.github.luben:zstd-jni:1.5.6-3]
    causes: [malloc]
