"""Run a command, then print its wall time, CPU time and peak megabytes on a last line.

A process starts with its parent's peak memory as its own, so the parent must be as small as this one.
"""

import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(f"\n{time.perf_counter() - started} {usage.ru_utime + usage.ru_stime} {megabytes}")
sys.exit(status != 0)
