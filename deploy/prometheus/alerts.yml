# For one deployment, scraped as the job "longtail". alerts_test.yml tests each rule.
groups:
  - name: longtail
    rules:
      - alert: LongtailUnavailable
        expr: absent(longtail_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica is ready.

      - alert: LongtailReplicaDown
        expr: up{job="longtail"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is down, or refuses the metrics key."

      - alert: LongtailReplicaNotReady
        expr: longtail_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not caught up. Its log says what it waits for."

      - alert: LongtailLogUnwritable
        expr: longtail_log_writable == 0 and longtail_ready == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes. Check Kafka, or the disk."

      - alert: LongtailReplicaBehind
        expr: longtail_log_lag_records > 10000 and longtail_ready == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} serves {{ $value }} records behind the log."

      # The codes that are the server's fault, not the caller's.
      - alert: LongtailCallsFailing
        expr: |
          sum by (method) (rate(longtail_call_seconds_count{
            code=~"UNAVAILABLE|RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|INTERNAL|DATA_LOSS|UNKNOWN"}[5m]))
          / sum by (method) (rate(longtail_call_seconds_count[5m])) > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.method }} calls fail."

      - alert: LongtailRecommendSlow
        expr: |
          histogram_quantile(0.99,
            sum by (instance, le) (rate(longtail_call_seconds_bucket{method="Recommend"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Recommend takes over 100 ms at p99 on {{ $labels.instance }}."

      - alert: LongtailDroppingDecisions
        expr: increase(longtail_dropped_decisions_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops decisions, so their clicks earn no credit."

      - alert: LongtailSnapshotsFailing
        expr: increase(longtail_snapshot_failures_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} failed to take a snapshot."

      - alert: LongtailDiskLow
        expr: longtail_disk_free_bytes < 2e9
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has under 2 GB of disk left."

      - alert: LongtailClickMessagesRejected
        expr: |
          sum(rate(longtail_click_messages_total{result="rejected"}[5m]))
          / sum(rate(longtail_click_messages_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the click topic's messages are rejected."

      - alert: LongtailLearningBehind
        expr: max by (tenant) (longtail_learning_lag_seconds) > 300
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Learning is over five minutes behind the events of {{ $labels.tenant }}."

      # A scenario that never had rewards may be meant that way; one that lost them is not.
      - alert: LongtailRewardsStopped
        expr: |
          max by (tenant, scenario) (longtail_hears_rewards) == 0
          and max by (tenant, scenario) (max_over_time(longtail_hears_rewards[1d])) == 1
          and max by (tenant, scenario) (rate(longtail_decisions_total[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.scenario }} serves lists, but no longer gets rewards."
