{{- if and (gt (int .Values.replicas) 1) (not .Values.kafka.brokers) }}
{{- fail "more than one replica needs kafka.brokers: without it, each would have data of its own" }}
{{- end }}
{{- if and .Values.tls.mutual (not .Values.tls.secret) }}
{{- fail "tls.mutual needs tls.secret" }}
{{- end }}
{{- $name := include "longtail.name" . }}
{{- $keys := required "keys.secret must name a Secret that holds api-key" .Values.keys.secret }}
{{- $image := required "image.repository must say where you pushed the image" .Values.image.repository }}
{{- $mounted := dict "keys" .Values.keys.fileSecret "tls" .Values.tls.secret "kafka" .Values.kafka.settingsSecret -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "longtail.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}-peers
  replicas: {{ .Values.replicas }}
  # The first replica may need a later one's snapshot to become ready. Updates still go one by one.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "longtail.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "longtail.labels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      # They would add variables such as LONGTAIL_PORT, which the server refuses as unknown.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # After draining, it takes a snapshot.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 120 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "longtail.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: longtail
          image: {{ printf "%s:%s" $image (.Values.image.tag | default .Chart.AppVersion) | quote }}
          args: {{ toJson .Values.extraArgs }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            # For `longtail` inside the pod: the name that the certificate covers.
            - name: LONGTAIL_SERVER
              value: $(POD_NAME).{{ $name }}-peers.{{ .Release.Namespace }}.svc:50051
            - name: LONGTAIL_DRAIN_SECONDS
              value: {{ .Values.drainSeconds | quote }}
            - name: LONGTAIL_API_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote $keys }}, key: api-key}
            - name: LONGTAIL_METRICS_KEY
              valueFrom:
                secretKeyRef: {name: {{ quote $keys }}, key: metrics-key, optional: true}
            {{- if .Values.keys.fileSecret }}
            - name: LONGTAIL_API_KEYS_FILE
              value: /etc/longtail/keys/keys.toml
            {{- end }}
            {{- if .Values.tls.secret }}
            - name: LONGTAIL_TLS_CERT
              value: /etc/longtail/tls/tls.crt
            - name: LONGTAIL_TLS_KEY
              value: /etc/longtail/tls/tls.key
            - name: LONGTAIL_TLS_CA
              value: /etc/longtail/tls/ca.crt
            {{- end }}
            {{- if .Values.tls.mutual }}
            - name: LONGTAIL_TLS_CLIENT_CA
              value: /etc/longtail/tls/ca.crt
            {{- end }}
            {{- if .Values.kafka.brokers }}
            - name: LONGTAIL_KAFKA_BROKERS
              value: {{ quote .Values.kafka.brokers }}
            - name: LONGTAIL_KAFKA_TOPIC
              value: {{ quote .Values.kafka.topic }}
            - name: LONGTAIL_ADVERTISE
              value: $(LONGTAIL_SERVER)
            {{- end }}
            {{- if .Values.kafka.settingsSecret }}
            - name: LONGTAIL_KAFKA_SETTINGS
              value: /etc/longtail/kafka/kafka.properties
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          # Only readiness waits for the log: a restart would not help a replica to catch up.
          startupProbe:
            {{ include "longtail.alive" . }}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            {{ include "longtail.alive" . }}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            {{ include "longtail.ready" . }}
            periodSeconds: 3
            timeoutSeconds: 3
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/longtail}
            - {name: tmp, mountPath: /tmp}
            {{- range $volume, $secret := $mounted }}{{ if $secret }}
            - {name: {{ $volume }}, mountPath: /etc/longtail/{{ $volume }}, readOnly: true}
            {{- end }}{{ end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- range $volume, $secret := $mounted }}{{ if $secret }}
        - name: {{ $volume }}
          secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
        {{- end }}{{ end }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.storage.size }}
