# In the sandbox, a thread that waited for a child would keep the loop from reading the child's output.
class _ThreadedChildWatcher:
    def add_child_handler(self, pid, callback, *args):
        loop = events.get_running_loop()

        def look():
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                callback(pid, waitstatus_to_exitcode(status), *args)
            else:
                loop.call_later(0.002, look)

        loop.call_soon(look)


def _add_signal_handler(self, sig, callback, *args):
    self._check_signal(sig)
    self._signal_handlers[sig] = events.Handle(callback, args, self, None)
    signal.signal(sig, lambda *_: self._handle_signal(sig))


_UnixSelectorEventLoop.add_signal_handler = _add_signal_handler
