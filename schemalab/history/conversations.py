"""Which exchanges are rounds of one conversation.

A request does not say so, but it repeats the round before it. So each answered exchange leaves marks, which are
digests of what its next round would repeat, and each request has marks that it looks for.
"""

import hashlib
import json
import re
from collections.abc import Sequence

from schemalab import wire
from schemalab.conversation.turns import Call, Turn
from schemalab.history.review import Review

_REPLY_ID = re.compile(rb'"id"\s*:\s*"([\w-]+)"')


def marks_left(review: Review) -> list[bytes]:
    if not review.exchange.was_accepted:
        return []
    marks = _marks(_dialogue(review), review.reply.text, review.reply.calls)
    is_chained = wire.FORMATS[review.exchange.endpoint].earlier_reply_field
    found = _REPLY_ID.search(review.exchange.response) if is_chained else None
    return [*marks, _digest(found[1].decode())] if found else marks


def marks_sought(review: Review) -> list[bytes]:
    """The surest first."""
    field = wire.FORMATS[review.exchange.endpoint].earlier_reply_field
    if field and (earlier := review.body.get(field)):
        return [_digest(earlier)]
    turns = _dialogue(review)
    while turns and turns[-1].role != "assistant":
        turns.pop()
    answer: list[Turn] = []
    while turns and turns[-1].role == "assistant":
        answer.insert(0, turns.pop())
    return _marks(turns, "".join(turn.text for turn in answer), [call for turn in answer for call in turn.calls])


def _dialogue(review: Review) -> list[Turn]:
    """Programs rewrite their system prompt between rounds, if only for the time of day."""
    return [turn for turn in review.composed.task.turns if turn.role != "system"]


def _marks(turns: Sequence[Turn], text: str, calls: Sequence[Call]) -> list[bytes]:
    """Ids tell like conversations apart, but some formats have none. Old turns may be dropped, and answers reworded."""
    if not turns:
        return []
    asked = [(turn.text, [call.name for call in turn.calls], [each.content for each in turn.results]) for turn in turns]
    whole = _digest(asked).hex()
    answer = [(call.name, call.parsed_arguments()) for call in calls] or text.strip()
    ids = [call.id for call in calls]
    return [_digest(whole, answer, ids), _digest(whole, answer), _digest(asked[-1], answer, ids), _digest(whole)]


def _digest(*values: object) -> bytes:
    return hashlib.blake2b(json.dumps(values, sort_keys=True).encode(), digest_size=12).digest()
