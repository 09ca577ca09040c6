"""The search: each part that the fault needs is found by halving, over all levels of the request at once."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from schemalab import limits, wire
from schemalab.client.batch import Batch, Halted
from schemalab.client.job import Client
from schemalab.importers.request_file import RequestFile
from schemalab.shrink.departures import departures
from schemalab.shrink.parts import Parts
from schemalab.shrink.report import bug_report
from schemalab.shrink.trials import Outcome, Trials
from schemalab.text import pointer

_PARTS_BUDGETED = 6


@dataclass(frozen=True)
class Shrunk:
    """`request` is the smallest body that was seen to fail alike, or the original if none was seen to fail."""

    request: dict[str, Any]
    sent: int
    error: str = ""  # the server's words for `request`
    status: int | None = None  # of the rejection; None if there was none
    guilty: tuple[str, ...] = ()  # pointers into the original
    complete: bool = False
    reason: str = ""  # why it ended, in a sentence
    accepted: bool = False  # the server took the original
    report: str = ""  # Markdown


def shrink_budget(request: wire.Request) -> int:
    """Enough for a fault that needs a handful of parts at once."""
    count = len(Parts(request).ordered)
    return min(limits.BATCH_REQUESTS, 10 + _PARTS_BUDGETED * (count.bit_length() + 1))


def shrink(
    client: Client,
    pasted: RequestFile,
    batch: Batch,
    *,
    error: str = "",
    on_progress: Callable[[Shrunk], None] | None = None,
) -> Shrunk:
    """`error` is the one that the user met, if they gave it. `on_progress` gets the best so far after each request."""
    request, body, before = pasted.request, pasted.body, batch.sent

    def so_far() -> None:
        if on_progress:
            on_progress(Shrunk(trials.best or body, batch.sent - before, trials.error))

    parts = Parts(request)
    trials = Trials(client, request, parts.names, batch, so_far)
    search = _Search(parts, trials)
    changes = ", and ".join(departures(pasted, client.connection.base_url))
    try:
        trials.establish(error.strip())
        if trials.fault is None:
            return _not_rejected(body, batch.sent - before, changes)
        if trials.fault.is_crash and trials.test(parts.build([], [])) == "same":
            reason = "Even a bare request fails, so look at the server and the model. HTTP {}: {}".format(*trials.fault)
            return Shrunk(body, batch.sent - before, reason=reason)
        search.run()
        halt = trials.undecided and f"Some cuts could not be tried. {trials.undecided}"
    except Halted as halted:
        halt = str(halted) or "Stopped."
    note = f" The request was sent {changes}." if changes else ""
    if trials.fault is None or trials.best is None:
        return Shrunk(body, batch.sent - before, reason=halt + note)
    guilty, status, sent = search.guilty(request), trials.fault.status, batch.sent - before
    bare = "Even a bare request fails alike, so look at the model, the token limit and the address."
    reason = halt or ("Nothing more can be cut." if search.needed or search.needed_frames else bare)
    report = bug_report(client.connection, request.with_body(trials.best), status, trials.error, guilty, halt)
    return Shrunk(trials.best, sent, trials.error, status, guilty, not halt, reason + note, report=report)


def _not_rejected(body: dict[str, Any], sent: int, changes: str) -> Shrunk:
    if changes:
        reason = f"There was no error, but the request was sent {changes}. That difference may be the fault."
        return Shrunk(body, sent, reason=reason)
    reason = "The server accepted the request, so there is nothing to shrink."
    return Shrunk(body, sent, complete=True, reason=reason, accepted=True)


class _Search:
    def __init__(self, parts: Parts, trials: Trials) -> None:
        self.parts = parts
        self.trials = trials
        # Each part that must stay, and what the server said without it.
        self.needed: dict[str, Outcome] = {}
        self.needed_frames: dict[str, Outcome] = {}

    def run(self) -> None:
        parts, trials = self.parts, self.trials
        _find_needed(
            parts.ordered, self.needed, lambda chosen: trials.test(parts.build(chosen, parts.frames)), parts.close
        )
        # Cutting a keyword that the error names could cause that same error in an innocent place.
        kept = parts.close(self.needed)
        named = [place for place in parts.frames if self._is_named(place)]
        frames = [place for place in parts.frames if parts.close([place]) - kept == {place} and place not in named]

        def test(chosen: list[str]) -> Outcome:
            return trials.test(parts.build(self.needed, [*named, *chosen]))

        if test([]) == "accepted":
            _find_needed(frames, self.needed_frames, test, set)

    def guilty(self, request: wire.Request) -> tuple[str, ...]:
        """The innermost parts whose absence made the request pass, deepest first."""
        found = self.needed | self.needed_frames
        found = {place: outcome for place, outcome in found.items() if outcome != "undecided"}
        curing = [place for place, outcome in found.items() if outcome == "accepted"] or list(found)
        # `strict` only turns the rules on, so it stands for the tool or the format that has it.
        places = {
            pointer.parent(place) if place.endswith("/strict") and not self._is_named(place) else place
            for place in curing
        }
        inner = [place for place in places if not any(other.startswith(f"{place}/") for other in places)]
        token_limits = list(wire.cost_of(request).token_limits)
        if self.trials.limit_is_guilty:
            inner += token_limits
        elif not inner:
            inner += filter(self._is_named, ["/model"] * ("model" in request.body) + token_limits)
        return tuple(sorted(inner, key=lambda place: (-place.count("/"), place)))

    def _is_named(self, place: str) -> bool:
        return bool(re.search(rf"\b{re.escape(pointer.last(place))}\b", self.trials.error))


def _find_needed(
    candidates: list[str],
    needed: dict[str, Outcome],
    test: Callable[[list[str]], Outcome],
    implied: Callable[[list[str]], set[str]],
) -> None:
    """`needed` with all of `candidates` fails. The shortest prefix that still fails ends in a part that is needed."""
    is_dense = False
    while candidates and (outcome := test(list(needed))) != "same":
        passing, failing = 0, len(candidates)
        step = 1 if is_dense else failing  # where a count is the fault, the next part is usually needed too
        while failing - passing > 1:
            middle = max((passing + failing) // 2, failing - step)
            if (tried := test([*needed, *candidates[:middle]])) == "same":
                failing, step = middle, step * 8
            else:
                passing, outcome = middle, tried
        is_dense = failing == len(candidates) or (len(needed) > 2 and failing > len(candidates) - 8)
        needed[candidates[failing - 1]] = outcome
        kept = implied(list(needed))
        candidates = [place for place in candidates[: failing - 1] if place not in kept]
