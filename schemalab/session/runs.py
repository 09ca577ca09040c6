"""An exchange together with the drafts that it was made from."""

from dataclasses import dataclass, replace

import msgspec

from schemalab.client.secrets import Keyring
from schemalab.errors import SchemaLabError
from schemalab.history.recorder import Recorder
from schemalab.history.review import Review
from schemalab.history.store import Recorded, Store, StoreError
from schemalab.session import draft_upgrades, old_comparisons
from schemalab.session.compose import compose_output, compose_tools, prompted, read_output
from schemalab.session.drafts import Snapshot


@dataclass(frozen=True, eq=False)
class Run(Review):
    snapshot: Snapshot | None = None

    @staticmethod
    def of(review: Review, snapshot: Snapshot | None = None) -> "Run":
        """Judged by the editors' texts where there are any, so that problems name the lines that the user sees."""
        try:
            review = _as_written(review, snapshot) if snapshot else review
        except SchemaLabError:  # masking a key that was pasted into a text can break it
            review = replace(review, written=None)
        return Run(review.exchange, review.reply, review.first_delta, review.written, snapshot)

    @staticmethod
    def of_recorded(recorded: Recorded) -> "Run":
        try:
            snapshot = draft_upgrades.decode(recorded.snapshot, Snapshot) if recorded.snapshot else None
        except msgspec.DecodeError as error:
            raise StoreError(f"This run is damaged in the history file: {error}") from None
        review = Review.of_exchange(recorded.exchange)
        return Run.of(review if snapshot else old_comparisons.as_compared(review), snapshot)


def load_run(store: Store, run_id: str) -> Run | None:
    recorded = store.get(run_id)
    return Run.of_recorded(recorded) if recorded else None


def recorder_for(store: Store, source: str, snapshot: Snapshot | None, keyring: Keyring) -> Recorder:
    stored = msgspec.json.encode(snapshot) if snapshot else None
    return Recorder(store, source, keyring, stored, lambda exchange: Run.of(Review.of_exchange(exchange), snapshot))


def _as_written(review: Review, snapshot: Snapshot) -> Review:
    if snapshot.compared and snapshot.compared.mode == "json_schema":  # one of tool calls may have no schema
        return review.judged_by(*read_output(snapshot.compared))
    if output := snapshot.output:
        turns = prompted(output, output.conversation.turns)
        return replace(review, written=compose_output(output, snapshot.server, turns))
    if tools := snapshot.tools:
        return replace(review, written=compose_tools(tools, snapshot.server, tools.conversation.turns))
    return review
