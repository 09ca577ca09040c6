"""The one way into History."""

from collections.abc import Callable
from dataclasses import dataclass, field

from schemalab.client.secrets import MASK, Keyring
from schemalab.conversation.exchange import Exchange
from schemalab.history.review import Review
from schemalab.history.store import Store


@dataclass(frozen=True)
class Recorder:
    """Keeps any exchange, under the name of its `source`. By default it is judged by its own request.

    A source that knows more gives a masked `snapshot`, which History stores unread, and the `review` of the real one.
    """

    store: Store
    source: str
    keyring: Keyring = field(default_factory=Keyring)
    snapshot: bytes | None = None
    review: Callable[[Exchange], Review] = Review.of_exchange

    def record(self, exchange: Exchange) -> None:
        """Raises StoreError."""
        review = self.review(exchange)
        kept = review.kept(self.keyring, was_masked=MASK.encode() in (self.snapshot or b""))
        self.store.add(review if kept == exchange else Review.of_exchange(kept), self.source, self.snapshot)
