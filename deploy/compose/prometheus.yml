global:
  scrape_interval: 15s
rule_files: [rules/*.yml]
scrape_configs:
  - job_name: tabgen-server
    static_configs:
      - {targets: ["server:9464"], labels: {installation: compose}}
  - job_name: tabgen-worker
    dns_sd_configs:
      - {names: [workers], type: A, port: 9464}
    relabel_configs:
      - {target_label: installation, replacement: compose}
