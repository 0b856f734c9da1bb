"""Records a JPype JVM three times, the first time from before its start, and then exits."""

import sys

import jpype

import recorder

library, classes = sys.argv[1:]
with recorder.record("1.jfr", nativemem=0, minsize="64k"):
    jpype.startJVM(library, "-Xmx256m", "-XX:TieredStopAtLevel=1", classpath=[classes])
    jpype.JClass("Attached").leak(1)
for count in (2, 3):
    with recorder.record(f"{count}.jfr", nativemem=0):
        jpype.JClass("Attached").leak(count)
recorder.record("4.jfr", nativemem=0)
jpype.JClass("Attached").leak(4)
