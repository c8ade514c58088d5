"""Tells the kernel which signals the script catches or ignores."""

import _signal
import os
import signal
from time import monotonic

from . import kernel, scheduler

# The signals for which the script has set a handler of its own.
caught = set()
_set_handler = _signal.signal
_alarm_at = None


def name_of(number):
    return signal.Signals(number).name.removeprefix("SIG")


def set_handler(number, handler, /):
    action = "catch" if callable(handler) else "ignore" if handler == _signal.SIG_IGN else "default"
    before = _set_handler(number, handler)
    kernel.call("onSignal", name_of(number), action)
    (caught.add if callable(handler) and handler is not _signal.default_int_handler else caught.discard)(number)
    return before


def setitimer(which, seconds, interval=0.0, /):
    global _alarm_at
    if which != _signal.ITIMER_REAL or interval:
        raise OSError("this sandbox has only a timer of real time that fires once")
    left = max(0.0, _alarm_at - monotonic()) if _alarm_at else 0.0
    _alarm_at = monotonic() + seconds if seconds else None
    kernel.call("alarm", kernel.milliseconds(seconds or None))
    return left, 0.0


def alarm(seconds, /):
    return round(setitimer(_signal.ITIMER_REAL, seconds)[0])


def kill(pid, number, /):
    # Each child counts as a group of its own.
    kernel.call("kill", abs(pid) or os.getpid(), name_of(number) if number else None)


def install():
    _signal.signal = set_handler
    signal.alarm = alarm
    signal.setitimer = setitimer
    signal.pause = lambda: scheduler.pause(None)
    signal.raise_signal = lambda number, /: kill(os.getpid(), number)
    os.kill = os.killpg = kill


def start():
    kernel.call("onSignal", "PIPE", "ignore")
    kernel.call("onSignal", "INT", "catch")
