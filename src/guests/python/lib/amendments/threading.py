# The sandbox runs threads in turn.
from _sandbox import scheduler as _scheduler

Lock = _allocate_lock = _LockType = _scheduler.Lock
_CRLock = None
_ThreadHandle = _scheduler.Task
_thread_shutdown = _scheduler.finish
get_ident = _scheduler.get_ident
_main_thread._ident = get_ident()
_main_thread._os_thread_handle = _scheduler.running[0]
_active.clear()
_active[get_ident()] = _main_thread


def _start_joinable_thread(function, handle, daemon):
    thread = function.__self__
    _scheduler.start(handle, function, daemon)
    thread._ident = handle.ident
    thread._started.set()
    if isinstance(thread, Timer):
        # It is not started before its time, or it would hold up the thread that means to cancel it.
        handle.start_by = _time() + thread.interval
        handle.can_start = lambda: thread.finished.is_set() or _time() >= handle.start_by


def _run_timer(self):
    if not self.finished.is_set():
        self.function(*self.args, **self.kwargs)
    self.finished.set()


def _make_invoke_excepthook(make=_make_invoke_excepthook):
    invoke = make()
    return lambda thread: isinstance(_sys.exception(), _scheduler.Abandoned) or invoke(thread)


def _is_alive(self, is_alive=Thread.is_alive):
    # A loop that only asks this must let the thread run.
    self._times_asked = getattr(self, "_times_asked", 0) + 1
    if self._times_asked > 100:
        _scheduler.run_next()
    return is_alive(self)


Timer.run = _run_timer
Thread.is_alive = _is_alive

from _threading_local import local
