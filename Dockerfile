FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libc6-dev
COPY --from=mambaorg/micromamba:2.9.0 /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY tools/toolchain tools/
RUN tools/toolchain /opt/toolchain
ENV PATH=/opt/toolchain/bin:$PATH
COPY . .
RUN ./run package

FROM debian:12-slim
RUN --mount=from=build,source=/src/build,target=/build \
    apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates /build/longtail_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 longtail \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/longtail longtail \
    && install -d -o longtail -g longtail -m 750 /var/lib/longtail

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/longtail
VOLUME /var/lib/longtail
ENV LONGTAIL_DATA_DIR=/var/lib/longtail/data
ENV LONGTAIL_LISTEN=0.0.0.0:50051
ENV LONGTAIL_HTTP=0.0.0.0:8080
EXPOSE 50051 8080
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m CMD ["longtail", "health"]
ENTRYPOINT ["longtail-server"]
