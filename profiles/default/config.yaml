# Snakemake applies this profile by itself.

# The default scheduler solves an integer program each round, which takes longer than these jobs.
scheduler: greedy
# Outputs are named by digest or carry a receipt, so Snakemake's own record of them is not needed.
rerun-triggers: [mtime]
drop-metadata: true
# After a kill the same command goes on. The study takes a lock of its own, which ends with the process.
rerun-incomplete: true
nolock: true
# Each job prints one line of its own.
quiet: [rules, host, reason]
