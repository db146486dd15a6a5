# One image for the Prefect server, the worker and the dashboard. Build it from the project's root:
#   docker build -f infra/Dockerfile -t termchurn .
FROM python:3.11-slim-bookworm AS build

COPY . /source
RUN python -m venv /opt/termchurn \
    && /opt/termchurn/bin/pip install --no-cache-dir -c /source/infra/constraints.txt "/source[hf,s3]"

FROM python:3.11-slim-bookworm

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home --uid 1000 termchurn \
    && install -d -o termchurn -g termchurn /data/corpus /data/store /data/prefect /data/cache

COPY --from=build /opt/termchurn /opt/termchurn
COPY infra/prefect.yaml /opt/termchurn/prefect.yaml

ENV PATH=/opt/termchurn/bin:$PATH \
    PREFECT_HOME=/data/prefect \
    PREFECT_SERVER_UI_STATIC_DIRECTORY=/data/prefect/ui \
    DO_NOT_TRACK=1 \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT=false \
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS=false

USER termchurn
WORKDIR /home/termchurn
CMD ["termchurn", "--help"]
