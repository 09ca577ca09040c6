"""`map` over several cores, for work of under a second: a process pool takes a tenth of that to start and stop."""

import os
import pickle
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing import get_context
from typing import BinaryIO, TypeVar

from schemalab.errors import SchemaLabError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_ITEMS = 256  # a ticket is one byte


def forked_map(function: Callable[[Item], Result], items: Sequence[Item], cores: int) -> list[Result]:
    """This process works too. Each draws the next item's ticket from one pipe, so none waits while work is left."""
    with ExitStack() as stack:
        tickets, dispenser = _pipe(stack)
        with dispenser:
            dispenser.write(bytes(range(len(items))))

        def work() -> dict[int, Result]:
            return {index: function(items[index]) for (index,) in iter(partial(os.read, tickets.fileno(), 1), b"")}

        reports = [_start(work, stack) for _ in range(cores - 1)]
        results = work()
        for report in reports:
            try:
                results |= pickle.load(report)
            except (EOFError, pickle.UnpicklingError):
                raise SchemaLabError("A worker process ended before its work was done.") from None
    return [results[index] for index in range(len(items))]


def _start(work: Callable[[], object], stack: ExitStack) -> BinaryIO:
    """Gives the stream on which the result will come. The worker ends with `stack` at the latest."""
    report, sender = _pipe(stack)

    def run() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        report.close()  # or, if the command were killed, the write would wait for ever
        with suppress(BrokenPipeError), sender:
            pickle.dump(work(), sender)

    worker = get_context("fork").Process(target=run)
    with sender:
        worker.start()
    stack.callback(worker.kill)
    return report


def _pipe(stack: ExitStack) -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return stack.enter_context(open(reading, "rb")), stack.enter_context(open(writing, "wb"))
