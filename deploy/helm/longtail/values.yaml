image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullSecrets: []

# More than one needs kafka.brokers.
replicas: 1

# Secrets are named, not given, so that Helm's history of the release holds none.
keys:
  # Required: a Secret with api-key, and optionally metrics-key.
  secret: ""
  # A Secret with keys.toml, for keys with fewer rights.
  fileSecret: ""

tls:
  # A Secret with tls.crt, tls.key and ca.crt. Replicas call each other by name, so the certificate
  # must also cover *.NAME-peers.NAMESPACE.svc, where NAME is the Service's.
  secret: ""
  # Whether callers must show a certificate that ca.crt signed.
  mutual: false

kafka:
  # Such as kafka-0.kafka:9092,kafka-1.kafka:9092.
  brokers: ""
  topic: longtail
  # A Secret with kafka.properties, for librdkafka. All its files appear in /etc/longtail/kafka.
  settingsSecret: ""

# How long a stopping replica keeps serving, while the Service stops sending it calls.
drainSeconds: 10

# Further flags of longtail-server, such as --threads=4.
extraArgs: []

storage:
  size: 20Gi
  # The cluster's default if empty.
  className: ""

resources:
  requests:
    cpu: 1
    memory: 1Gi

podAnnotations: {}
nodeSelector: {}
tolerations: []
