"""Puts each candidate into a whole answer and lets the validators decide."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from schemalab.doctor.witness.candidates import candidates, starting_point
from schemalab.doctor.witness.routes import Route, find_routes
from schemalab.doctor.witness.sentences import sentence
from schemalab.schema.refs import References
from schemalab.schema.sample import Sampler
from schemalab.schema.sample.breach import put, spots
from schemalab.schema.sample.shape import Shape
from schemalab.schema.validation import Problem, SchemaError, Validator
from schemalab.schema.walk import walk
from schemalab.text import jsontext, pointer

# A unit of work is roughly one subschema compiled or sampled, or one answer checked.
MAX_WORK, MAX_WORK_EACH = 150_000, 4_000
_REPAIRS = 3
_COSTLY_TO_SAMPLE = 100  # subschemas; below this, an answer drawn afresh is worth it for being smaller
# Keywords whose subschemas say better than they do what was asked for.
_SPOKEN_FOR = {"$ref", "allOf", "anyOf", "if", "then", "else", "dependentSchemas", "dependencies"}
_SPOKEN_FOR |= {"properties", "patternProperties", "additionalProperties", "items", "prefixItems", "additionalItems"}


class Search:
    def __init__(self, written: Any, received: Any) -> None:
        self.original = written
        self.size = sum(1 for _ in walk(written))
        self.written = Sampler(_with_dangling_refused(written))
        self.received = Sampler(received)
        self.work = MAX_WORK
        self.earlier_base: Any = None

    def is_spent(self, floor: int) -> bool:
        return self.work <= floor

    @cached_property
    def routes(self) -> dict[str, list[Route]]:
        return find_routes(self.written.shape.references)

    def find(self, found_at: str, lost: list[str]) -> tuple[Any, str] | None:
        """A witness and its sentence. `lost` points to keywords that govern the same value as `found_at` does."""
        asked, allowed = self.written.validator, self.received.validator
        if asked is None or allowed is None:
            return None
        floor = max(self.work - MAX_WORK_EACH - 4 * self.size, 0)
        second_best = None
        for route in self.routes.get(pointer.parent(found_at), ()):
            for place in lost[:6]:
                trial = _Trial(self, asked, allowed, place, route)
                for answer in trial.answers(floor):
                    if trial.is_sole_fault(answer):
                        return trial.told(trial.trimmed(answer))
                    if second_best is None and trial.faults(answer):
                        second_best = trial.told(answer)
        return second_best


class _Trial:
    """One lost keyword, reached by one route."""

    def __init__(self, search: Search, asked: Validator, allowed: Validator, lost: str, route: Route) -> None:
        self.search, self.asked, self.allowed, self.route = search, asked, allowed, route
        self.lost, self.place, self.keyword = lost, pointer.parent(lost), "".join(pointer.split(lost)[-1:])
        self.node: dict[str, Any] = {}
        with suppress(LookupError):
            node = pointer.lookup(search.original, self.place)
            self.node = node if isinstance(node, dict) else {}

    def answers(self, floor: int) -> Iterator[Any]:
        """Answers that the received schema accepts and the written one refuses, for whatever cause."""
        search, where, repairs = self.search, pointer.join(self.route.keys), _REPAIRS
        if self.keyword not in self.node or search.is_spent(floor):
            return
        for base in self._bases(where):
            value = pointer.lookup(base, where)
            for candidate in candidates(search.written.shape, self.place, self.node, self.keyword, value, self._draw):
                search.work -= 2
                if search.is_spent(floor):
                    return
                if self.asked.accepts(answer := put(base, where, candidate)):
                    continue
                if repairs and not self.allowed.accepts(answer) and not self.allowed.accepts(base):
                    answer, repairs = self._sample(search.received, answer), repairs - 1
                if self._parts_them(answer):
                    yield answer

    def _bases(self, where: str) -> Iterator[Any]:
        """Answers with a value at the end of the route: one as written, and one as received."""
        search, skeleton = self.search, self.route.skeleton(starting_point(self.keyword))
        if search.size > _COSTLY_TO_SAMPLE and where and _holds(search.earlier_base, where):
            yield search.earlier_base
        for sampler in (search.written, search.received):
            if _holds(base := self._sample(sampler, skeleton), where):
                is_sound = self.asked.accepts(base) and self.allowed.accepts(base)
                search.earlier_base = base if is_sound else search.earlier_base
                yield base
                if is_sound:
                    return

    def _sample(self, sampler: Sampler, wanted: Any) -> Any:
        drawn = sampler.sample(wanted=wanted, small=True, via=self.route.via, attempts=5, work=MAX_WORK_EACH)
        self.search.work -= drawn.work
        return drawn.value

    def _draw(self, shape: Shape, wanted: Any, small: bool) -> Any:
        name = next((key for key in reversed(self.route.keys) if isinstance(key, str)), "")
        drawn = Sampler.draw(shape, wanted=wanted, small=small, name=name, work=MAX_WORK_EACH // 4)
        self.search.work -= drawn.work
        return drawn.value

    def _parts_them(self, answer: Any) -> bool:
        return self.allowed.accepts(answer) and not self.asked.accepts(answer)

    @cached_property
    def _relaxed(self) -> Validator | None:
        """The written schema with this one loss and no other."""
        self.search.work -= self.search.size
        schema = self.search.written.schema
        node = {key: value for key, value in pointer.lookup(schema, self.place).items() if key != self.keyword}
        if self.keyword == "oneOf" and "anyOf" not in node:
            node["anyOf"] = self.node["oneOf"]
        elif self.keyword == "$ref" and "$ref" not in pointer.lookup(schema, self.place):
            node = {key: value for key, value in self.node.items() if key != "$ref"}
        elif self.keyword == "properties" and isinstance(self.node["properties"], dict):
            node["properties"] = {name: {} for name in self.node["properties"]}  # or a closed object would shrink
        try:
            return Validator(put(schema, self.place, node))
        except SchemaError:  # a reference leads into the keyword
            return None

    def is_sole_fault(self, answer: Any) -> bool:
        if self._relaxed is None:
            return len(self.faults(answer)) == len(self.asked.problems(answer))
        return self._relaxed.accepts(answer)

    def faults(self, answer: Any) -> list[Problem]:
        """The violations that are there because of this keyword."""
        self.search.work -= self.search.size // 2
        problems = self.asked.problems(answer)
        if self._relaxed is None:
            return [problem for problem in problems if pointer.is_within(problem.schema_pointer, self.lost)]
        if self._relaxed.accepts(answer):
            return problems
        remaining = {problem.pointer for problem in self._relaxed.problems(answer)}
        own = (p for p in problems if p.schema_pointer == self.lost and self.keyword != "oneOf")
        return list(own) or [p for p in problems if not any(pointer.is_within(p.pointer, at) for at in remaining)]

    def trimmed(self, answer: Any) -> Any:
        """Without the properties that the proof does not need."""
        if self._relaxed is None:
            return answer
        shape = Shape(References(self._relaxed.schema)).plus([("", self._relaxed.schema)])
        for place, _, _ in reversed(list(islice(spots(Shape(References({})), answer, limit=60), 1, None))):
            holder = pointer.lookup(answer, above := pointer.parent(place))
            if isinstance(holder, dict) and pointer.last(place) not in _required_at(answer, above, shape):
                rest = holder.copy()
                del rest[pointer.last(place)]
                smaller = put(answer, above, rest)
                answer = smaller if self._parts_them(smaller) and self._relaxed.accepts(smaller) else answer
        return answer

    def told(self, answer: Any) -> tuple[Any, str]:
        where, node, keyword = pointer.join(self.route.keys), self.node, self.keyword
        resolves = keyword != "$ref" or self.search.written.shape.references.resolve(node["$ref"], self.place)
        if resolves and keyword in _SPOKEN_FOR:
            for problem in self.faults(answer)[:1]:
                with suppress(LookupError):
                    inner = pointer.lookup(self.search.original, pointer.parent(problem.schema_pointer))
                    name = pointer.last(problem.schema_pointer)
                    if isinstance(inner, dict) and name in inner:
                        where, node, keyword = problem.pointer, inner, name
        copy = jsontext.parse_partial(jsontext.compact(answer))  # it may share parts with the schema
        return copy, sentence(answer, where, keyword, node, dangles=not resolves)


def _holds(answer: Any, where: str) -> bool:
    try:
        pointer.lookup(answer, where)
    except LookupError:
        return False
    return True


def _required_at(answer: Any, where: str, shape: Shape) -> list[str]:
    """The names that the object at `where` must have, whichever way the schema's unions go."""
    for key in pointer.split(where):
        is_list = isinstance(answer, list)
        shape, answer = (shape.item(int(key)), answer[int(key)]) if is_list else (shape.member(key), answer[key])
    return shape.required


def _with_dangling_refused(schema: Any) -> Any:
    """No value can be shown to satisfy a reference to nothing, and no validator compiles one."""
    references = References(schema)
    dangling = [
        place
        for place, node in walk(schema)
        if isinstance(node, dict) and "$ref" in node and references.resolve(node["$ref"], place) is None
    ]
    for place in dangling[:1000]:
        node = pointer.lookup(schema, place)
        schema = put(schema, place, {key: node[key] for key in node if key != "$ref"} | {"not": {}})
    return schema
