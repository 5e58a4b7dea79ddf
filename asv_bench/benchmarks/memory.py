"""Peak memory."""

import sys

from .context import FOLDER, TEXT, supported_workload
from .peak import added_peak
from .workloads import WORKLOADS


class Process:
    """The whole process, corpus included. A transform's peak would be that of its fit."""

    params = ([name for name in WORKLOADS if not name.endswith("-transform")], TEXT)
    param_names = ("workload", "text")

    def setup(self, name: str, text: str) -> None:
        workload = supported_workload(name)
        self.job = workload.job(workload.documents(FOLDER))

    def peakmem_matrix(self, *_: str) -> None:
        self.job()


class Call:
    """What the call adds to the process."""

    params = (["commits", "commits-transform", "trigrams"], TEXT)
    param_names = ("workload", "text")
    unit = "bytes"

    def setup(self, name: str, text: str) -> None:
        if sys.platform != "linux":
            raise NotImplementedError("The peak is read from /proc.")
        workload = supported_workload(name)
        self.job = workload.job(workload.documents(FOLDER))

    def track_added_peak(self, *_: str) -> int:
        return added_peak(self.job)
