"""A fault that a check found, and how much it matters to a target. The facts are in rules.toml."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from schemalab.doctor.finding import Effect, Finding
from schemalab.providers import Target

Mend = Callable[[], object]

_FIELD = re.compile(r"\{([a-z]+)\}")


class Fault:
    """`mend` edits the body that was checked, in place. `fields` fill in the rule's sentences."""

    def __init__(self, rule: str, place: str, mend: Mend | None = None, **fields: object) -> None:
        self.rule = rule
        self.pointer = place
        self.mend = mend
        self.fields = {name: str(value)[:200] for name, value in fields.items()}


class _Case(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`effect` is "quiet" where the fault is reported only if the provider's error names it."""

    effect: Effect | Literal["quiet"]
    evidence: str = "our reading: the OpenAI and Anthropic request formats"
    providers: tuple[str, ...] = ()
    trait: str = ""
    model: str = ""

    def holds(self, target: Target) -> bool:
        return (
            (not self.providers or target.provider in self.providers)
            and (not self.trait or self.trait in target.traits)
            and bool(re.match(self.model, target.model))
        )


class _Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    message: str
    fix: str
    cases: tuple[_Case, ...]
    errors: tuple[str, ...] = ()
    repaired: str = ""


class Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    checked: str
    fields: dict[str, str]
    rules: dict[str, _Rule]


@cache
def facts() -> Facts:
    return msgspec.convert(tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8")), Facts)


def _case(fault: Fault, target: Target) -> _Case:
    return next((case for case in facts().rules[fault.rule].cases if case.holds(target)), _Case("quiet"))


def effect_of(fault: Fault, target: Target) -> Effect | Literal["quiet"]:
    return _case(fault, target).effect


def finding_of(fault: Fault, target: Target) -> Finding:
    rule, case = facts().rules[fault.rule], _case(fault, target)
    fields = fault.fields | {"endpoint": target.endpoint}
    return Finding(
        rule=f"request.{fault.rule}",
        effect="note" if case.effect == "quiet" else case.effect,
        pointer=fault.pointer,
        line=0,
        message=_filled(rule.message, fields),
        evidence=f"{case.evidence} ({facts().checked})",
        fix=_filled(rule.fix, fields),
        errors=tuple(_filled(error, fields, re.escape) for error in rule.errors),
        remedy=fault.rule if fault.mend else "",
    )


def summary_of(fault: Fault, target: Target) -> str:
    """What the mend did, and what that means."""
    return _filled(facts().rules[fault.rule].repaired, fault.fields | {"endpoint": target.endpoint})


def _filled(text: str, fields: dict[str, str], quote: Callable[[str], str] = str) -> str:
    return _FIELD.sub(lambda field: quote(fields[field[1]]), text)
