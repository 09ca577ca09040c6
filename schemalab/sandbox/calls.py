"""Which tools to call in this round, and with what."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from schemalab.sandbox.english import lists, words
from schemalab.sandbox.english.clues import Clues
from schemalab.sandbox.english.hints import fields_of
from schemalab.sandbox.english.meanings import Meaning
from schemalab.sandbox.prompt import Prompt
from schemalab.sandbox.request import Function, Request
from schemalab.sandbox.results import Result
from schemalab.sandbox.values import Constraint
from schemalab.schema.sample import ANY

MAX_TOOLS, MAX_CALLS = 6, 12  # in one round
_LOOKED_UP = ("code", "uuid", "id", "latitude", "longitude")  # a model would not make these up if a tool can tell it


@dataclass(frozen=True)
class Intent:
    name: str
    arguments: Any
    constraint: Constraint


@dataclass(eq=False)
class _Option:
    tool: Function
    request: Request

    @cached_property
    def constraint(self) -> Constraint:
        return Constraint({"type": "object"} | self.tool.parameters, self.request, "tool")

    @cached_property
    def fields(self) -> list[tuple[Meaning, bool]]:
        return fields_of(self.constraint.received.shape, self.tool.name)

    @cached_property
    def required(self) -> list[tuple[Meaning, bool]]:
        return [pair for pair in self.fields if pair[0].name in self.constraint.received.shape.required]

    @cached_property
    def name_words(self) -> set[str]:
        return words.meaningful(self.tool.name[:200])

    @cached_property
    def all_words(self) -> set[str]:
        return self.name_words | words.meaningful(self.tool.description[:1000])

    def unknowns(self, clues: Clues) -> list[Meaning]:
        """The required arguments that neither the prompt nor a result gives."""
        return [field for field, numeric in self.required if not _is_given(field, numeric, clues)]

    def could_tell(self, field: Meaning) -> bool:
        subject = set(field.stems) - {"id", "number", "code"}
        return bool(subject & self.all_words) and all(own.name != field.name for own, _ in self.required)


def _is_given(field: Meaning, numeric: bool, clues: Clues) -> bool:
    found = clues.about(field, numeric, set())
    if (field.number_kind if numeric else field.text_kind) not in _LOOKED_UP:
        return any(clue.strength for clue in found)
    # "order A-17" gives an order id, and no customer id.
    is_named = len(field.stems) < 2 or not words.meaningful(clues.text).isdisjoint(field.stems[:-1])
    return any(clue.mention is None or is_named for clue in found)


def plan(
    request: Request, prompt: Prompt, clues: Clues, results: list[Result], seed: str, seeded: bool
) -> list[Intent]:
    forced = request.forced if request.model.hosted else False  # C2
    if prompt.forbids_calls and not forced:
        return []
    options = [_Option(tool, request) for tool in request.functions if forced in (True, False, tool.name)]
    called = {result.name for result in results}
    matching = _matching(options, prompt)
    chosen = _ready([option for option in matching if option.tool.name not in called], options, clues, results)
    if forced and not chosen:  # C4: with nothing left to call, even a forced turn is text
        is_asked_again = request.turns[-1].role == "user"
        chosen = [option for option in matching or options if is_asked_again or option.tool.name not in called][:1]
    intents = [
        Intent(
            name, option.constraint.fill(f"{seed}{name}{n}", own, wanted, name=name, seeded=seeded), option.constraint
        )
        for option in chosen
        for name in [option.tool.name]
        for n, (own, wanted) in enumerate(_occasions(option, chosen, prompt, clues)[:MAX_CALLS])
    ][:MAX_CALLS]
    if request.model.hosted:  # T7
        intents = list({(intent.name, repr(intent.arguments)): intent for intent in intents}.values())
    return intents


def _matching(options: list[_Option], prompt: Prompt) -> list[_Option]:
    """The tools that the prompt names, and then the fewest that account for the words it shares with the rest."""
    spoken = set(prompt.prose.translate(dict.fromkeys(map(ord, ",.;:!?()`'\""), " ")).split())
    left = words.meaningful(prompt.prose)
    calling = not spoken.isdisjoint(("Call", "call", "Use", "use"))
    chosen = [o for o in options if o.tool.name in spoken and (calling or not o.tool.name.isalpha())][:MAX_TOOLS]
    for option in chosen:
        left -= option.all_words
    while len(chosen) < MAX_TOOLS and options:
        best = max(options, key=lambda o: (2 * len(o.name_words & left) + len(o.all_words & left), -len(o.name_words)))
        shared = best.all_words & left
        if not shared or (chosen and len(options) > 8 and not best.name_words & left):
            break
        chosen.append(best)
        left -= shared - {word for other in options if other not in chosen for word in _own_name(other, best, left)}
        options = [option for option in options if option is not best]
    return chosen


def _own_name(option: _Option, chosen: _Option, spoken: set[str]) -> set[str]:
    """A tool whose whole name is spoken keeps its claim, though another's description uses the same words."""
    return option.name_words - chosen.name_words if option.name_words <= spoken else set()


def _ready(wanted: list[_Option], options: list[_Option], clues: Clues, results: list[Result]) -> list[_Option]:
    """Those that can be called now. The others wait for a result, from a tool that the prompt may not mention."""
    ready = [option for option in wanted if not option.unknowns(clues)]
    if ready or not wanted:
        return ready
    called = {result.name for result in results}
    missing = [field for option in wanted for field in option.unknowns(clues)]
    for _ in range(3):
        sources = [o for o in options[:200] if o.tool.name not in called and any(map(o.could_tell, missing))][
            :MAX_TOOLS
        ]
        if able := [option for option in sources if not option.unknowns(clues)]:
            return able[:1]
        missing = [field for option in sources for field in option.unknowns(clues)]
    if any(result.failed for result in results):
        return []
    return [min(wanted, key=lambda option: sum(f.text_kind in _LOOKED_UP for f in option.unknowns(clues)))]


def _occasions(option: _Option, chosen: list[_Option], prompt: Prompt, clues: Clues) -> list[tuple[Clues, Any]]:
    """The clues and the spelt-out arguments for each call of one tool."""

    def addressee(start: int) -> _Option:
        return max(chosen, key=lambda other: prompt.prose.rfind(other.tool.name, 0, start))

    spelt = [
        s.value for s in prompt.values if s.demanded and isinstance(s.value, dict) and addressee(s.start) is option
    ]
    if spelt:
        return [(clues, value) for value in spelt]
    if len(chosen) > 1:
        clues = lists.clause(
            clues, option.name_words, {word for o in chosen for word in o.name_words} - option.name_words
        )
    # A tool that takes a list, or a whole answer as its arguments, needs one call only.
    shape = option.constraint.received.shape
    takes_list = any(shape.member(name).hinted_type == "array" for name in shape.required[:30])
    fields = [pair for pair in option.required or option.fields if not any(True for _ in clues.recorded(pair[0]))]
    anchors = [] if takes_list else lists.find_anchors(clues, fields, set())
    if not lists.are_alike(clues, anchors):
        return [(clues, ANY)]
    return [(replace(entry, outer=clues), ANY) for entry in lists.around(clues, anchors)]
