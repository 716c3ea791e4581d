# These expect the jobs tabgen-server and tabgen-worker, and a label `installation` on each target.
groups:
  - name: tabgen
    rules:
      - alert: TabgenDown
        # A pod that is gone has no `up` at all, so this looks back for installations.
        expr: >-
          group by (installation) (last_over_time(up{job="tabgen-server"}[6h]))
          unless group by (installation) (up{job="tabgen-server"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No server of {{ $labels.installation }} answers. Read the servers' logs.

      - alert: TabgenDatabaseDown
        expr: min by (installation) (tabgen_database_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A server of {{ $labels.installation }} cannot reach its database.

      - alert: TabgenCallsFailing
        # The other codes are the caller's doing.
        expr: >-
          sum by (installation) (rate(tabgen_rpcs_total{code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DATA_LOSS"}[5m]))
          / sum by (installation) (rate(tabgen_rpcs_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of calls to {{ $labels.installation }} fail. Check the store and the database.

      - alert: TabgenCallsSlow
        expr: >-
          histogram_quantile(0.99, sum by (installation, le)
          (rate(tabgen_rpc_duration_seconds_bucket{method=~"(Get|List|Create|Cancel|Delete).*"}[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Short calls to {{ $labels.installation }} take over a second. Check the database's load.

      - alert: TabgenTasksWaiting
        # Trainings are long, and are expected to queue.
        expr: >-
          max by (installation, kind, device) (tabgen_longest_wait_seconds{kind!="train"} > 900
          or tabgen_longest_wait_seconds{kind="train"} > 7200)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Tasks of {{ $labels.installation }} wait too long. Add workers of their kind and device.

      - alert: TabgenLeasesExpiring
        expr: sum by (installation, cause) (increase(tabgen_lease_expiries_total{cause!="outage"}[30m])) > 3
        labels: {severity: warning}
        annotations:
          summary: Workers of {{ $labels.installation }} keep losing tasks. Check whether they run out of memory.

      - alert: TabgenJobsFailing
        # A caller's bad input also fails a job, so a few failures mean nothing.
        expr: >-
          sum by (installation) (increase(tabgen_jobs_ended_total{outcome="failed"}[30m])) > 5
          > sum by (installation) (increase(tabgen_jobs_ended_total{outcome="succeeded"}[30m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Most jobs of {{ $labels.installation }} fail. The servers' logs have their codes.

      - alert: TabgenTargetDown
        expr: up{job=~"tabgen-(server|worker)"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Prometheus cannot scrape {{ $labels.instance }}.

      - alert: TabgenGpuMemoryFull
        expr: >-
          tabgen_worker_gpu_memory_bytes{state="used"}
          / ignoring (state) tabgen_worker_gpu_memory_bytes{state="total"} > 0.95
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The GPU of {{ $labels.instance }} is nearly full.
