apiVersion: v1
kind: Service
metadata:
  name: {{ include "longtail.name" . }}
  labels: {{- include "longtail.labels" . | nindent 4 }}
spec:
  selector: {{- include "longtail.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}
---
# Gives each replica the name at which its peers fetch its snapshot.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "longtail.name" . }}-peers
  labels: {{- include "longtail.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # Under mutual TLS, the readiness probe itself needs the name.
  publishNotReadyAddresses: true
  selector: {{- include "longtail.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
