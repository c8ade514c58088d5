# The sandbox runs threads in turn, so each task gets one, which ends when the task is done.
def _work_once(executor):
    try:
        item = executor._work_queue.get_nowait()
    except queue.Empty:
        return
    if item is None:
        return
    if executor._context is None:
        executor._context = executor._create_worker_context()
        try:
            executor._context.initialize()
        except BaseException:
            _base.LOGGER.critical("Exception in initializer:", exc_info=True)
            executor._work_queue.put(item)
            executor._initializer_failed()
            return
    item.run(executor._context)


def _add_thread(self):
    thread = threading.Thread(name=f"{self._thread_name_prefix}_0", target=_work_once, args=(self,))
    thread.start()
    self._threads.add(thread)


ThreadPoolExecutor._context = None
ThreadPoolExecutor._adjust_thread_count = _add_thread
