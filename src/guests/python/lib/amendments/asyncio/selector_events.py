# No other thread runs while the sandbox's loop waits, so nothing has to wake it but a signal, which interrupts it.
def _do_nothing(self):
    pass


BaseSelectorEventLoop._make_self_pipe = _do_nothing
BaseSelectorEventLoop._close_self_pipe = _do_nothing
BaseSelectorEventLoop._write_to_self = _do_nothing
