"""One walk along a schema: which branch, which type and which value stands at each place."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from random import Random
from typing import Any

from schemalab.schema import worktime
from schemalab.schema.sample.arrays import build_array
from schemalab.schema.sample.guidance import GUESSED
from schemalab.schema.sample.objects import build_object
from schemalab.schema.sample.scalars import made_up
from schemalab.schema.sample.shape import Shape, type_of
from schemalab.schema.sample.spot import ANY, Spot
from schemalab.text import pointer

MAX_CHARACTERS = 500_000
MAX_DEPTH = 64
_SECONDS_TO_JUDGE = 0.7  # building stops this long before a job's time is spent, so that what it has can be used
_ROOMY_VALUES, _ROOMY_DEPTH = 120, 6  # past these, only what is required is added


@dataclass
class Run:
    seed: str
    small: bool
    via: frozenset[str]
    work: int
    failures: Counter[str] = field(default_factory=Counter)
    values: int = 0
    characters: int = 0
    prompted: bool = False

    def attempt(self, shape: Shape, spot: Spot) -> Any:
        self.values, self.characters, self.prompted = 0, 0, False
        return self.value(shape, replace(spot, hints=spot.hints.afresh(self.spend)))

    @property
    def is_spent(self) -> bool:
        return self.work <= 0 or self.characters > MAX_CHARACTERS

    def spend(self, work: int) -> bool:
        self.work -= work
        return not self.is_spent

    def is_lean(self, spot: Spot) -> bool:
        crowded = self.values > _ROOMY_VALUES or spot.place.count("/") > _ROOMY_DEPTH
        return self.small or crowded or spot.recursion > 0 or spot.failures % 3 == 2

    def value(self, shape: Shape, spot: Spot) -> Any:
        self.values += 1
        self.work -= 1 + len(shape.parts)
        if worktime.left() < _SECONDS_TO_JUDGE:
            self.work = 0
        if self.is_spent or spot.place.count("/") > MAX_DEPTH:
            return None
        if own := self.failures[spot.place]:
            spot = replace(spot, failures=spot.failures + own, wanted=_give_way(spot.wanted, own))
        rng = Random(f"{self.seed} {spot.place} {spot.failures} {spot.repeats}")
        shape = self.settle(shape, spot, rng)
        spot = replace(spot, field=spot.field.described(shape))
        kind = self.kind(shape, spot, rng)
        if shape.choices is None and kind == "object":
            return build_object(self, shape, spot, rng)
        if shape.choices is None and kind == "array":
            return build_array(self, shape, spot, rng)
        value = self.scalar(shape, spot, kind, rng)
        self.characters += len(str(value))
        return value

    def settle(self, shape: Shape, spot: Spot, rng: Random) -> Shape:
        """The shape with one branch of each union chosen."""
        while shape.unions and not self.is_spent:
            options = shape.unions[0]
            routed = [option for option in options if option[-1][0] in self.via]
            options = routed or rng.sample(options, min(len(options), 60))
            shapes = [shape.choosing(option) for option in options]
            self.work -= sum(len(option.parts) for option in shapes) // 4 + 1
            possible = [option for option in shapes if option.is_possible] or shapes
            is_free = self.failures[spot.place] > 1 and spot.wanted is ANY
            shape = possible[0] if is_free else max(possible, key=lambda option: self.appeal(option, spot))
        return shape

    def appeal(self, shape: Shape, spot: Spot) -> float:
        """How well a branch suits what is wanted, or else the hints."""
        wanted, is_null = spot.wanted, shape.hinted_type == "null"
        if isinstance(wanted, dict) and "object" in shape.types:
            members = [(shape.member(key), inner, key in shape.names) for key, inner in islice(wanted.items(), 30)]
            fits = sum(1 + named if _could_be(member, inner) else -3 for member, inner, named in members)
            return 100 + fits - len(set(shape.required) - wanted.keys()) / 10
        if wanted is not ANY:
            return 100 * _could_be(shape, wanted) + (type_of(wanted) in shape.types) - is_null
        if spot.recursion or spot.place.count("/") > _ROOMY_DEPTH or self.values > _ROOMY_VALUES or self.small:
            return -len(shape.required) - (shape.hinted_type in ("object", "array")) - bool(shape.unions)
        if spot.hints.is_blank:
            return -is_null
        if is_null:  # null is the honest answer for what hints with other facts leave out
            return 0.5 if self.prompted and not spot.repeats else -1
        if shape.hinted_type == "object":
            members = [(shape.member(name), self.step(spot, shape, name), False) for name in shape.names[:20]]
            found = [(self.evidence(member, inner), bool(member.choices)) for member, inner, _ in members]
            return sum(strength * (3 if is_tag else 1) for strength, is_tag in found) + (not self.prompted)
        return self.evidence(shape, spot) or float(shape.hinted_type == "array")

    def kind(self, shape: Shape, spot: Spot, rng: Random) -> str:
        if spot.wanted is not ANY and type_of(spot.wanted) in shape.types:
            return type_of(spot.wanted)
        if spot.failures > 2 and shape.types and len(shape.types) > 1 and self.failures[spot.place] > 2:
            return rng.choice(shape.types)
        if "null" in shape.types[:3] and shape.hinted_type != "null" and shape.every("type", list):
            unsaid = self.prompted and shape.hinted_type not in ("object", "array") and not self.evidence(shape, spot)
            if (unsaid or spot.recursion) and spot.wanted is ANY and shape.admits(None):
                return "null"
        if shape.hinted_type:
            return shape.hinted_type
        if not spot.place:
            return "object"
        return spot.field.likely_type

    def evidence(self, shape: Shape, spot: Spot) -> float:
        """How surely the hints give this value."""
        if spot.hints.is_blank:
            return 0
        if shape.unions:
            options = (replace(shape.choosing(option), unions=()) for option in shape.unions[0][:4])
            return max(self.evidence(option, spot) for option in options)
        hint = spot.hints.best(spot.field.described(shape), shape, shape.hinted_type or "string")
        return hint.strength if hint else 0

    def scalar(self, shape: Shape, spot: Spot, kind: str, rng: Random) -> Any:
        if spot.wanted is not ANY and not _has_gaps(spot.wanted) and shape.admits(spot.wanted):
            self.prompted = True
            return spot.wanted
        is_early = not spot.repeats and self.failures[spot.place] < 1 and spot.failures < 4
        if is_early and (hint := spot.hints.best(spot.field, shape, kind, take=True)):
            self.prompted = self.prompted or hint.strength > GUESSED
            return hint.value
        if shape.choices is not None:
            return rng.choice([choice for choice in shape.choices if choice is not None or spot.repeats] or [None])
        is_plain = not spot.repeats and not spot.failures and not spot.place.rpartition("/")[2].lstrip("0").isdigit()
        return made_up(
            shape, spot.field, kind, rng, self.spend, examples=is_plain, vary=spot.repeats > 2 or spot.failures > 5
        )

    def step(self, spot: Spot, shape: Shape, name: str) -> Spot:
        wanted = spot.wanted.get(name, ANY) if isinstance(spot.wanted, dict) else ANY
        place, trail = pointer.child(spot.place, name), (*spot.trail, name)
        return Spot(place, spot.field.member(shape, name), spot.hints, wanted, trail, spot.failures, spot.repeats)


def _could_be(shape: Shape, value: Any) -> bool:
    if value is ANY or isinstance(value, dict | list):
        return shape.is_possible and (value is ANY or type_of(value) in shape.types)
    return shape.admits(value)


def _has_gaps(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is ANY or any(map(_has_gaps, inner))


def _give_way(wanted: Any, failures: int) -> Any:
    """What is still wanted at a place that has failed. A container gets more chances: the fault may lie in a part."""
    return wanted if isinstance(wanted, dict | list) and failures < 5 else ANY
