# Three replicas behind HAProxy, with one Kafka broker, Prometheus and Grafana. See docs/containers.md.
name: longtail-cluster

x-replica: &replica
  build: ..
  environment:
    LONGTAIL_API_KEY: ${LONGTAIL_API_KEY:?set it to a key of 16 characters or more}
    LONGTAIL_METRICS_KEY: ${LONGTAIL_METRICS_KEY:?set it to another key of 16 characters or more}
    LONGTAIL_KAFKA_BROKERS: kafka:9092
  depends_on: [kafka]
  cap_drop: [ALL]
  restart: unless-stopped
  # It drains, and takes a snapshot, as it stops.
  stop_grace_period: 2m

services:
  # A replica tells its peers to find it at its host name.
  replica1:
    <<: *replica
    hostname: replica1
    volumes: [replica1:/var/lib/longtail]
  replica2:
    <<: *replica
    hostname: replica2
    volumes: [replica2:/var/lib/longtail]
  replica3:
    <<: *replica
    hostname: replica3
    volumes: [replica3:/var/lib/longtail]

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
    volumes: [kafka:/var/lib/kafka/data]
    restart: unless-stopped

  balancer:
    image: haproxy:2.6
    environment:
      BALANCER_GRPC: 0.0.0.0:50051
      BALANCER_HTTP: 0.0.0.0:8080
      BALANCER_DNS: 127.0.0.11:53 # Docker's own name server.
      REPLICA1_GRPC: replica1:50051
      REPLICA1_HTTP: replica1:8080
      REPLICA2_GRPC: replica2:50051
      REPLICA2_HTTP: replica2:8080
      REPLICA3_GRPC: replica3:50051
      REPLICA3_HTTP: replica3:8080
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    secrets:
      - source: metrics-key
        target: /etc/prometheus/metrics-key
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it to a password for the admin of Grafana}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/longtail.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/longtail.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/longtail.json:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

secrets:
  metrics-key:
    environment: LONGTAIL_METRICS_KEY

volumes:
  replica1:
  replica2:
  replica3:
  kafka:
  prometheus:
  grafana:
