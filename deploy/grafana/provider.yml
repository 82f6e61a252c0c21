apiVersion: 1
providers:
  - name: Longtail
    type: file
    options:
      path: /etc/grafana/dashboards
