"""Which result answers which call."""

from dataclasses import dataclass, field
from typing import Any

from schemalab.wire.body.layout import Half, Layout


@dataclass
class _Round:
    """The calls of one assistant turn, and what has followed them."""

    waiting: dict[str, list[Half]] = field(default_factory=dict)
    strays: list[Half] = field(default_factory=list)
    has_text: bool = False
    answered_in: dict[str, Any] | None = None  # the turn of its first result


class Pairing:
    """Sets the `partner` of each call and result that has one, and sorts out the results that are amiss."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.calls: list[Half] = []
        self.late: list[Half] = []  # results that came after their round had ended
        self.after_text: list[Half] = []
        self.apart: list[Half] = []  # results that are parts of another turn than the first of their round
        self.strays: list[Half] = []
        self.repeats: list[Half] = []
        self.likely: dict[Half, Half] = {}  # the one stray result of a round -> its one unanswered call
        self._latest: dict[str, Half] = {}
        self._last_role: Any = None
        self._round = _Round()
        for place, turn in layout.members(layout.body, layout.turns_key):
            self._read(turn, place)
        self._end_round()

    def _read(self, turn: dict[str, Any], place: str) -> None:
        layout = self.layout
        halves = list(layout.halves(turn, place))
        results = {id(half.member) for half in halves if not half.is_call}
        # Where results are parts, servers join consecutive turns of one role.
        is_user_turn = layout.results_are_parts and turn.get("role") == "user"
        goes_on = layout.results_are_parts and turn.get("role") == self._last_role
        self._last_role = turn.get("role")
        if not (layout.results_may_wait or is_user_turn or goes_on or results):
            self._end_round()
        parts = [id(part) for _, part in layout.members(turn, layout.parts_key)]
        first_other = next((index for index, part in enumerate(parts) if part not in results), len(parts))
        behind_text = set(parts[first_other:])
        for half in halves:
            if half.is_call:
                self.calls.append(half)
                self._latest[half.id] = half
                self._round.waiting.setdefault(half.id, []).append(half)
            else:
                self._answer(half, is_user_turn and (self._round.has_text or id(half.member) in behind_text))
        self._round.has_text |= is_user_turn and (not parts or bool(behind_text))

    def _answer(self, result: Half, is_after_text: bool) -> None:
        by_order, waiting = self.layout.pairs_by_order, self._round.waiting
        name = next(iter(waiting), "") if by_order and result.id not in waiting else result.id
        latest = self._latest.get(result.id)
        if name in waiting:
            call = waiting[name].pop(0)
            if not waiting[name]:
                del waiting[name]
            self._round.answered_in = self._round.answered_in or result.turn
            if is_after_text:
                self.after_text.append(result)
            elif self.layout.results_are_parts and result.turn is not self._round.answered_in:
                self.apart.append(result)
        elif latest and not latest.partner:
            call = latest
            self.late.append(result)
        elif latest and not by_order:
            self.repeats.append(result)
            return
        else:
            self.strays.append(result)
            self._round.strays.append(result)
            return
        call.partner, result.partner = result, call

    def _end_round(self) -> None:
        unanswered = [call for calls in self._round.waiting.values() for call in calls]
        if len(unanswered) == len(self._round.strays) == 1:
            self.likely[self._round.strays[0]] = unanswered[0]
        self._round = _Round()
