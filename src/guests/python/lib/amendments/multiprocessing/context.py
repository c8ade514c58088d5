# The sandbox has no fork. Pools work, in turn: see pool.py.
def _lacking(name):
    def refuse(*_, **__):
        raise OSError(
            f"multiprocessing.{name} is not available in this sandbox; use multiprocessing.Pool, threading or subprocess"
        )

    return refuse


process.BaseProcess.start = _lacking("Process")
for _name in "Manager Pipe Lock RLock Condition Semaphore Event Barrier Queue JoinableQueue SimpleQueue Value Array".split():
    setattr(BaseContext, _name, _lacking(_name))
