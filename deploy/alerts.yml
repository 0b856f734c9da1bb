# Prometheus rules for `recorder watch`.
groups:
  - name: jfr-recorder
    rules:
      # The answer is renewed every few seconds, so one that lasts is asked for.
      - alert: JvmMemoryLeak
        expr: |
          jfr_recorder_growth_bytes_per_second * 3600 > 1024 * 1024
          and ignoring (status) jfr_recorder_status{status="leak"} == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.main }} (process {{ $labels.pid }}) leaks memory"
          description: "jfr_recorder_site_growth_bytes_per_second names the place."

      - alert: JvmNearMemoryLimit
        expr: jfr_recorder_time_to_limit_seconds < 6 * 3600
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.main }} (process {{ $labels.pid }}) will reach its memory limit"
          description: "At this rate, in {{ $value | humanizeDuration }}."

      - alert: JvmKilled
        expr: increase(jfr_recorder_killed_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A JVM on {{ $labels.instance }} was killed"
          description: "Its diagnosis.txt is beside its last recording."

      - alert: JvmNotRecorded
        expr: jfr_recorder_failing == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.main }} (process {{ $labels.pid }}) cannot be recorded"
          description: "The log of recorder watch says why."
