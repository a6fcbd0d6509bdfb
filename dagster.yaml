# Read by a plain `dagster dev` in this folder, when DAGSTER_HOME is not set.
# A data folder's own instance starts from configs/dagster.yaml.
telemetry:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 1
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
