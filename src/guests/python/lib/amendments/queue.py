# The one in C would block the sandbox's only real thread.
SimpleQueue = _PySimpleQueue


def _put_growing(self, item, block=True, timeout=None, put=Queue.put):
    """A producer and its consumer cannot take turns here, so a full queue grows in place of blocking for ever."""
    if not block or timeout is not None or threading.active_count() == 1:
        return put(self, item, block, timeout)
    bound, self.maxsize = self.maxsize, 0
    try:
        put(self, item)
    finally:
        self.maxsize = bound


Queue.put = _put_growing
