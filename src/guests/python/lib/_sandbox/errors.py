"""Gives errors Linux's numbers and words. The C library here has WASI's: a missing file would be "[Errno 44]"."""

import errno
import gc
import os
import posix

LINUX = {
    "EPERM": (1, "Operation not permitted"),
    "ENOENT": (2, "No such file or directory"),
    "ESRCH": (3, "No such process"),
    "EINTR": (4, "Interrupted system call"),
    "EIO": (5, "Input/output error"),
    "ENXIO": (6, "No such device or address"),
    "E2BIG": (7, "Argument list too long"),
    "ENOEXEC": (8, "Exec format error"),
    "EBADF": (9, "Bad file descriptor"),
    "ECHILD": (10, "No child processes"),
    "EAGAIN": (11, "Resource temporarily unavailable"),
    "ENOMEM": (12, "Cannot allocate memory"),
    "EACCES": (13, "Permission denied"),
    "EFAULT": (14, "Bad address"),
    "EBUSY": (16, "Device or resource busy"),
    "EEXIST": (17, "File exists"),
    "EXDEV": (18, "Invalid cross-device link"),
    "ENODEV": (19, "No such device"),
    "ENOTDIR": (20, "Not a directory"),
    "EISDIR": (21, "Is a directory"),
    "EINVAL": (22, "Invalid argument"),
    "ENFILE": (23, "Too many open files in system"),
    "EMFILE": (24, "Too many open files"),
    "ENOTTY": (25, "Inappropriate ioctl for device"),
    "ETXTBSY": (26, "Text file busy"),
    "EFBIG": (27, "File too large"),
    "ENOSPC": (28, "No space left on device"),
    "ESPIPE": (29, "Illegal seek"),
    "EROFS": (30, "Read-only file system"),
    "EMLINK": (31, "Too many links"),
    "EPIPE": (32, "Broken pipe"),
    "EDOM": (33, "Numerical argument out of domain"),
    "ERANGE": (34, "Numerical result out of range"),
    "EDEADLK": (35, "Resource deadlock avoided"),
    "ENAMETOOLONG": (36, "File name too long"),
    "ENOLCK": (37, "No locks available"),
    "ENOSYS": (38, "Function not implemented"),
    "ENOTEMPTY": (39, "Directory not empty"),
    "ELOOP": (40, "Too many levels of symbolic links"),
    "ENODATA": (61, "No data available"),
    "EOVERFLOW": (75, "Value too large for defined data type"),
    "EILSEQ": (84, "Invalid or incomplete multibyte or wide character"),
    "ENOTSOCK": (88, "Socket operation on non-socket"),
    "EMSGSIZE": (90, "Message too long"),
    "EPROTOTYPE": (91, "Protocol wrong type for socket"),
    "ENOPROTOOPT": (92, "Protocol not available"),
    "EPROTONOSUPPORT": (93, "Protocol not supported"),
    "ENOTSUP": (95, "Operation not supported"),
    "EAFNOSUPPORT": (97, "Address family not supported by protocol"),
    "EADDRINUSE": (98, "Address already in use"),
    "EADDRNOTAVAIL": (99, "Cannot assign requested address"),
    "ENETDOWN": (100, "Network is down"),
    "ENETUNREACH": (101, "Network is unreachable"),
    "ECONNABORTED": (103, "Software caused connection abort"),
    "ECONNRESET": (104, "Connection reset by peer"),
    "ENOBUFS": (105, "No buffer space available"),
    "EISCONN": (106, "Transport endpoint is already connected"),
    "ENOTCONN": (107, "Transport endpoint is not connected"),
    "ESHUTDOWN": (108, "Cannot send after transport endpoint shutdown"),
    "ETIMEDOUT": (110, "Connection timed out"),
    "ECONNREFUSED": (111, "Connection refused"),
    "EHOSTDOWN": (112, "Host is down"),
    "EHOSTUNREACH": (113, "No route to host"),
    "EALREADY": (114, "Operation already in progress"),
    "EINPROGRESS": (115, "Operation now in progress"),
    "ESTALE": (116, "Stale file handle"),
    "EDQUOT": (122, "Disk quota exceeded"),
    "ECANCELED": (125, "Operation canceled"),
}
ALIASES = {"EWOULDBLOCK": "EAGAIN", "EOPNOTSUPP": "ENOTSUP", "EDEADLOCK": "EDEADLK"}

_renumbered = {getattr(errno, name): number for name, (number, _) in LINUX.items()}
_as_c_raises = {(old, posix.strerror(old)) for old in _renumbered}
_messages = dict(LINUX.values())


def strerror(code, /):
    return _messages.get(code, f"Unknown error {code}")


def new_os_error(*args, **keywords):
    """Stands in for a call of `OSError`. One that comes from C is known by the C library's own message."""
    if len(args) >= 2 and type(args[0]) is int and type(args[1]) is str and args[:2] in _as_c_raises:
        number = _renumbered[args[0]]
        args = (number, _messages[number], *args[2:])
    return type.__call__(OSError, *args, **keywords)


def install():
    # The table by which `OSError` chooses a subclass has no name in Python.
    (subclasses,) = [
        table for table in gc.get_referrers(FileNotFoundError)
        if type(table) is dict and table.get(errno.ENOENT) is FileNotFoundError
    ]
    renumbered = {_renumbered[old]: subclass for old, subclass in subclasses.items()}
    subclasses.clear()
    subclasses.update(renumbered)

    for name in [name for name in vars(errno) if name.startswith("E")]:
        if name not in LINUX and name not in ALIASES:
            setattr(errno, name, getattr(errno, name) + 1000)
    errno.errorcode.clear()
    for name, (number, _) in LINUX.items():
        setattr(errno, name, number)
        errno.errorcode[number] = name
    for alias, name in ALIASES.items():
        setattr(errno, alias, getattr(errno, name))
    os.strerror = strerror
