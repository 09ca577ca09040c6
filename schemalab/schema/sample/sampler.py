"""Builds a value, validates it, and draws again where it fails."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.sample.build import Run
from schemalab.schema.sample.guidance import Field, Hints
from schemalab.schema.sample.judge import judge
from schemalab.schema.sample.shape import Shape
from schemalab.schema.sample.spot import ANY, Spot
from schemalab.schema.validation import Validator
from schemalab.text import pointer

MAX_WORK = 40_000  # roughly subschemas visited, over all attempts
_ATTEMPTS = 16


@dataclass(frozen=True)
class Sample:
    value: Any
    valid: bool  # False also where the schema itself is invalid, and so cannot judge
    prompted: bool  # whether the hints gave any of it
    work: int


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
        hints: Hints | None = None,
        *,
        wanted: Any = ANY,
        small: bool = False,
        field: Field | None = None,
        via: frozenset[str] = frozenset(),
        attempts: int = _ATTEMPTS,
        work: int = MAX_WORK,
    ) -> Sample:
        """`wanted` is kept wherever the schema allows it. `small` leaves out the optional parts that nothing asks for.

        `field` says what the whole value is, and `via` holds the pointers of the union branches to take.
        """
        run = Run(str(seed), small, via, work)
        spot = Spot("", field or Field(), hints or Hints(), wanted)
        best: tuple[int, Any, bool] | None = None
        for attempt in range(attempts):
            value = run.attempt(self.shape, spot)
            if not (problems := self.validator.problems(value) if self.validator else []):
                return Sample(value, self.validator is not None, run.prompted, work - run.work)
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
        run = Run("", small, frozenset(), work)
        value = run.attempt(shape, Spot("", Field(name), Hints(), wanted))
        return Sample(value, False, run.prompted, work - run.work)
