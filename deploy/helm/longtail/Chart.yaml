apiVersion: v2
name: longtail
description: A recommendation server that learns from each event, as one node or as replicas on Kafka
version: 0.4.0
appVersion: 0.4.0
kubeVersion: ">=1.23.0-0"
