global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # Each replica is scraped directly: through the balancer, every scrape would reach another.
  - job_name: longtail
    authorization:
      credentials_file: metrics-key
    static_configs:
      - targets: [replica1:8080, replica2:8080, replica3:8080]
