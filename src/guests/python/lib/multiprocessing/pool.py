"""The sandbox has no fork, so a pool runs its tasks in turn, in this process."""

from concurrent.futures import ThreadPoolExecutor, wait

from . import TimeoutError

__all__ = ["Pool", "ThreadPool"]


class AsyncResult:
    def __init__(self, future):
        self._future = future

    def ready(self):
        return self._future.done()

    def successful(self):
        if not self.ready():
            raise ValueError(f"{self!r} not ready")
        return self._future.exception() is None

    def wait(self, timeout=None):
        wait([self._future], timeout)

    def get(self, timeout=None):
        self.wait(timeout)
        if not self.ready():
            raise TimeoutError
        return self._future.result()


ApplyResult = MapResult = AsyncResult


class Pool:
    def __init__(self, processes=None, initializer=None, initargs=(), maxtasksperchild=None, context=None):
        if processes is not None and processes < 1:
            raise ValueError("Number of processes must be at least 1")
        self._executor = ThreadPoolExecutor(initializer=initializer, initargs=initargs)
        self._is_open = True

    def apply_async(self, func, args=(), kwds={}, callback=None, error_callback=None):
        if not self._is_open:
            raise ValueError("Pool not running")

        def report(future):
            if future.cancelled():
                return
            if future.exception() is None:
                callback and callback(future.result())
            elif error_callback:
                error_callback(future.exception())

        future = self._executor.submit(func, *args, **kwds)
        future.add_done_callback(report)
        return AsyncResult(future)

    def starmap_async(self, func, iterable, chunksize=None, callback=None, error_callback=None):
        calls = list(iterable)
        return self.apply_async(lambda: [func(*args) for args in calls], (), {}, callback, error_callback)

    def map_async(self, func, iterable, chunksize=None, callback=None, error_callback=None):
        return self.starmap_async(func, zip(iterable), chunksize, callback, error_callback)

    def apply(self, func, args=(), kwds={}):
        return self.apply_async(func, args, kwds).get()

    def map(self, func, iterable, chunksize=None):
        return self.map_async(func, iterable).get()

    def starmap(self, func, iterable, chunksize=None):
        return self.starmap_async(func, iterable).get()

    def imap(self, func, iterable, chunksize=1):
        return self._executor.map(func, iterable)

    imap_unordered = imap

    def close(self):
        self._is_open = False

    def terminate(self):
        self.close()
        self._executor.shutdown(wait=False, cancel_futures=True)

    def join(self):
        self._executor.shutdown()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.terminate()


ThreadPool = Pool
