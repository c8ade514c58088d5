"""The sandbox's only kind of socket. It reads the HTTP request that is written to it, and has the kernel send it."""

import errno
import io
import re

from . import kernel

NOT_HTTP = "this sandbox has no sockets, other than for HTTP requests that its network policy allows"
# The kernel frames each message itself.
FRAMING = {"transfer-encoding", "connection", "keep-alive"}
ERRORS = {"refused": errno.EACCES, "timeout": errno.ETIMEDOUT, "unreachable": errno.ECONNREFUSED}


def _checked(result):
    if isinstance(result, dict) and "fault" in result:
        raise OSError(ERRORS.get(result["fault"], errno.EIO), kernel.text(result["message"]))
    return result


def _unchunked(data):
    """Gives None until the last chunk has come."""
    parts, at = [], 0
    while (end := data.find(b"\r\n", at)) >= 0:
        size = int(data[at:end].partition(b";")[0], 16)
        at = end + size + 4
        if size == 0:
            return b"".join(parts) if len(data) >= at else None
        parts.append(data[end + 2 : at - 2])


class Response(io.RawIOBase):
    def __init__(self, head):
        self._id = head["id"]
        lines = [f"{name}: {value}" for name, value in head["headers"] if name.lower() not in FRAMING]
        lines = [f"HTTP/1.1 {head['status']} {head['reason']}", *lines, "Connection: close", "", ""]
        self._unread = "\r\n".join(lines).encode("latin1")

    def readable(self):
        return True

    def readinto(self, buffer):
        if not self._unread and self._id:
            id, self._id = self._id, None
            self._unread = _checked(kernel.call("httpRead", id)).encode("latin1")
            self._id = id if self._unread else None
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size

    def close(self):
        if self._id:
            kernel.call("httpClose", self._id)
            self._id = None
        super().close()


class HttpSocket:
    def __init__(self, family=2, type=1, proto=0, fileno=None):
        self.family, self.type, self.proto = family, type, proto
        self.scheme = "http"
        self.timeout = self._address = self._response = None
        self._request = bytearray()

    def connect(self, address):
        """Nothing is contacted, or judged by the policy, until a whole request has been written."""
        if not isinstance(address, tuple):
            self._refuse()
        self._address = address[:2]

    def sendall(self, data, flags=0):
        if self._address is None:
            self._refuse()
        self._request += data
        end = self._request.find(b"\r\n\r\n")
        if not re.match(rb"[A-Z-]*$|[A-Z-]+ /", self._request[:64]):
            self._refuse()
        if end < 0:
            return
        first, *lines = self._request[:end].decode("latin1").split("\r\n")
        headers = [[part.strip() for part in line.split(":", 1)] for line in lines]
        named = {name.lower(): value for name, value in headers}
        if "chunked" in named.get("transfer-encoding", ""):
            body = _unchunked(self._request[end + 4 :]) if self._request.endswith(b"\r\n\r\n") else None
        else:
            is_whole = len(self._request) - end - 4 >= int(named.get("content-length", 0))
            body = self._request[end + 4 :] if is_whole else None
        if body is not None:
            self._request = bytearray()
            self._send(*first.split(" ")[:2], headers, body if body or "content-length" in named else None)

    def _send(self, method, target, headers, body):
        host, port = self._address
        request = {
            "url": f"{self.scheme}://{f'[{host}]' if ':' in host else kernel.raw(host)}:{port}{target}",
            "method": method,
            "headers": [header for header in headers if header[0].lower() not in FRAMING],
        }
        if body is not None:
            request["body"] = body.decode("latin1")
        if self.timeout:
            request["timeoutMs"] = kernel.milliseconds(self.timeout)
        self._response = Response(_checked(kernel.call("httpSend", request)))

    def send(self, data, flags=0):
        self.sendall(data)
        return len(data)

    def recv(self, size, flags=0):
        return (self._response or self._refuse()).read(size)

    def makefile(self, mode="r", *_, **__):
        reader = io.BufferedReader(self._response or self._refuse())
        return reader if "b" in mode else io.TextIOWrapper(reader)

    def settimeout(self, seconds):
        self.timeout = seconds

    def gettimeout(self):
        return self.timeout

    def getpeername(self):
        return self._address

    def fileno(self):
        return -1

    def _ignore(self, *_):
        pass

    def _refuse(self, *_, **__):
        raise OSError(errno.ENOTSUP, NOT_HTTP)

    def __enter__(self):
        return self

    # A response stays open until the file that reads it is closed.
    close = shutdown = setsockopt = setblocking = __exit__ = _ignore
    bind = listen = accept = connect_ex = sendto = recvfrom = getsockname = _refuse
