"""The bridge's system calls, for what has no way through the C library."""

import errno
import os
import sys
from json import dumps, loads

_call = sys._kernel_call
del sys._kernel_call


def call(name, *args):
    """Every string that goes in or out holds one byte in each character."""
    value, error = loads(_call(dumps([name, *args]).encode()).decode("latin1"))
    if error:
        number = getattr(errno, error)
        raise OSError(number, os.strerror(number))
    return value


def raw(path):
    """A path or an argument, as the kernel takes it."""
    data = os.fsencode(path)
    if b"\0" in data:
        raise ValueError("embedded null byte")
    return data.decode("latin1")


def text(data):
    return os.fsdecode(data.encode("latin1"))


def milliseconds(seconds):
    return None if seconds is None else min(max(0, seconds), 1e12) * 1000
