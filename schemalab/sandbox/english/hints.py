"""Hands a prompt's clues to the sampler, and remembers which of them an answer has used."""

from dataclasses import dataclass, replace
from typing import Any, cast

from schemalab.sandbox.english import lists
from schemalab.sandbox.english.clues import Clue, Clues
from schemalab.sandbox.english.meanings import Meaning
from schemalab.sandbox.english.mentions import Mention
from schemalab.schema.sample.guidance import GUESSED, LIKELY, Field, Hints, Spend
from schemalab.schema.sample.sampler import Sample, Sampler
from schemalab.schema.sample.shape import Shape
from schemalab.schema.sample.spot import ANY, NUMERIC


def sample_from(
    clues: Clues, sampler: Sampler, seed: object, wanted: Any = ANY, *, name: str = "", small: bool = False
) -> Sample:
    """A believable value, taken from the clues where they have one."""
    hints = _PromptHints(clues, set(), set(), lambda _: True)
    return sampler.sample(seed, hints, wanted=wanted, field=Meaning(name), small=small)


def fields_of(shape: Shape, owner: str) -> list[tuple[Meaning, bool]]:
    """The free text and number fields of an object, each with whether it is a number."""
    members = ((name, shape.member(name)) for name in shape.names[:30])
    return [
        (Meaning(owner).member(shape, name).described(member), member.hinted_type in NUMERIC)
        for name, member in members
        if member.choices is None and member.hinted_type in ("string", None, *NUMERIC)
    ]


@dataclass(frozen=True)
class _PromptHints(Hints):
    """Its fields are all `Meaning`s, since each is made from the one that `sample_from` starts with."""

    clues: Clues
    used: set[Mention]
    said: set[str]
    spend: Spend

    @property
    def is_blank(self) -> bool:
        return self.clues.is_blank

    @property
    def has_facts(self) -> bool:
        return bool(self.clues.mentions)

    def afresh(self, spend: Spend) -> Hints:
        return _PromptHints(self.clues, set(), set(), spend)

    def best(self, field: Field, shape: Shape, kind: str, *, take: bool = False) -> Clue | None:
        clue = self._clue(cast(Meaning, field), shape, kind)
        if clue and take:
            if not shape.admits(clue.value):
                return None
            self.used.update([clue.mention] if clue.mention else [])
            self.said.add(f"{field.owner}={clue.value}" if shape.choices else str(clue.value))
        return clue

    def listed(self, field: Field, item: Shape, *, is_recursive: bool) -> tuple[list[Any] | None, list[Hints]]:
        values, entries = self._listed(cast(Meaning, field).described(item), item, is_recursive)
        return values, [replace(self, clues=entry) for entry in entries]

    def _clue(self, about: Meaning, shape: Shape, kind: str) -> Clue | None:
        clues = self.clues
        if clues.is_blank and clues.outer is None:
            return None
        self.spend(len(clues.mentions) // 20 + len(clues.records) // 4)
        if shape.choices is not None:
            picked = clues.pick(about, shape.choices, self.used)
            fresh = [choice for choice in picked if f"{about.owner}={choice}" not in self.said]
            return Clue((fresh or picked)[0], LIKELY) if picked else None
        if kind == "boolean":
            return None if (truth := clues.truth(about)) is None else Clue(truth, LIKELY)
        if kind not in ("string", *NUMERIC):
            return None
        found = (clue for clue in clues.about(about, kind != "string", self.used)[:12] if clue.strength)
        plain = (clue for clue in found if not isinstance(clue.value, dict | list))
        unsaid = (clue for clue in plain if clue.strength > GUESSED or clue.value not in self.said)
        return next((clue for clue in unsaid if shape.admits(clue.value)), None)

    def _listed(self, about: Meaning, item: Shape, is_recursive: bool) -> tuple[list[Any] | None, list[Clues]]:
        clues = self.clues
        if clues.is_blank:
            return None, []
        recorded = next((value for value in clues.recorded(about) if isinstance(value, list)), None)
        options = [item.choosing(option) for option in item.unions[0][:8]] if item.unions else [item]
        if any(option.hinted_type == "object" for option in options):
            if recorded is not None:
                return None if recorded else [], [clues.within(r) for r in recorded[:50] if isinstance(r, dict)]
            fields = {pair[0].name: pair for option in options for pair in fields_of(option, about.name)}
            return None, [] if is_recursive else lists.entries(clues, list(fields.values()), self.used, lone=True)
        if recorded is not None:
            return recorded[:50], []
        if item.choices:
            picked = {str(choice): choice for choice in clues.pick(about, item.choices, self.used)}
            return list(picked.values()) or None, []
        each = replace(about, owner=about.name), item.hinted_type in NUMERIC
        return None, lists.entries(clues, [each], self.used, lone=True)
