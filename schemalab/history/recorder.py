"""The one way into History."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from schemalab.conversation.exchange import Exchange
from schemalab.history.review import Review
from schemalab.history.store import Store


@dataclass(frozen=True)
class Recorder:
    """Keeps any exchange, under the name of its `source`. By default it is judged by its own request.

    A source that knows more gives a `snapshot`, which History stores unread, and the `review` that goes with it.
    """

    store: Store
    source: str
    mask: Callable[[bytes], bytes] = lambda data: data
    snapshot: bytes | None = None
    review: Callable[[Exchange], Review] = Review.of_exchange

    def record(self, exchange: Exchange) -> None:
        """Raises StoreError."""
        # A key may have been pasted into a prompt, and what is searched derives from the request.
        kept = replace(exchange, request=self.mask(exchange.request))
        self.store.add(self.review(kept), self.source, self.snapshot)
