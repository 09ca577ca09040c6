"""The one way into History."""

from collections.abc import Callable
from dataclasses import dataclass, field

from schemalab.client.secrets import Keyring
from schemalab.conversation.exchange import Exchange
from schemalab.history.review import Review
from schemalab.history.store import Store


@dataclass(frozen=True)
class Recorder:
    """Keeps any exchange, under the name of its `source`. By default it is judged by its own request.

    A source that knows more gives a `snapshot` as JSON, and the `review` that goes with it. All is masked here.
    """

    store: Store
    source: str
    keyring: Keyring = field(default_factory=Keyring)
    snapshot: bytes | None = None
    review: Callable[[Exchange], Review] = Review.of_exchange

    def record(self, exchange: Exchange) -> Review:
        """Returns it as it was kept. Raises StoreError."""
        review = self.review(exchange)
        snapshot = self.snapshot and self.keyring.hide(self.snapshot)
        kept = review.kept(self.keyring, was_masked=snapshot != self.snapshot)
        review = review if kept is exchange else Review.of_exchange(kept)
        self.store.add(review, self.source, snapshot)
        return review
