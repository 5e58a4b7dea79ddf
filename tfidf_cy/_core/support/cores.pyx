"""How many cores a call may use, and on which of them its threads start."""

cimport cython

import os
from functools import cache

from tfidf_cy._core.support.system cimport allow_cores, keep_off_my_core


def default_threads():
    """The cores that the process may use, within its container's quota and OMP_NUM_THREADS."""
    requested = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    most = int(requested) if requested.isdecimal() else None
    return min(filter(None, [os.process_cpu_count(), cpu_quota(), most]), default=1)


@cache
def cpu_quota(cgroup="/sys/fs/cgroup"):
    """The cores' worth of time that a Linux container is allowed, rounded up, or None.

    Version 2 of control groups keeps the allowed time and its period in one file, and version 1
    in two. Opening files takes longer than a small call does, so they are read only once.
    """
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        words = [word for name in names for word in words_in(f"{cgroup}/{name}")]
        if len(words) == 2:
            quota, period = words
            # The absence of a limit is spelled "max" or "-1".
            return -(-int(quota) // int(period)) if quota.isdigit() else None
    return None


cdef list words_in(str path):
    try:
        with open(path, "rb") as file:
            return file.read().split()
    except OSError:
        return []


@cython.final
cdef class Placement:
    """Linux tends to wake a thread on its waker's core, and to leave both there for longer than
    most jobs last. So a helper is barred from the caller's core until it is running.

    It is only a hint: where the system refuses, the thread starts wherever it would have.
    """

    cdef void send_away(self, unsigned long new_thread) noexcept:
        """The thread must not reach `set_free`, or end, before this returns."""
        self.has_moved_any |= keep_off_my_core(new_thread, &self.allowed)

    cdef void set_free(self) noexcept nogil:
        """The helper calls this first, since whatever a plugin starts there inherits its cores."""
        if self.has_moved_any:
            allow_cores(&self.allowed)
            self.has_moved_any = False
