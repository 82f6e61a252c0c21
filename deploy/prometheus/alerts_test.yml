# promtool test rules alerts_test.yml
# Each rule is checked once when it must be silent, and once when it must fire.
rule_files:
  - alerts.yml

tests:
  - name: the last ready replica vanishes
    interval: 1m
    input_series:
      - series: longtail_ready{instance="a"}
        values: 0x20
      - series: longtail_ready{instance="b"}
        values: 1x10 stale
    alert_rule_test:
      - {alertname: LongtailUnavailable, eval_time: 10m}
      - alertname: LongtailUnavailable
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica is ready.

  - name: a replica stays down, while another only restarts
    interval: 1m
    input_series:
      - series: up{job="longtail", instance="a"}
        values: 0x10
      - series: up{job="longtail", instance="b"}
        values: 1 1 1 1 0 0 0 1
    alert_rule_test:
      - {alertname: LongtailReplicaDown, eval_time: 4m}
      - alertname: LongtailReplicaDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: longtail, instance: a}
            exp_annotations:
              summary: a is down, or refuses the metrics key.

  - name: a replica never catches up
    interval: 1m
    input_series:
      - series: longtail_ready{instance="a"}
        values: 0x20
      - series: longtail_ready{instance="b"}
        values: 0x10 1x10
    alert_rule_test:
      - {alertname: LongtailReplicaNotReady, eval_time: 10m}
      - alertname: LongtailReplicaNotReady
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a has not caught up. Its log says what it waits for.

  - name: Kafka goes away from a ready replica and a starting one
    interval: 1m
    input_series:
      - series: longtail_log_writable{instance="a"}
        values: 1x5 0x5
      - series: longtail_ready{instance="a"}
        values: 1x10
      - series: longtail_log_writable{instance="b"}
        values: 0x10
      - series: longtail_ready{instance="b"}
        values: 0x10
    alert_rule_test:
      - {alertname: LongtailLogUnwritable, eval_time: 6m}
      - alertname: LongtailLogUnwritable
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a refuses writes. Check Kafka, or the disk.

  - name: a ready replica lags, and a starting one may
    interval: 1m
    input_series:
      - series: longtail_log_lag_records{instance="a"}
        values: 20000x10
      - series: longtail_ready{instance="a"}
        values: 1x10
      - series: longtail_log_lag_records{instance="b"}
        values: 900000x10
      - series: longtail_ready{instance="b"}
        values: 0x10
    alert_rule_test:
      - {alertname: LongtailReplicaBehind, eval_time: 4m}
      - alertname: LongtailReplicaBehind
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a serves 20000 records behind the log.

  - name: the server's errors count, and the callers' do not
    interval: 1m
    input_series:
      - series: longtail_call_seconds_count{method="Feedback", code="OK"}
        values: 0+90x20
      - series: longtail_call_seconds_count{method="Feedback", code="UNAVAILABLE"}
        values: 0+10x20
      - series: longtail_call_seconds_count{method="Recommend", code="INVALID_ARGUMENT"}
        values: 0+50x20
    alert_rule_test:
      - {alertname: LongtailCallsFailing, eval_time: 5m}
      - alertname: LongtailCallsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, method: Feedback}
            exp_annotations:
              summary: 10% of Feedback calls fail.

  - name: one list in ten is slow on a, and only training is on b
    interval: 1m
    input_series:
      - series: longtail_call_seconds_bucket{instance="a", method="Recommend", le="0.01"}
        values: 0+90x20
      - series: longtail_call_seconds_bucket{instance="a", method="Recommend", le="1"}
        values: 0+100x20
      - series: longtail_call_seconds_bucket{instance="a", method="Recommend", le="+Inf"}
        values: 0+100x20
      - series: longtail_call_seconds_bucket{instance="b", method="Train", le="1"}
        values: 0+0x20
      - series: longtail_call_seconds_bucket{instance="b", method="Train", le="+Inf"}
        values: 0+1x20
    alert_rule_test:
      - {alertname: LongtailRecommendSlow, eval_time: 5m}
      - alertname: LongtailRecommendSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Recommend takes over 100 ms at p99 on a.

  - name: new drops count, and old ones do not
    interval: 1m
    input_series:
      - series: longtail_dropped_decisions_total{instance="a"}
        values: 7x10 9x5
    alert_rule_test:
      - {alertname: LongtailDroppingDecisions, eval_time: 10m}
      - alertname: LongtailDroppingDecisions
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a drops decisions, so their clicks earn no credit.

  - name: a snapshot fails
    interval: 1m
    input_series:
      - series: longtail_snapshot_failures_total{instance="a"}
        values: 0x10 1x20
    alert_rule_test:
      - {alertname: LongtailSnapshotsFailing, eval_time: 10m}
      - alertname: LongtailSnapshotsFailing
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a failed to take a snapshot.

  - name: a disk fills
    interval: 1m
    input_series:
      - series: longtail_disk_free_bytes{instance="a"}
        values: 5000000000x10 1000000000x10
    alert_rule_test:
      - {alertname: LongtailDiskLow, eval_time: 10m}
      - alertname: LongtailDiskLow
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a has under 2 GB of disk left.

  - name: a quarter of the click messages are bad
    interval: 1m
    input_series:
      - series: longtail_click_messages_total{result="accepted"}
        values: 0+50x20
      - series: longtail_click_messages_total{result="duplicate"}
        values: 0+25x20
      - series: longtail_click_messages_total{result="rejected"}
        values: 0+25x20
    alert_rule_test:
      - {alertname: LongtailClickMessagesRejected, eval_time: 5m}
      - alertname: LongtailClickMessagesRejected
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 25% of the click topic's messages are rejected.

  - name: learning lags on two replicas, which is one alert
    interval: 1m
    input_series:
      - series: longtail_learning_lag_seconds{instance="a", tenant="shop"}
        values: 600x20
      - series: longtail_learning_lag_seconds{instance="b", tenant="shop"}
        values: 600x20
    alert_rule_test:
      - {alertname: LongtailLearningBehind, eval_time: 10m}
      - alertname: LongtailLearningBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: shop}
            exp_annotations:
              summary: Learning is over five minutes behind the events of shop.

  - name: home loses its rewards, mail never had any, and old is not used
    interval: 1m
    input_series:
      - series: longtail_hears_rewards{tenant="shop", scenario="home"}
        values: 1x10 0x40
      - series: longtail_decisions_total{tenant="shop", scenario="home"}
        values: 0+10x50
      - series: longtail_hears_rewards{tenant="shop", scenario="mail"}
        values: 0x50
      - series: longtail_decisions_total{tenant="shop", scenario="mail"}
        values: 0+10x50
      - series: longtail_hears_rewards{tenant="shop", scenario="old"}
        values: 1x10 0x40
      - series: longtail_decisions_total{tenant="shop", scenario="old"}
        values: 5x50
    alert_rule_test:
      - {alertname: LongtailRewardsStopped, eval_time: 35m}
      - alertname: LongtailRewardsStopped
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, tenant: shop, scenario: home}
            exp_annotations:
              summary: shop/home serves lists, but no longer gets rewards.
