"""The sandbox's users: root, and the one that scripts run as."""

import os
from collections import namedtuple

from _sandbox.system import identity

struct_passwd = namedtuple("struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell")


def getpwall():
    me = identity()
    return [
        struct_passwd("root", "x", 0, 0, "", "/root", "/bin/bash"),
        struct_passwd(me["user"], "x", me["uid"], me["gid"], "", os.path.join("/home", me["user"]), "/bin/bash"),
    ]


def getpwuid(uid, /):
    for entry in getpwall():
        if entry.pw_uid == uid:
            return entry
    raise KeyError(f"getpwuid(): uid not found: {uid}")


def getpwnam(name, /):
    for entry in getpwall():
        if entry.pw_name == name:
            return entry
    raise KeyError(f"getpwnam(): name not found: {name!r}")
