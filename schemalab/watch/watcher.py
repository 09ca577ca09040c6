"""Runs a relay, and judges and records what passes through it."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass

from schemalab.client.secrets import Keyring
from schemalab.conversation.exchange import Exchange
from schemalab.errors import SchemaLabError
from schemalab.history.recorder import Recorder
from schemalab.history.review import Review
from schemalab.history.store import Store, StoreError
from schemalab.watch.capture import Capture, read_captures
from schemalab.watch.exchanges import WatchedServer, exchange_of, keys_in

SOURCE = "watch"


@dataclass(frozen=True)
class Remark:
    """About a request that is not in History."""

    text: str
    is_trouble: bool = True


class Watcher:
    """It is listening once it is made. The callbacks run on its own thread, and get nothing that holds a key."""

    def __init__(
        self,
        server: WatchedServer,
        store: Store,
        keyring: Keyring,
        *,
        port: int = 0,
        on_remark: Callable[[Remark], object],
        on_exchange: Callable[[Review], object] = lambda review: None,
    ) -> None:
        self.server = server
        self._recorder = Recorder(store, SOURCE, keyring)
        self._keyring, self._on_remark, self._on_exchange = keyring, on_remark, on_exchange
        # It imports from where we do, and not from the application's folder.
        command = [sys.executable, "-P", "-m", "schemalab.watch.relay", server.origin, str(port)]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._relay = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        assert self._relay.stdin
        assert self._relay.stdout
        self._lifeline, self._captures = self._relay.stdin, self._relay.stdout
        greeting = self._captures.readline().decode().strip()
        if not greeting.isdigit():
            self._relay.communicate()
            raise SchemaLabError(greeting or "The relay did not start.")
        self.origin = f"http://127.0.0.1:{greeting}"
        self._reader = threading.Thread(target=self._take_all, name="schemalab-watch", daemon=True)
        self._reader.start()

    @property
    def base_url(self) -> str:
        """What the application uses in place of the server's."""
        return self.origin + self.server.path

    @property
    def is_running(self) -> bool:
        return self._reader.is_alive()

    def stop(self) -> None:
        """Hangs up on what is under way, and returns once everything is recorded."""
        self._lifeline.close()
        self._reader.join()

    def _take_all(self) -> None:
        with self._captures:
            for capture in read_captures(self._captures):
                try:
                    self._take(capture)
                except Exception as error:  # the next request deserves its diagnosis all the same
                    cause = error if isinstance(error, SchemaLabError) else repr(error)
                    self._remark(capture, f"was passed on, but could not be examined. {cause}")
        self._relay.wait()

    def _take(self, capture: Capture) -> None:
        if capture.refusal:
            self._remark(capture, f"was refused. {capture.refusal}")
            return
        self._keyring.add(keys_in(capture))
        if exchange := exchange_of(capture, self.server, self._keyring):
            self._on_exchange(self._record(capture, exchange))
        elif capture.status is None:
            self._remark(capture, f"got no answer. {capture.failure}")
        else:
            self._remark(capture, f"got {capture.status}. It is no request to a model.", is_trouble=False)

    def _record(self, capture: Capture, exchange: Exchange) -> Review:
        try:
            return self._recorder.record(exchange)
        except StoreError as error:
            self._remark(capture, f"is not in History. {error}")
            return Review.of_exchange(Review.of_exchange(exchange).kept(self._keyring))

    def _remark(self, capture: Capture, what: str, *, is_trouble: bool = True) -> None:
        path = capture.target.partition("?")[0][:200]
        self._on_remark(Remark(self._keyring.hide(f"{capture.method} {path} {what}"), is_trouble))
