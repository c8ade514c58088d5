# In the sandbox, other threads run only while this one waits. A signal's handler ends the wait too.
def _select(self, timeout=None, select=_PollLikeSelector.select):
    from _sandbox import scheduler

    if timeout is not None and timeout <= 0:
        return select(self, 0)
    if scheduler.run_next():
        return select(self, 0)
    if scheduler.pending or scheduler.has_signal_handlers():
        timeout = 0.05 if timeout is None else min(timeout, 0.05)
    return select(self, timeout)


_PollLikeSelector.select = _select
