"""Writes that the store has refused, as on a full disk. They are tried again, in order, until it takes them."""

import threading
from collections.abc import Callable

from schemalab import limits
from schemalab.history.store import StoreError

_RETRY_SECONDS = 5.0
_MOST_OWED = limits.BATCH_REQUESTS + 1  # a whole comparison, and its note


class Backlog:
    def __init__(self) -> None:
        self.trouble = ""  # why the last write failed, for as long as any is owed
        self._owed: dict[str, Callable[[], None]] = {}
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None

    def write(self, name: str, write: Callable[[], None]) -> None:
        """It takes the place of an earlier write of that name which is still owed."""
        with self._lock:
            self._owed.pop(name, None)
            self._owed[name] = write
            if len(self._owed) > _MOST_OWED:
                del self._owed[next(iter(self._owed))]
            self._catch_up()

    def retry(self) -> None:
        if self.trouble:
            with self._lock:
                self._catch_up()

    def forget(self, name: str | None) -> None:
        """One write, or with None all of them."""
        with self._lock:
            self._owed = {} if name is None else {each: write for each, write in self._owed.items() if each != name}

    def _catch_up(self) -> None:
        if self._timer:
            self._timer.cancel()
        try:
            for name, write in list(self._owed.items()):
                write()
                del self._owed[name]
        except StoreError as error:
            self.trouble = f"{error}. Your runs are held in memory, and are saved as soon as that is possible."
            self._timer = threading.Timer(_RETRY_SECONDS, self.retry)
            self._timer.daemon = True
            self._timer.start()
        except BaseException:  # no retry would mend it, and it must not stand in the way of later writes
            del self._owed[name]
            raise
        else:
            self.trouble = ""
