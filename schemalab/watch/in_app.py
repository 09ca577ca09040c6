"""The watcher that the app runs for its owner. Every tab sees the same one, and it outlives them."""

import threading
from collections import deque
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from schemalab.errors import SchemaLabError
from schemalab.session.session import Session
from schemalab.session.visitor import Visitor
from schemalab.watch.exchanges import WatchedServer
from schemalab.watch.watcher import Remark, Watcher

_REMARKS_KEPT = 3


@dataclass(frozen=True)
class Watching:
    watcher: Watcher
    remarks: deque[Remark]  # the latest few


_lock = threading.Lock()
_by_visitor: WeakKeyDictionary[Visitor, Watching] = WeakKeyDictionary()


def is_offered(session: Session) -> bool:
    """A shared app's loopback is not its visitor's, and they may not choose where the host connects."""
    return session.access.host is None


def current(session: Session) -> Watching | None:
    watching = _by_visitor.get(session.visitor)
    return watching if watching and watching.watcher.is_running else None


def start(session: Session, base_url: str, rules: str | None = None, port: int = 0) -> None:
    """A second press, here or in another tab, leaves the first watcher as it is."""
    if not is_offered(session):
        raise SchemaLabError("Watching is not offered in shared mode.")
    server = WatchedServer.at(base_url, rules)
    with _lock:
        if not current(session):
            remarks: deque[Remark] = deque(maxlen=_REMARKS_KEPT)
            watcher = Watcher(server, session.store, session.visitor.keyring, port=port, on_remark=remarks.append)
            _by_visitor[session.visitor] = Watching(watcher, remarks)


def stop(session: Session) -> None:
    with _lock:
        if watching := _by_visitor.pop(session.visitor, None):
            watching.watcher.stop()
