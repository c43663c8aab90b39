# A render worker. The GPU's driver comes from the host, and Cycles' kernels from the bpy wheel, so no CUDA
# image is needed. See docs/install.md.
FROM python:3.11-slim-bookworm

# `all` adds footage analysis and training.
ARG EXTRAS=ray

COPY . /opt/signstage
WORKDIR /opt/signstage
RUN python -m pip install --no-cache-dir --constraint requirements.lock ".[${EXTRAS}]" \
    && packages=$(python -m signstage.run.system) && tools/apt-install $packages \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir -p /cache /data && chmod 1777 /cache /data

# NVIDIA's runtime brings OptiX only with `graphics`.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics \
    XDG_CACHE_HOME=/cache \
    XDG_CONFIG_HOME=/cache/config \
    OPTIX_CACHE_PATH=/cache/optix \
    RAY_USAGE_STATS_ENABLED=0

USER 1000:1000
WORKDIR /data
CMD ["signstage", "doctor"]
