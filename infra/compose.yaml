# A Prefect server, a worker that runs the nightly deployment, and the dashboard. See docs/scheduling.md.
name: termchurn

x-termchurn: &termchurn
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped

x-client: &client
  PREFECT_API_URL: http://server:4200/api
  PREFECT_API_AUTH_STRING: &login termchurn:${TERMCHURN_TOKEN:?Set TERMCHURN_TOKEN to a secret}

services:
  server:
    <<: *termchurn
    command: prefect server start --host 0.0.0.0 --port 4200
    environment:
      PREFECT_SERVER_UI_API_URL: /api
      # Whoever can call the API can start commands in the worker.
      PREFECT_SERVER_API_AUTH_STRING: *login
      # By default any web page could call the API.
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
      # Kept in memory, the lease on the deployment's one slot would be lost in a restart, and the slot with it.
      PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE: prefect.server.concurrency.lease_storage.filesystem
    ports:
      - 127.0.0.1:4200:4200
    volumes:
      - prefect:/data/prefect
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 10s
      start_period: 2m

  worker:
    <<: *termchurn
    # This also makes the pool.
    command: prefect worker start --pool termchurn --type process --install-policy never
    environment:
      <<: *client
      # Where spikes go, if the deployment has a `watch`.
      TERMCHURN_NOTIFY: ${TERMCHURN_NOTIFY:-}
    # The ranks exchange counts through shared memory.
    shm_size: 1gb
    volumes:
      - type: bind
        source: ${TERMCHURN_CORPUS:?Set TERMCHURN_CORPUS to the absolute path of the corpus folder}
        target: /data/corpus
        read_only: true
      - store:/data/store
    depends_on:
      server:
        condition: service_healthy
    healthcheck:
      test: [CMD, prefect, work-pool, inspect, termchurn]
      interval: 1m
      start_interval: 10s
      start_period: 2m

  deploy:
    <<: *termchurn
    command: prefect --no-prompt deploy --all --prefect-file /opt/termchurn/prefect.yaml
    environment: *client
    restart: "no"
    depends_on:
      worker:
        condition: service_healthy

  dashboard:
    <<: *termchurn
    command: termchurn dashboard --store /data/store --host 0.0.0.0 --port 8000
    environment:
      TERMCHURN_TOKEN: ${TERMCHURN_TOKEN:?Set TERMCHURN_TOKEN to a secret}
      # The store is read-only here, so slices are counted into this.
      TERMCHURN_CACHE: /data/cache
    shm_size: 1gb
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - store:/data/store:ro
      - cache:/data/cache

volumes:
  cache:
  prefect:
  store:
