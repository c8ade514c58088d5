"""The sandbox's groups: root, and the one that scripts run as."""

from collections import namedtuple

from _sandbox.system import identity

struct_group = namedtuple("struct_group", "gr_name gr_passwd gr_gid gr_mem")


def getgrall():
    return [struct_group("root", "x", 0, []), struct_group(identity()["group"], "x", identity()["gid"], [])]


def getgrgid(id):
    for entry in getgrall():
        if entry.gr_gid == id:
            return entry
    raise KeyError(f"getgrgid(): gid not found: {id}")


def getgrnam(name):
    for entry in getgrall():
        if entry.gr_name == name:
            return entry
    raise KeyError(f"getgrnam(): name not found: {name!r}")
