"""Wipes a key from the runs that were stored before it was known to be one."""

import contextlib
import threading

from schemalab.client.secrets import Keyring
from schemalab.history.review import Review
from schemalab.history.store import Recorded, Store, StoreError
from schemalab.session.runs import Run


class Scrubber:
    """It reads all of History, so it works on a thread of its own, and once for each key."""

    def __init__(self, store: Store, keyring: Keyring) -> None:
        self._store, self._keyring = store, keyring
        self._seen: frozenset[str] = frozenset()
        self._lock = threading.Lock()  # or one pass could write back a key that another has just wiped
        self._threads: list[threading.Thread] = []

    def keep_up(self) -> None:
        if new := self._keyring.keys - self._seen:
            self._seen |= new
            thread = threading.Thread(target=self._scrub, args=(new,), name="schemalab-scrubbing", daemon=True)
            thread.start()
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    def _scrub(self, keys: frozenset[str]) -> None:
        store, keyring = self._store, Keyring()
        try:
            with self._lock:
                # This cannot be undone, so a sentence or a model's id that was pasted into the Key field is spared.
                keyring.add(key for key in keys.difference(store.models()) if " " not in key)
                stored = map(self._readable, store.run_ids())
                holders = (recorded for recorded in stored if recorded and _holds_a_key(recorded, keyring))
                if sum(self._rewrite(recorded, keyring) for recorded in holders):
                    store.wipe_log()
        except StoreError:
            self._seen -= keys  # the next click tries again

    def _readable(self, run_id: str) -> Recorded | None:
        with contextlib.suppress(StoreError):  # a damaged run says so when it is opened
            return self._store.get(run_id)
        return None

    def _rewrite(self, recorded: Recorded, keyring: Keyring) -> bool:
        """It keeps the verdict that it had. False for a run whose drafts are damaged."""
        try:
            kept = Run.of_recorded(recorded).kept(keyring, was_masked=True)
        except StoreError:
            return False
        self._store.rewrite(Review.of_exchange(kept), recorded.snapshot and keyring.hide(recorded.snapshot))
        return True


def _holds_a_key(recorded: Recorded, keyring: Keyring) -> bool:
    exchange = recorded.exchange
    parts = (exchange.url.encode(), exchange.request, exchange.response, recorded.snapshot or b"")
    return any(keyring.search.spans(part.decode("latin-1")) for part in parts)
