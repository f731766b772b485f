"""Order-preserving parallelism with bounded memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from itertools import islice, repeat, takewhile
from typing import Any, TypeVar

from makeaface.errors import ScoringError

_MAX_CHUNK_SIZE = 16
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_worker_function: Callable[[Any], Any]  # Set in each worker process.


def get_core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_processes(
    function: Callable[[_Item], _Result], items: list[_Item], worker_count: int
) -> Iterator[_Result]:
    """Like `map`, in forked processes, which inherit `function` and the models that it holds.

    Forking, unlike spawning, does not require a `__main__` guard in the caller's script.
    """
    chunk_size = min(_MAX_CHUNK_SIZE, len(items) // (8 * worker_count) + 1)
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(worker_count, context, _initialize_worker, (function,))
    try:
        futures = (
            pool.submit(_process_chunk, items[start : start + chunk_size])
            for start in range(0, len(items), chunk_size)
        )
        for results in _iterate_results(futures, 4 * worker_count):
            yield from results
    except BrokenExecutor as error:
        raise ScoringError("a scoring process was killed, possibly for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def prefetch_items(items: Generator[_Item, None, None], count: int) -> Generator[_Item, None, None]:
    """Yield `items`, which a thread produces up to `count` ahead. No item may be None."""
    with closing(items), ThreadPoolExecutor(1) as executor:
        futures = (executor.submit(next, items, None) for _ in repeat(None))
        results = _iterate_results(futures, count)
        yield from filter(None, takewhile(lambda item: item is not None, results))


def _initialize_worker(function: Callable[[Any], Any]) -> None:
    """Store `function`, leave SIGINT to the parent process, and exit when the parent does."""

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _process_chunk(items: list[Any]) -> list[Any]:
    return [_worker_function(item) for item in items]


def _iterate_results(
    futures: Iterable[Future[_Result]], max_pending_count: int
) -> Iterator[_Result]:
    """Yield results in order, drawing at most `max_pending_count` futures ahead."""
    futures = iter(futures)
    pending_futures = deque(islice(futures, max_pending_count))
    while pending_futures:
        result = pending_futures.popleft().result()
        pending_futures += islice(futures, 1)
        yield result
