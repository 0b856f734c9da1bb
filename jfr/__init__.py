"""Read, write and analyse JDK Flight Recorder files, without a JVM."""
