# Each alert must fire for the installation `bad`, and neither early nor for `good`.
rule_files: [../../deploy/helm/tabgen/monitoring/alerts.yml]
tests:
  - name: all servers fail or vanish
    interval: 1m
    input_series:
      - {series: 'up{job="tabgen-server", installation="bad", instance="a"}', values: 1x4 0x20}
      - {series: 'up{job="tabgen-server", installation="gone", instance="a"}', values: 1x4 stale}
      - {series: 'up{job="tabgen-server", installation="good", instance="a"}', values: 1x4 stale}
      - {series: 'up{job="tabgen-server", installation="good", instance="b"}', values: 1x25}
    alert_rule_test:
      - {alertname: TabgenDown, eval_time: 6m}
      - alertname: TabgenDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {installation: bad, severity: critical}
            exp_annotations:
              summary: No server of bad answers. Read the servers' logs.
          - exp_labels: {installation: gone, severity: critical}
            exp_annotations:
              summary: No server of gone answers. Read the servers' logs.
      - {alertname: TabgenTargetDown, eval_time: 14m}
      - alertname: TabgenTargetDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {job: tabgen-server, installation: bad, instance: a, severity: warning}
            exp_annotations:
              summary: Prometheus cannot scrape a.

  - name: one server loses the database, for longer than a restart
    interval: 1m
    input_series:
      - {series: 'tabgen_database_up{installation="bad", instance="a"}', values: 1 0x9}
      - {series: 'tabgen_database_up{installation="bad", instance="b"}', values: 1x10}
      - {series: 'tabgen_database_up{installation="good", instance="a"}', values: 1 1 1 0 0 1x5}
    alert_rule_test:
      - {alertname: TabgenDatabaseDown, eval_time: 2m}
      - alertname: TabgenDatabaseDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {installation: bad, severity: critical}
            exp_annotations:
              summary: A server of bad cannot reach its database.

  - name: calls fail through no fault of the caller
    interval: 1m
    input_series:
      - {series: 'tabgen_rpcs_total{installation="bad", code="OK"}', values: 0+90x20}
      - {series: 'tabgen_rpcs_total{installation="bad", code="UNAVAILABLE"}', values: 0+10x20}
      - {series: 'tabgen_rpcs_total{installation="good", code="NOT_FOUND"}', values: 0+99x20}
      - {series: 'tabgen_rpcs_total{installation="good", code="INTERNAL"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: TabgenCallsFailing, eval_time: 9m}
      - alertname: TabgenCallsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {installation: bad, severity: critical}
            exp_annotations:
              summary: Over 5% of calls to bad fail. Check the store and the database.

  - name: short calls are slow, as streams may be
    interval: 1m
    input_series:
      - {series: 'tabgen_rpc_duration_seconds_bucket{installation="bad", method="GetJob", le="1"}', values: 0+90x20}
      - {series: 'tabgen_rpc_duration_seconds_bucket{installation="bad", method="GetJob", le="5"}', values: 0+100x20}
      - {series: 'tabgen_rpc_duration_seconds_bucket{installation="bad", method="GetJob", le="+Inf"}', values: 0+100x20}
      - {series: 'tabgen_rpc_duration_seconds_bucket{installation="good", method="StreamRows", le="5"}', values: 0+100x20}
      - {series: 'tabgen_rpc_duration_seconds_bucket{installation="good", method="StreamRows", le="+Inf"}', values: 0+100x20}
    alert_rule_test:
      - {alertname: TabgenCallsSlow, eval_time: 14m}
      - alertname: TabgenCallsSlow
        eval_time: 18m
        exp_alerts:
          - exp_labels: {installation: bad, severity: warning}
            exp_annotations:
              summary: Short calls to bad take over a second. Check the database's load.

  - name: a training may wait longer than a sample
    interval: 1m
    input_series:
      - {series: 'tabgen_longest_wait_seconds{installation="bad", kind="sample", device="any", instance="a"}', values: 0+60x130}
      - {series: 'tabgen_longest_wait_seconds{installation="bad", kind="sample", device="any", instance="b"}', values: 0+60x130}
      - {series: 'tabgen_longest_wait_seconds{installation="bad", kind="train", device="cuda", instance="a"}', values: 0+60x130}
    alert_rule_test:
      - {alertname: TabgenTasksWaiting, eval_time: 20m}
      - alertname: TabgenTasksWaiting
        eval_time: 120m
        exp_alerts:
          - &waiting_sample
            exp_labels: {installation: bad, kind: sample, device: any, severity: warning}
            exp_annotations: &add_workers
              summary: Tasks of bad wait too long. Add workers of their kind and device.
      - alertname: TabgenTasksWaiting
        eval_time: 127m
        exp_alerts:
          - *waiting_sample
          - exp_labels: {installation: bad, kind: train, device: cuda, severity: warning}
            exp_annotations: *add_workers

  - name: leases expire, and not for an outage
    interval: 1m
    input_series:
      - {series: 'tabgen_lease_expiries_total{installation="bad", cause="silent"}', values: 0x30 1+1x9}
      - {series: 'tabgen_lease_expiries_total{installation="good", cause="outage"}', values: 0x30 1+1x9}
    alert_rule_test:
      - {alertname: TabgenLeasesExpiring, eval_time: 32m}
      - alertname: TabgenLeasesExpiring
        eval_time: 36m
        exp_alerts:
          - exp_labels: {installation: bad, cause: silent, severity: warning}
            exp_annotations:
              summary: Workers of bad keep losing tasks. Check whether they run out of memory.

  - name: most jobs fail, and not just a few
    interval: 1m
    input_series:
      - {series: 'tabgen_jobs_ended_total{installation="bad", outcome="failed"}', values: 0+2x40}
      - {series: 'tabgen_jobs_ended_total{installation="bad", outcome="succeeded"}', values: 0+1x40}
      - {series: 'tabgen_jobs_ended_total{installation="good", outcome="failed"}', values: 0+2x40}
      - {series: 'tabgen_jobs_ended_total{installation="good", outcome="succeeded"}', values: 0+9x40}
      - {series: 'tabgen_jobs_ended_total{installation="quiet", outcome="failed"}', values: 0x20 2x20}
      - {series: 'tabgen_jobs_ended_total{installation="quiet", outcome="succeeded"}', values: 0x40}
    alert_rule_test:
      - {alertname: TabgenJobsFailing, eval_time: 5m}
      - alertname: TabgenJobsFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {installation: bad, severity: warning}
            exp_annotations:
              summary: Most jobs of bad fail. The servers' logs have their codes.

  - name: a GPU fills up
    interval: 1m
    input_series:
      - {series: 'tabgen_worker_gpu_memory_bytes{instance="bad", state="used"}', values: 99x20}
      - {series: 'tabgen_worker_gpu_memory_bytes{instance="bad", state="total"}', values: 100x20}
      - {series: 'tabgen_worker_gpu_memory_bytes{instance="good", state="used"}', values: 90x20}
      - {series: 'tabgen_worker_gpu_memory_bytes{instance="good", state="total"}', values: 100x20}
    alert_rule_test:
      - {alertname: TabgenGpuMemoryFull, eval_time: 14m}
      - alertname: TabgenGpuMemoryFull
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations:
              summary: The GPU of bad is nearly full.
