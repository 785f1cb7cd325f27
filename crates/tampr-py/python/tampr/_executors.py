"""Spreads calls over any `concurrent.futures.Executor`."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from queue import SimpleQueue
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Result = TypeVar("Result")

# Enough to fill a large cluster, and few enough that a scheduler does not choke on a sweep of millions.
MOST_IN_FLIGHT = 4096


def spread(
    function: Callable[..., Result], calls: Iterable[tuple[object, ...]], executor: Executor | None
) -> Generator[tuple[int, Result], None, None]:
    """Yields each call's index and result as it finishes. Closing the generator cancels the calls that are left.

    Without an executor, the calls are made here, in order.
    """
    numbered = enumerate(calls)
    if executor is None:
        yield from ((index, function(*arguments)) for index, arguments in numbered)
        return
    in_flight: dict[Future[Result], int] = {}
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    try:
        while True:
            for index, arguments in islice(numbered, MOST_IN_FLIGHT - len(in_flight)):
                future = executor.submit(function, *arguments)
                in_flight[future] = index
                future.add_done_callback(finished.put)
            if not in_flight:
                return
            future = finished.get()
            yield in_flight.pop(future), future.result()
    finally:
        for future in in_flight:
            future.cancel()
