"""Starts and awaits the sandbox's own commands. Each passes the kernel's gate, as if the shell had run it."""

import errno
import os
import signal
import sys

from . import kernel, scheduler
from .kernel import raw


def _spawn(args, env=None, cwd=None, fds=None):
    entries = [b"%s=%s" % entry for entry in os.environb.items()] if env is None else env
    options = {"env": [raw(entry).split("=", 1) for entry in entries]}
    if cwd is not None:
        options["cwd"] = raw(cwd)
    if fds is not None:
        options["fds"] = fds
    return kernel.call("spawn", [raw(arg) for arg in args], options)


def _error(number, path):
    return OSError(number, os.strerror(number), path)


def _find(name, candidates, cwd):
    """Gives the first of the paths that can be run, or raises what `exec` would."""
    error = errno.ENOENT
    for candidate in candidates:
        path = os.path.join(os.fsencode(cwd or "."), os.fsencode(candidate))
        if kernel.call("which", raw(path), None):
            return candidate
        if os.path.exists(path):
            error = errno.EACCES
    raise _error(error, name)


def fork_exec(args, candidates, close_fds, kept, cwd, env, stdin, _in, _out, stdout, _err, stderr, _read, report, *_):
    """Stands in for `_posixsubprocess.fork_exec`. A `preexec_fn`, a user and a group are ignored."""
    if cwd is not None and not os.path.isdir(cwd):
        raise _error(errno.ENOTDIR if os.path.exists(cwd) else errno.ENOENT, cwd)
    path = _find(os.fspath(args[0]), candidates, cwd)
    is_named = os.path.basename(path) == os.path.basename(os.fsencode(args[0]))
    fds = [[fd, fd if given == -1 else given] for fd, given in enumerate((stdin, stdout, stderr))]
    fds += [[fd, fd] for fd in kept if fd != report]
    return _spawn([args[0] if is_named else path, *args[1:]], env, cwd, fds)


def waitpid(pid, options, /):
    while not options & os.WNOHANG and scheduler.run_next():
        pass
    while True:
        try:
            ended = kernel.call("wait", pid if pid > 0 else None, 0 if options & os.WNOHANG else None)
        except InterruptedError:
            continue
        if ended is None:
            return 0, 0
        return ended["pid"], int(signal.Signals["SIG" + ended["signal"]]) if "signal" in ended else ended["status"] << 8


def system(command):
    sys.audit("os.system", command)
    return waitpid(_spawn(["sh", "-c", command]), 0)[1]


def execve(path, args, env):
    """The program runs as a child, and this process ends with it."""
    path = _find(path, [path], None)
    entries = None if env is None else [os.fsencode(name) + b"=" + os.fsencode(value) for name, value in env.items()]
    code = os.waitstatus_to_exitcode(waitpid(_spawn([path, *args[1:]], entries), 0)[1])
    os._exit(code if code >= 0 else 128 - code)


def fork():
    raise OSError(errno.ENOSYS, "there is no fork in this sandbox; use subprocess")


def install():
    os.waitpid = waitpid
    os.wait = lambda: waitpid(-1, 0)
    os.system = system
    os.execve = execve
    os.execv = lambda path, args, /: execve(path, args, None)
    os.fork = fork
