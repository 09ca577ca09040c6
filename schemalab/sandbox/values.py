"""Structured answers: bound by the schema that the model receives, and by the rest only as luck has it."""

from collections.abc import Callable
from itertools import islice
from random import Random
from typing import Any

from schemalab import providers
from schemalab.doctor.finding import Role
from schemalab.doctor.received import receive
from schemalab.sandbox.english.clues import Clues
from schemalab.sandbox.english.hints import sample_from
from schemalab.sandbox.request import Request
from schemalab.schema.sample import ANY, Sampler
from schemalab.schema.sample.breach import breaches, put, spots

SLIP_CHANCE = 0.4
_MAX_CANDIDATES = 600


class Constraint:
    """A schema as written and as received."""

    def __init__(self, schema: Any, request: Request, role: Role) -> None:
        received = receive(schema, providers.target("shannon", request.model.id, request.endpoint), role)
        self.written = Sampler(schema)
        self.received = Sampler(received.enforced) if received.changed else self.written
        self._role = role

    def fill(self, seed: str, clues: Clues, wanted: Any = ANY, *, name: str = "", seeded: bool = True) -> Any:
        drawn = sample_from(clues, self.received, seed, wanted, name=name, small=self._role == "tool")
        rng = Random(seed)
        # With no seed the model is at its most careful, and does not stray from an answer that the prompt gave it.
        is_careful = wanted is not ANY or (drawn.prompted and not seeded)
        if self.received is self.written or is_careful or rng.random() >= SLIP_CHANCE:
            return drawn.value
        allowed, asked = self.received.validator, self.written.validator
        if allowed is None or asked is None or not asked.accepts(drawn.value):
            return drawn.value
        return _spoil(self.written, drawn.value, rng, lambda value: allowed.accepts(value) and not asked.accepts(value))

    def violate(self, value: Any, seed: str) -> Any:
        """The value with one fault, if the schema as written can be broken at all."""
        asked = self.written.validator
        return _spoil(self.written, value, Random(seed), lambda changed: not (asked and asked.accepts(changed)))


def _spoil(written: Sampler, value: Any, rng: Random, is_spoilt: Callable[[Any], bool]) -> Any:
    rules = [
        (place, inner, node, keyword)
        for place, inner, shape in spots(written.shape, value)
        for _, node in shape.parts
        for keyword in node
    ]
    rng.shuffle(rules)
    # Throwing away a whole object or list is the last resort.
    rules.sort(key=lambda rule: rule[3] in ("type", "properties", "items") and isinstance(rule[1], dict | list))
    candidates = (
        put(value, place, changed)
        for place, inner, node, keyword in rules
        for changed in islice(breaches(keyword, node, inner), 12)
        if place or isinstance(changed, dict) or not isinstance(value, dict)
    )
    return next(filter(is_spoilt, islice(candidates, _MAX_CANDIDATES)), value)
