# Snakemake applies this profile by itself.

# The default scheduler solves an integer program in each round, which takes longer than our jobs do.
scheduler: greedy
# Each job's receipt already covers what Snakemake's other triggers look at. See `stale` in workflow/rules/common.smk.
rerun-triggers: [mtime]
# These two let the same command continue after a kill. pclda takes its own lock, which ends with the process.
rerun-incomplete: true
nolock: true
quiet: [host, reason]
