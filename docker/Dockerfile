# Three images, built from the repository's root:
#
#   docker build -f docker/Dockerfile --target server      -t tabgen-server .
#   docker build -f docker/Dockerfile --target worker-cpu  -t tabgen-worker-cpu .
#   docker build -f docker/Dockerfile --target worker-cuda -t tabgen-worker-cuda .

FROM mambaorg/micromamba:2.3.3 AS tools
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends make
WORKDIR /src
# These come before the sources, so that an edit does not fetch the toolchain again.
COPY Makefile environment.yml ./

FROM tools AS build-cpu
ENV TORCH=cpu
RUN make environment
COPY . .
RUN make programs

FROM build-cpu AS install-server
RUN make install PREFIX=/opt/tabgen COMPONENTS="server client"

FROM build-cpu AS install-worker-cpu
RUN make install PREFIX=/opt/tabgen COMPONENTS=worker

FROM tools AS install-worker-cuda
# There is no GPU during a build, so the solver is told which driver to assume.
ENV TORCH=cuda CONDA_OVERRIDE_CUDA=12.9
RUN make environment
COPY . .
RUN make install PREFIX=/opt/tabgen COMPONENTS=worker

FROM debian:12-slim AS runtime
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --no-log-init --uid 65532 --home-dir /var/lib/tabgen tabgen \
 && install --directory --owner tabgen --mode 700 /var/lib/tabgen
LABEL org.opencontainers.image.licenses=Apache-2.0
ENV PATH=/opt/tabgen/bin:$PATH
USER 65532
WORKDIR /var/lib/tabgen

FROM runtime AS worker-cuda
COPY --from=install-worker-cuda /opt/tabgen /opt/tabgen
# NVIDIA's container runtime mounts the driver, on some clusters at this path.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
ENTRYPOINT ["tabgen-worker"]

FROM runtime AS worker-cpu
COPY --from=install-worker-cpu /opt/tabgen /opt/tabgen
ENTRYPOINT ["tabgen-worker"]

FROM runtime AS server
COPY --from=install-server /opt/tabgen /opt/tabgen
EXPOSE 50051
# This image has no worker to start.
ENTRYPOINT ["tabgen-server", "--workers=0"]
