"""Builds a value along a schema, validates it, and draws again where it fails."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any

from schemalab import jsontext, pointer
from schemalab.schema.refs import References
from schemalab.schema.sample import patterns
from schemalab.schema.sample.clues import CERTAIN, LIKELY, Clue, Clues
from schemalab.schema.sample.judge import judge
from schemalab.schema.sample.meanings import Field, invent
from schemalab.schema.sample.mentions import Mention
from schemalab.schema.sample.scalars import made_up, total
from schemalab.schema.sample.shape import Node, Shape, type_of
from schemalab.schema.validation import Validator

ANY: Any = object()  # in `wanted`: a value must stand here, and any will do

MAX_WORK = 40_000  # subschemas visited, over all attempts
MAX_CHARACTERS = 500_000
MAX_DEPTH = 64
_ATTEMPTS = 16
_ROOMY_VALUES, _ROOMY_DEPTH = 120, 6  # past these, only what is required is added


@dataclass(frozen=True)
class Sample:
    value: Any
    valid: bool  # False also where the schema itself is invalid, and so cannot judge
    prompted: bool  # whether the clues gave any of it
    work: int


def sample(schema: Any, seed: object = 0, prompt: str = "") -> Any:
    """A value for the schema, or the nearest miss where none was found."""
    return Sampler(schema).sample(seed, Clues.of(prompt)).value


class Sampler:
    def __init__(self, schema: Any) -> None:
        self.schema = schema
        self.shape = Shape(References(schema)).plus([("", schema)])

    @cached_property
    def validator(self) -> Validator | None:
        return judge(self.schema, self.shape.references)

    def sample(
        self,
        seed: object = 0,
        clues: Clues | None = None,
        *,
        wanted: Any = ANY,
        small: bool = False,
        name: str = "",
        via: frozenset[str] = frozenset(),
        attempts: int = _ATTEMPTS,
        work: int = MAX_WORK,
    ) -> Sample:
        """`wanted` is kept wherever the schema allows it. `small` leaves out the optional parts that nothing asks for.

        `name` says what the whole value is, and `via` holds the pointers of the union branches to take.
        """
        run = _Run(str(seed), small, via, work)
        spot = _Spot("", Field(name), clues or Clues.of(), wanted)
        best: tuple[int, Any, bool] | None = None
        for attempt in range(attempts):
            value = run.attempt(self.shape, spot)
            if self.validator is None or self.validator.accepts(value):
                return Sample(value, self.validator is not None, run.prompted, work - run.work)
            problems = self.validator.problems(value)
            if best is None or len(problems) < best[0]:
                best = len(problems), value, run.prompted
            if run.work <= 0:
                break
            run.failures.update({problem.pointer for problem in problems})
            if attempt % 4 == 3:  # the cause may be a choice further up
                run.failures.update({pointer.parent(problem.pointer) for problem in problems})
        _, value, prompted = best or (0, None, False)
        return Sample(value, False, prompted, work - run.work)

    @staticmethod
    def draw(shape: Shape, *, wanted: Any, small: bool, name: str, work: int) -> Sample:
        """One unvalidated value for a part of a schema."""
        run = _Run("", small, frozenset(), work)
        value = run.attempt(shape, _Spot("", Field(name), Clues.of(), wanted))
        return Sample(value, False, run.prompted, work - run.work)


@dataclass(frozen=True)
class _Spot:
    """A place in the value that is being built."""

    place: str
    field: Field
    clues: Clues
    wanted: Any = ANY
    trail: tuple[str, ...] = ()  # the property names above
    failures: int = 0  # of this place and those above
    repeats: int = 0  # draws that gave a duplicate

    @property
    def recursion(self) -> int:
        return self.trail.count(self.trail[-1]) - 1 if self.trail else 0


@dataclass
class _Run:
    seed: str
    small: bool
    via: frozenset[str]
    work: int
    failures: Counter[str] = field(default_factory=Counter)
    used: set[Mention] = field(default_factory=set)
    said: set[str] = field(default_factory=set)
    values: int = 0
    characters: int = 0
    prompted: bool = False

    def attempt(self, shape: Shape, spot: _Spot) -> Any:
        self.used, self.said, self.values, self.characters, self.prompted = set(), set(), 0, 0, False
        return self.value(shape, spot)

    @property
    def is_spent(self) -> bool:
        return self.work <= 0 or self.characters > MAX_CHARACTERS

    def spend(self, work: int) -> bool:
        self.work -= work
        return not self.is_spent

    def is_lean(self, spot: _Spot) -> bool:
        crowded = self.values > _ROOMY_VALUES or spot.place.count("/") > _ROOMY_DEPTH
        return self.small or crowded or spot.recursion > 0 or spot.failures % 3 == 2

    def value(self, shape: Shape, spot: _Spot) -> Any:
        self.values += 1
        self.work -= 1 + len(shape.parts)
        if self.is_spent or spot.place.count("/") > MAX_DEPTH:
            return None
        if own := self.failures[spot.place]:
            spot = replace(spot, failures=spot.failures + own, wanted=_give_way(spot.wanted, own))
        rng = Random(f"{self.seed} {spot.place} {spot.failures} {spot.repeats}")
        shape = self.settle(shape, spot, rng)
        spot = replace(spot, field=_described(spot.field, shape))
        kind = self.kind(shape, spot, rng)
        if shape.choices is None and kind == "object":
            return self.object(shape, spot, rng)
        if shape.choices is None and kind == "array":
            return self.array(shape, spot, rng)
        value = self.scalar(shape, spot, kind, rng)
        self.characters += len(str(value))
        return value

    def settle(self, shape: Shape, spot: _Spot, rng: Random) -> Shape:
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

    def appeal(self, shape: Shape, spot: _Spot) -> float:
        """How well a branch suits what is wanted, or else what the prompt says."""
        wanted, is_null = spot.wanted, shape.hinted_type == "null"
        if isinstance(wanted, dict) and "object" in shape.types:
            members = [(shape.member(key), inner, key in shape.names) for key, inner in islice(wanted.items(), 30)]
            fits = sum(1 + named if _could_be(member, inner) else -3 for member, inner, named in members)
            return 100 + fits - len(set(shape.required) - wanted.keys()) / 10
        if wanted is not ANY:
            return 100 * _could_be(shape, wanted) + (type_of(wanted) in shape.types) - is_null
        if spot.recursion or spot.place.count("/") > _ROOMY_DEPTH or self.values > _ROOMY_VALUES or self.small:
            return -len(shape.required) - (shape.hinted_type in ("object", "array")) - bool(shape.unions)
        if not spot.clues.text and not spot.clues.records:
            return -is_null
        if is_null:  # null is the honest answer for what a prompt with other facts leaves out
            return 0.5 if self.prompted and not spot.repeats else -1
        if shape.hinted_type == "object":
            members = [(shape.member(name), self.step(spot, shape, name), False) for name in shape.names[:20]]
            found = [(self.evidence(member, inner), bool(member.choices)) for member, inner, _ in members]
            return sum(strength * (3 if is_tag else 1) for strength, is_tag in found) + (not self.prompted)
        return self.evidence(shape, spot) or float(shape.hinted_type == "array")

    def kind(self, shape: Shape, spot: _Spot, rng: Random) -> str:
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
        return "number" if spot.field.number_kind != "number" and spot.field.text_kind == "word" else "string"

    def evidence(self, shape: Shape, spot: _Spot) -> float:
        """How surely the clues give this value."""
        if not spot.clues.text and not spot.clues.records:
            return 0
        if shape.unions:
            options = (replace(shape.choosing(option), unions=()) for option in shape.unions[0][:4])
            return max(self.evidence(option, spot) for option in options)
        clue = self.clue(shape, replace(spot, field=_described(spot.field, shape)), shape.hinted_type or "string")
        return clue.strength if clue else 0

    def clue(self, shape: Shape, spot: _Spot, kind: str) -> Clue | None:
        clues, about = spot.clues, spot.field
        self.work -= len(clues.mentions) // 20 + len(clues.records) // 4
        if shape.choices is not None:
            picked = clues.pick(about, shape.choices, self.used)
            fresh = [choice for choice in picked if f"{about.owner}={choice}" not in self.said]
            return Clue((fresh or picked)[0], LIKELY) if picked else None
        if kind == "boolean":
            return None if (truth := clues.truth(about)) is None else Clue(truth, LIKELY)
        if kind not in ("string", "number", "integer"):
            return None
        found = (clue for clue in clues.about(about, kind != "string", self.used)[:12] if clue.strength)
        fresh = (clue for clue in found if clue.strength > 2 or clue.value not in self.said)
        return next(
            (clue for clue in fresh if not isinstance(clue.value, dict | list) and shape.admits(clue.value)), None
        )

    def scalar(self, shape: Shape, spot: _Spot, kind: str, rng: Random) -> Any:
        if spot.wanted is not ANY and not _has_gaps(spot.wanted) and shape.admits(spot.wanted):
            self.prompted = True
            return spot.wanted
        if not spot.repeats and self.failures[spot.place] < 1 and spot.failures < 4:
            clue = self.clue(shape, spot, kind)
            if clue and shape.admits(clue.value):
                self.prompted = self.prompted or clue.strength > 2
                self.used.update([clue.mention] if clue.mention else [])
                self.said.add(f"{spot.field.owner}={clue.value}" if shape.choices else str(clue.value))
                return clue.value
        if shape.choices is not None:
            return rng.choice([choice for choice in shape.choices if choice is not None or spot.repeats] or [None])
        is_plain = not spot.repeats and not spot.failures and not spot.place.rpartition("/")[2].lstrip("0").isdigit()
        return made_up(
            shape, spot.field, kind, rng, self.spend, examples=is_plain, vary=spot.repeats > 2 or spot.failures > 5
        )

    def step(self, spot: _Spot, shape: Shape, name: str) -> _Spot:
        wanted = spot.wanted.get(name, ANY) if isinstance(spot.wanted, dict) else ANY
        about = Field(name, spot.field.name, tuple(shape.names[:50]))
        place, trail = pointer.child(spot.place, name), (*spot.trail, name)
        return _Spot(place, about, spot.clues, wanted, trail, spot.failures, spot.repeats)

    def object(self, shape: Shape, spot: _Spot, rng: Random) -> dict[str, Any]:
        names = self.names(shape, spot, rng)
        for name in names[:100]:
            more, nodes = shape.dependents(name)
            shape = self.settle(shape.plus(nodes), spot, rng) if nodes else shape
            names += [other for other in more + (shape.required if nodes else []) if other not in names]
        members = [(name, shape.member(name), self.step(spot, shape, name)) for name in names]
        built: dict[str, Any] = {}
        for name, member, inner in sorted(members, key=lambda entry: self.turn(*entry[1:])):
            is_open = inner.field.stems[:1] in (["total"], ["subtotal"]) and inner.wanted is ANY and not inner.failures
            if is_open and self.evidence(member, inner) < CERTAIN and (bill := total(built)) and member.admits(bill):
                built[name] = bill
            elif not self.is_spent:
                built[name] = self.value(member, inner)
                self.characters += len(name)
        return {name: built[name] for name in names if name in built}

    def turn(self, shape: Shape, spot: _Spot) -> float:
        """Sure fields take their mentions first, then lists, and guesses get what is left."""
        if shape.hinted_type in ("object", "array"):
            return 1 - LIKELY
        evidence = self.evidence(shape, spot)
        could_be_an_items = shape.hinted_type in _NUMERIC and spot.field.number_kind in ("money", "count")
        return -evidence / (2 if could_be_an_items and evidence < CERTAIN - 1 else 1)

    def names(self, shape: Shape, spot: _Spot, rng: Random) -> list[str]:
        low, high = shape.size_range("Properties")
        naming = shape.keyword("propertyNames")
        is_spelt = isinstance(spot.wanted, dict)
        self.work -= len(shape.names) // 4

        def allowed(name: str) -> bool:
            return shape.member(name).is_possible and naming.admits(name)

        chosen = dict.fromkeys(shape.required[: max(self.work, 0)])
        chosen |= dict.fromkeys(filter(allowed, spot.wanted) if is_spelt else ())
        optional = [name for name in shape.names[:200] if name not in chosen]
        if not is_spelt:
            chosen |= dict.fromkeys(n for n in optional if self.is_worth_adding(shape, spot, n, rng) and allowed(n))
        is_map = not shape.names and not self.is_lean(spot) and not is_spelt and not chosen
        spare = (name for names in (optional, self.new_names(shape, spot, rng)) for name in names)
        while len(chosen) < max(low, 2 * is_map) and not self.is_spent and (name := next(spare, None)) is not None:
            chosen |= {name: None} if allowed(name) else {}
        kept = sorted(chosen, key=lambda name: name not in shape.required)[:high] if len(chosen) > high else chosen
        order = {name: index for index, name in enumerate(shape.names)}
        return sorted(kept, key=lambda name: order.get(name, len(order)))

    def is_worth_adding(self, shape: Shape, spot: _Spot, name: str, rng: Random) -> bool:
        inner = self.step(spot, shape, name)
        if self.failures[inner.place] > 2 or spot.failures % 3 == 2 or spot.recursion:
            return False
        member = shape.member(name)
        if self.evidence(member, inner) > 2 + 8 * self.small:
            return True
        if self.is_lean(spot) or inner.recursion > 1:
            return False
        if spot.failures:
            return rng.random() < 0.5
        is_container = member.hinted_type in ("object", "array")
        return is_container or not (shape.required and spot.clues.mentions) or rng.random() < 0.3

    def new_names(self, shape: Shape, spot: _Spot, rng: Random) -> Iterator[str]:
        naming = self.settle(shape.keyword("propertyNames"), replace(spot, wanted=ANY), rng)
        shaped = [pattern for listed in shape.every("patternProperties", dict) for pattern in listed]
        yield from (name for name in naming.choices or () if isinstance(name, str))
        for count in range(min(shape.size_range("Properties")[0], 2000) * 2 + 8):
            self.work -= 1
            name = invent("tag", rng) + (str(count) if count > 5 else "")
            if rules := naming.every("pattern", str) + (shaped and [rng.choice(shaped)]):
                self.work -= 60
                name = patterns.spell(rules, *naming.size_range("Length"), name * (count % 2 == 0), rng) or name
            yield (
                name
                if naming.admits(name)
                else made_up(naming, Field(format=naming.text("format")), "string", rng, self.spend)
            )

    def array(self, shape: Shape, spot: _Spot, rng: Random) -> list[Any]:
        low, high = shape.size_range("Items")
        contained: list[Node] = [(f"{at}/contains", node["contains"]) for at, node in shape.parts if "contains" in node]
        matching = max(shape.every("minContains", int), default=1) if contained else 0
        wanted = spot.wanted if isinstance(spot.wanted, list) else None
        entries: list[Clues] = []
        if wanted is None and spot.failures < 4 and not shape.tuple_length:
            wanted, entries = self.listed(shape.item(0), spot)
        usual = 0 if self.is_lean(spot) else rng.randint(2, 3) if len(spot.trail) < 3 else rng.randint(1, 2)
        size = len(wanted) if wanted is not None else len(entries) or shape.tuple_length or usual
        unique = True in shape.every("uniqueItems")
        items: dict[object, Any] = {}
        for index in range(min(max(size, low, matching), high)):
            item = shape.item(index)
            if self.is_spent or not item.is_possible:
                break
            if max(size, low, matching) - matching <= index:
                item = item.plus(contained)
            clues = entries[index] if index < len(entries) else Clues.of() if entries else spot.clues
            given = wanted[index] if wanted and index < len(wanted) else ANY
            inner = replace(spot, place=f"{spot.place}/{index}", clues=clues, wanted=given)
            value = self.value(item, inner)
            for repeats in range(1, 30 if unique else 3 * (given is ANY and not entries)):
                if jsontext.compact(value) not in items:
                    break
                value = self.value(item, replace(inner, wanted=ANY, repeats=repeats))
            if (key := jsontext.compact(value)) not in items:
                items[key] = value
            elif index < low or (not unique and (given is not ANY or entries)):
                items[index] = value
        return list(items.values())

    def listed(self, item: Shape, spot: _Spot) -> tuple[list[Any] | None, list[Clues]]:
        """The items of an array as values, or else as clues for each."""
        clues, about = spot.clues, _described(spot.field, item)
        if not clues.text and not clues.records:
            return None, []
        recorded = next((value for value in clues.recorded(about) if isinstance(value, list)), None)
        options = [item.choosing(option) for option in item.unions[0][:8]] if item.unions else [item]
        if any(option.hinted_type == "object" for option in options):
            if recorded is not None:
                return None if recorded else [], [clues.within(r) for r in recorded[:50] if isinstance(r, dict)]
            fields = list({pair[0].name: pair for option in options for pair in fields_of(option, about.name)}.values())
            return None, [] if spot.recursion else clues.entries(fields, self.used, lone=True)
        if recorded is not None:
            return recorded[:50], []
        if item.choices:
            return list(
                {str(choice): choice for choice in clues.pick(about, item.choices, self.used)}.values()
            ) or None, []
        return None, clues.entries(
            [(replace(about, owner=about.name), item.hinted_type in _NUMERIC)], self.used, lone=True
        )


_NUMERIC = ("number", "integer")


def fields_of(shape: Shape, owner: str) -> list[tuple[Field, bool]]:
    """The free text and number fields of an object, each with whether it is a number."""
    members = ((name, shape.member(name)) for name in shape.names[:30])
    return [
        (_described(Field(name, owner, tuple(shape.names[:50])), member), member.hinted_type in _NUMERIC)
        for name, member in members
        if member.choices is None and member.hinted_type in ("string", None, *_NUMERIC)
    ]


def _described(about: Field, shape: Shape) -> Field:
    name = about.name or shape.text("title")
    return Field(name, about.owner, about.siblings, shape.text("format"), shape.text("description"))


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
