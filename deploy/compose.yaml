# One node. See docs/containers.md.
name: longtail

services:
  longtail:
    build: ..
    environment:
      LONGTAIL_API_KEY: ${LONGTAIL_API_KEY:?set it to a key of 16 characters or more}
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/longtail
    cap_drop: [ALL]
    restart: unless-stopped
    # It takes a snapshot as it stops.
    stop_grace_period: 2m

volumes:
  data:
