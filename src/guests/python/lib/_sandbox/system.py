"""What `os` and `time` lack in WebAssembly, or would answer for Emscripten and not for the sandbox."""

import fcntl
import functools
import os
import re
import sys
import time

from . import kernel, scheduler
from .kernel import raw

DIRECTIVE = re.compile(r"%([-_0^]?)(.)", re.DOTALL)
KNOWN_TO_MUSL = "%aAbBcCdDeEFgGhHIjmMnOprRsStTuUVwWxXyYzZ+123456789"



@functools.cache
def identity():
    return kernel.call("identity")


def _naming(*paths):
    """Runs a call on paths, so that its error names them."""

    def run(name, *args):
        try:
            kernel.call(name, *map(raw, paths), *args)
        except OSError as error:
            names = [os.fspath(path) for path in paths]
            raise OSError(error.errno, error.strerror, names[0], None, *names[1:]) from None

    return run


def link(src, dst, *, follow_symlinks=True):
    _naming(src, dst)("link")


def mkfifo(path, mode=0o666):
    _naming(path)("mkfifo", mode & 0o7777)


def statvfs(path):
    """Every mount is described as the session's memory."""
    os.stat(path)
    memory = kernel.call("memory")
    total, free = int(memory["limit"]) // 4096, int(memory["limit"] - memory["used"]) // 4096
    return os.statvfs_result((4096, 4096, total, free, free, total, free, free, 0, 255))


def uname():
    return os.uname_result(("Linux", identity()["hostname"], "6.1.0", "#1", "wasm32"))


def strftime(format, moment=None, /, strftime=time.strftime):
    """musl gives an empty string for a whole format if it holds one of glibc's additions, so those are expanded first."""
    moment = time.localtime() if moment is None else moment

    def expand(match):
        flag, letter = match.groups()
        if letter in "kl":
            return strftime(f"%{flag or '_'}{'H' if letter == 'k' else 'I'}", moment)
        if letter == "P":
            return strftime("%p", moment).lower()
        if flag == "^":
            return strftime(f"%{letter}", moment).upper()
        return match[0] if letter in KNOWN_TO_MUSL else f"%{match[0]}"

    return strftime(DIRECTIVE.sub(expand, format), moment)


def flock(file, operation, /):
    modes = {fcntl.LOCK_SH: "shared", fcntl.LOCK_EX: "exclusive", fcntl.LOCK_UN: "none"}
    fd = file if isinstance(file, int) else file.fileno()
    while True:
        try:
            return kernel.call("flock", fd, modes.get(operation & ~fcntl.LOCK_NB))
        except BlockingIOError:
            if operation & fcntl.LOCK_NB:
                raise
        time.sleep(0.005)


def tzset():
    year = time.gmtime().tm_year
    seasons = [time.localtime(time.mktime((year, month, 1, 0, 0, 0, 0, 0, -1))) for month in (1, 7)]
    winter, summer = sorted(seasons, key=lambda moment: moment.tm_gmtoff)
    time.timezone, time.altzone = -winter.tm_gmtoff, -summer.tm_gmtoff
    time.daylight = int(time.timezone != time.altzone)
    time.tzname = (winter.tm_zone, summer.tm_zone)


def install():
    # Packages that see "emscripten" reach for a browser's JavaScript, and the standard library turns parts off.
    sys.platform = "linux"
    for name, field in dict(getpid="pid", getppid="ppid", getuid="uid", geteuid="uid", getgid="gid", getegid="gid").items():
        setattr(os, name, lambda field=field: identity()[field])
    os.getlogin = lambda: identity()["user"]
    os.getgroups = lambda: [os.getgid()]
    os.getpgid = os.getsid = lambda pid, /: pid or os.getpid()
    os.cpu_count = os.process_cpu_count = lambda: 1
    fcntl.flock = flock
    os.link = link
    os.mkfifo = mkfifo
    os.statvfs = os.fstatvfs = statvfs
    os.uname = uname
    os.__all__ += [name for name in ("link", "mkfifo", "geteuid", "getegid") if name not in os.__all__]
    time.sleep = scheduler.sleep
    time.strftime = strftime
    time.tzset = tzset
