"""For a refusal, the nearest earlier request that its server accepted, and what has changed since."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from schemalab import wire
from schemalab.conversation.exchange import Exchange
from schemalab.history.review import Review
from schemalab.history.store import Store
from schemalab.text import jsontext, pointer

_CANDIDATES = 30


def is_refusal(review: Review) -> bool:
    """Of the request itself, and not of the key or the account."""
    return review.verdict.kind == "rejected" and not review.verdict.is_transport_failure


def precedent_of(store: Store, refused: Review) -> Review | None:
    """A program sends many kinds of request in turn, so the nearest is the one most alike, and of those the latest."""
    own = _features(refused.request)

    def likeness(exchange: Exchange) -> float:
        other = _features(wire.request_of(exchange))
        return len(own & other) / len(own | other)

    earlier = filter(None, map(store.get, store.unrefused_before(refused.exchange.id, _CANDIDATES)))
    accepted = (each.exchange for each in earlier if each.exchange.was_accepted)
    nearest = max(accepted, key=likeness, default=None)
    return Review.of_exchange(nearest) if nearest else None


def _features(request: wire.Request) -> set[str]:
    return {f"model {request.url_model}", *jsontext.pretty(request.body).split("\n")}


def changes(older: Review, newer: Review) -> list[str]:
    """Each place where two requests differ, in a few words. There is none if they are identical."""
    before, after = _around_the_body(older), _around_the_body(newer)
    found = [f"{name} is now {after[name]} (was {was})" for name, was in before.items() if was != after[name]]
    found += _changes(older.body, newer.body, "")
    if not found and older.exchange.request != newer.exchange.request:
        return ["only the spelling of the body differs, such as the order of its keys or its spacing"]
    return found


def _around_the_body(review: Review) -> dict[str, str]:
    opt_ins = ", ".join(f"{name}={value}" for name, value in review.target.opt_ins) or "none"
    return {"the server": review.exchange.connection, "the path": wire.path_of(review.request), "the opt-in": opt_ins}


def _changes(old: Any, new: Any, place: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if key in old and key in new:
                yield from _changes(old[key], new[key], pointer.child(place, key))
            else:
                yield f"{pointer.child(place, key)} was {'added' if key in new else 'removed'}"
    elif isinstance(old, list) and isinstance(new, list):
        yield from _changes_of_items(old, new, place)
    elif jsontext.compact(old) != jsontext.compact(new):  # 1 is not true
        yield f"{place} is now {jsontext.excerpt(new, 40)} (was {jsontext.excerpt(old, 40)})"


def _changes_of_items(old: list[Any], new: list[Any], place: str) -> Iterator[str]:
    """One turn or tool that was put in or left out is one change, though it moves all that follow."""
    matcher = SequenceMatcher(None, [*map(jsontext.compact, old)], [*map(jsontext.compact, new)])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        paired = min(old_end - old_start, new_end - new_start)
        for offset in range(paired if tag != "equal" else 0):
            yield from _changes(old[old_start + offset], new[new_start + offset], f"{place}/{new_start + offset}")
        yield from (f"{place}/{index} was removed" for index in range(old_start + paired, old_end))
        yield from (f"{place}/{index} was added" for index in range(new_start + paired, new_end))
