"""Runs threads in turn. There is one stack, so a thread that has started runs on top of one that waits for something.

The one below cannot go on until the one above has ended. That serves pools, joins, and a consumer that waits for its
producer. Where two threads must take turns with each other, the upper one gets an error.
"""

import contextvars
from time import monotonic

from . import kernel

MAIN_IDENT = 1
# A thread that is not a daemon may sleep so many times, and for so long, while it keeps a lower one from going on.
MOST_NAPS = 20
LONGEST_DELAY = 5


class Abandoned(BaseException):
    """Unwinds a daemon thread that waits, as the end of the program would."""


class Task:
    """A thread, as `threading` knows it by its handle."""

    def __init__(self):
        self.ident = MAIN_IDENT
        self.daemon = False
        self.done = False
        self.can_start = lambda: True
        self.start_by = None
        self.naps = 0
        self.delaying_since = None

    def is_done(self):
        return self.done

    def _set_done(self):
        self.done = True

    def join(self, timeout=None):
        wait(self.is_done, timeout)


pending = []
running = [Task()]
# For each thread that waits, whether it could go on.
_waits = []
_last_ident = MAIN_IDENT


def get_ident():
    return running[-1].ident


def start(task, function, daemon):
    global _last_ident
    _last_ident += 1
    task.ident, task.function, task.daemon = _last_ident, function, daemon
    pending.append(task)


def run_next():
    """Runs the first thread that can start, if there is one."""
    task = next((task for task in pending if task.can_start()), None)
    if task is None:
        return False
    pending.remove(task)
    running.append(task)
    try:
        contextvars.Context().run(task.function)
    except Abandoned:
        pass
    finally:
        running.pop()
        task.done = True
        del task.function
    return True


def wait(is_ready, timeout=None):
    """Lets other threads run until `is_ready()`, and says whether that came before the time was up."""
    deadline = None if timeout is None else monotonic() + timeout

    def can_go_on():
        return is_ready() or (deadline is not None and monotonic() >= deadline)

    _waits.append(can_go_on)
    try:
        while not can_go_on():
            if not run_next():
                _idle(deadline)
    finally:
        _waits.pop()
    return is_ready()


def _idle(deadline):
    task = running[-1]
    times = [time for time in (deadline, *(other.start_by for other in pending)) if time is not None]
    if len(running) > 1:
        delays_another = any(can_go_on() for can_go_on in _waits[:-1])
        if task.daemon and (delays_another or not times):
            raise Abandoned
        if delays_another:
            task.naps += 1
            task.delaying_since = task.delaying_since or monotonic()
        if not times or (task.naps > MOST_NAPS and monotonic() - task.delaying_since > LONGEST_DELAY):
            raise RuntimeError("threads run in turn in this sandbox, and this one waits for one that waits for it")
    elif not times and not has_signal_handlers():
        raise RuntimeError("this would wait for ever: threads run in turn in this sandbox, and none is left to run")
    pause(min(times) - monotonic() if times else None)


def has_signal_handlers():
    from . import signals

    return bool(signals.caught)


def pause(seconds):
    """Sleeps until the time is up or a signal has been handled."""
    try:
        kernel.call("poll", [], kernel.milliseconds(seconds))
    except InterruptedError:
        pass


def sleep(seconds, /):
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    if seconds == 0:
        run_next()
    wait(lambda: False, seconds)


def finish():
    """At the end of the program: waits for the threads that are not daemons."""
    pending[:] = [task for task in pending if not task.daemon]
    wait(lambda: all(task.daemon for task in pending))


class Lock:
    __slots__ = ("_locked", "__weakref__")

    def __init__(self):
        self._locked = False

    def acquire(self, blocking=True, timeout=-1):
        if self._locked and not (blocking and wait(lambda: not self._locked, None if timeout < 0 else timeout)):
            return False
        self._locked = True
        return True

    def release(self):
        if not self._locked:
            raise RuntimeError("release unlocked lock")
        self._locked = False

    def locked(self):
        return self._locked

    __enter__ = acquire
    _at_fork_reinit = __init__

    def __exit__(self, *_):
        self.release()
