# A nightly run on a process work pool. docs/scheduling.md says how to deploy it.
name: termchurn

# The worker imports the installed package, so there is no code to build, push or pull.
build: []
push: []
pull: []

deployments:
  - name: nightly
    entrypoint: termchurn.flows.analyze
    description: Count the corpus every night, and publish the results in the store.
    # Any flag of `termchurn run` can go here, such as `ngrams: 2-4` or `text_field: [title, body]`.
    # `watch: created:day` looks for spikes, and sends them to TERMCHURN_NOTIFY of the worker's own environment.
    # Paths are the worker's, and must be absolute.
    parameters:
      inputs: [/data/corpus]
      store: /data/store
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    work_pool:
      name: termchurn
      job_variables:
        # A run's process loads Prefect before termchurn can turn its telemetry off.
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
