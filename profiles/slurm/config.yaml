# Use this profile with `snakemake --profile profiles/slurm` or `pclda run --slurm`, after pip install -e ".[slurm]".
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
# Each job's memory and time are estimated from its cell. A retry gets twice the memory and four times the time.
retries: 1
# If your cluster needs them:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
