# The sandbox's kernel looks names up, and only for a request that its network policy allows.
from _sandbox.http_socket import HttpSocket as socket

SocketType = socket


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    return [(AF_INET, SOCK_STREAM, IPPROTO_TCP, "", (os.fsdecode(host or "localhost"), int(port or 0)))]


def gethostname():
    return os.uname().nodename


def gethostbyname(name):
    if name in ("localhost", "127.0.0.1", gethostname()):
        return "127.0.0.1"
    raise gaierror(EAI_NONAME, "names cannot be looked up in this sandbox")


def getfqdn(name=""):
    return name or gethostname()


def socketpair(*_):
    socket()._refuse()
