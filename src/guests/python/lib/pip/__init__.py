"""The sandbox's pip: the usual commands, for wheels alone. The real one needs threads, sockets and a compiler."""

__version__ = "25.0"


class PipError(Exception):
    """Ends the command. Each line of the message is printed after "ERROR: "."""
