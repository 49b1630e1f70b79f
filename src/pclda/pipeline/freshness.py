"""This module tells which jobs are done. It only reads files, so a dry run may use it."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from pclda.pipeline.plan import Plan
from pclda.pipeline.receipts import Receipt
from pclda.study.plugins.watch import content, version


class Freshness:
    """`is_done` looks at a job's files once, and then remembers its answer. The `forced` jobs count as not done."""

    def __init__(self, plan: Plan, forced: Collection[str] = ()) -> None:
        self._plan = plan
        self.receipt = cache(lambda name: Receipt.load(plan.store, name))
        self._content, self.is_done = cache(content), cache(self._is_done)
        self._again = set(forced)
        # A job that reported an error runs again, so that the next run reports it too.
        for name in (f"{scenario}.summary" for scenario in plan.scenarios):
            if self.was_run(name) and self.receipt(name).errors:
                self._again |= {name, *self.receipt(name).retry}

    def was_run(self, name: str) -> bool:
        """Tell whether the stored receipt has this job's key, whatever has happened to the files since."""
        return bool(self.receipt(name).key == self._plan.jobs[name].key)

    def _is_done(self, name: str) -> bool:
        receipt = self.receipt(name)
        packages = {} if self._plan.conda_file else receipt.packages  # Conda's packages are not the ones here.
        return (
            self.was_run(name)
            and name not in self._again
            and list(receipt.plugins.values()) == list(self._plan.jobs[name].plugins.values())
            and not receipt.altered_files(self._plan.store)
            and all(self._content(Path(path)) == expected for path, expected in receipt.read.items())
            and all(version(package) == used for package, used in packages.items())
            and all(self.is_done(job) and self.receipt(job).stamp == stamp for job, stamp in receipt.upstream.items())
        )
