"""What the sandbox can tell of a run's use and limits. The limits are the session's, and a script cannot set them."""

import time
from collections import namedtuple

from _sandbox import kernel

RUSAGE_SELF, RUSAGE_CHILDREN = 0, -1
RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE, RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE = range(8)
RLIMIT_AS = 9
RLIM_INFINITY = -1
error = OSError
struct_rusage = namedtuple("struct_rusage", "ru_utime ru_stime ru_maxrss")


def getrusage(who, /):
    if who != RUSAGE_SELF:
        raise ValueError("the use of children is not measured in this sandbox")
    return struct_rusage(time.process_time(), 0.0, kernel.call("heapSize") // 1024)


def getrlimit(resource, /):
    limit = {RLIMIT_NOFILE: 1024, RLIMIT_AS: kernel.call("memory")["limit"]}.get(resource, RLIM_INFINITY)
    return limit, limit


def setrlimit(resource, limits, /):
    raise ValueError("limits cannot be changed in this sandbox")


def getpagesize():
    return 65536
