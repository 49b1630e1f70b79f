# Snakemake applies this profile by itself.

# The default scheduler solves an integer program each round, which takes longer than these jobs.
scheduler: greedy
# Every job leaves a receipt, so Snakemake's own record of them is not needed.
rerun-triggers: [mtime]
drop-metadata: true
# After a kill the same command goes on. The study takes a lock of its own, which ends with the process.
rerun-incomplete: true
nolock: true
# For a dry run, which lists its jobs by rule.
quiet: [rules, host, reason]
