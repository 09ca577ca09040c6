"""Version 1 kept a comparison's runs without its schema, so History passed answers that Compare had failed.

The modes in which that happened put the schema into the system prompt, and it is read back from there.
"""

import contextlib

from schemalab.conversation.task import Output
from schemalab.history.review import Review
from schemalab.history.store import Store, StoreError
from schemalab.text import jsontext

_INSTRUCTION = "Answer with JSON that matches this JSON Schema, and nothing else:\n"
_DONE_NOTE = "comparisons judged again"


def as_compared(review: Review) -> Review:
    """For a run with no snapshot."""
    if _INSTRUCTION.strip().encode() in review.exchange.request:
        for turn in review.composed.task.turns[:1]:
            with contextlib.suppress(ValueError):
                schema = jsontext.parse_strict(turn.text.rpartition(_INSTRUCTION)[2])
                return review.judged_by(Output("json_schema", schema))
    return review


def correct_listed_verdicts(store: Store) -> None:
    """Once for each store. One that cannot be written is tried again at the next launch."""
    with contextlib.suppress(StoreError):
        if store.note(_DONE_NOTE) or not (run_ids := store.without_snapshot("compare")):
            return
        verdicts = {}
        for run_id in run_ids:
            with contextlib.suppress(StoreError):  # a damaged run says so when it is opened
                if recorded := store.get(run_id):
                    verdicts[run_id] = as_compared(Review.of_exchange(recorded.exchange)).verdict.kind
        store.relist(verdicts)
        store.keep_note(_DONE_NOTE, b"true")
