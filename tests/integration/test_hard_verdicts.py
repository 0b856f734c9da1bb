"""Real JVMs on which a simple trend would give a confident wrong answer."""

import jfr
from jfr.report.conclusion import conclusion
from jfr.report.text import text_report
from tests.support import maven_jars
from tests.support.leaks import is_at, record_paced


def test_one_late_free_hides_no_leak(jdk, tmp_path):
    [recording] = record_paced(jdk, tmp_path, "OneFree", "", jni=["natives"], options="nativemem=0")
    report = jfr.leaks(recording)
    first = report.sites[0]
    assert is_at(first, "OneFree")
    assert (first.verdict, first.reason) == ("growing", "piles-up-beside-frees"), text_report(
        report
    )


def test_a_leak_with_hardly_a_sample_is_seen_in_the_totals(jdk, tmp_path):
    # Without a compiler, nothing else takes memory in so short a recording.
    [recording] = record_paced(jdk, tmp_path, "SlowBuffers", "", flags=["-Xint"], steps=600)
    report, memory = jfr.leaks(recording), jfr.explain_memory(recording)
    said = ("Leak: ", "Probable leak: ", "Memory grew")
    assert conclusion(report)[0].startswith(said), text_report(report)
    assert all(site.verdict != "steady" for site in report.sites if is_at(site, "SlowBuffers"))
    assert memory.memory.part("malloc_in_use").growing, text_report(memory)
    assert memory.memory.limit.seconds_left_low > 0


def test_monitors_before_their_sweep_are_undecided_and_idling_is_nothing(jdk, tmp_path):
    # Monitors are swept early only when they are many for the number of threads.
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:AvgMonitorsPerThreadEstimate=1000000"]
    busy, idle = record_paced(jdk, tmp_path, "Monitors", "busy", "idle", flags=flags, steps=400)
    report = jfr.leaks(busy)
    assert (report.sites[0].verdict, report.sites[0].reason) == ("recent", "warm-up")
    assert conclusion(report)[0].startswith("Undecided"), text_report(report)
    assert jfr.explain_memory(busy).memory.limit.seconds_left is None

    quiet = jfr.explain_memory(idle)
    assert {site.verdict for site in quiet.sites} <= {"steady", "recent"}
    assert (quiet.memory.findings, quiet.memory.limit.seconds_left) == ((), None), text_report(
        quiet
    )


def test_a_server_that_warms_up_has_no_leak_and_no_forecast(jdk, tmp_path):
    jars = maven_jars("org.apache.tomcat.embed:tomcat-embed-core:10.1.34")
    settings = {"jars": jars, "flags": ["-Xmx256m"], "steps": 400}
    [recording] = record_paced(jdk, tmp_path, "HealthyTomcat", "", **settings)
    report, memory = jfr.leaks(recording), jfr.explain_memory(recording)
    assert conclusion(report)[0].startswith(("No ", "Undecided")), text_report(report)
    assert memory.memory.limit.seconds_left is None, text_report(memory)
