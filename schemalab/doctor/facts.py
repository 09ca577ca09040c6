"""The `doctor` table of a provider's file: its rules and rewrites, and when each applies."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from schemalab import providers
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.finding import Effect, Role
from schemalab.providers import Target

Basis = Literal["documented", "reported", "sources conflict", "our reading", "measured"]
SETTING = "setting."  # starts the kinds that look at a task, not at a schema


class Situation(Struct, frozen=True):
    """All that rules select on. `role` is how the schema travels: an output may have to go as a tool."""

    provider: str
    endpoint: Endpoint
    traits: frozenset[str]
    role: Role
    strict: bool | None  # None where a tool does not say

    @staticmethod
    @lru_cache(maxsize=256)
    def of(target: Target, role: Role, strict: bool | None = None) -> "Situation":
        if strict is None and role == "output":
            strict = True
        if target.endpoint in target.facts.wire.schema_as_tool:
            role = "tool"
        return Situation(target.provider, target.endpoint, target.traits, role, strict)


class When(Struct, frozen=True, forbid_unknown_fields=True):
    """Every field that is given must hold."""

    role: Role | None = None
    strict: bool | Literal["omitted"] | None = None
    constrained: bool | None = None  # an output, or a strict tool
    endpoints: tuple[Endpoint, ...] = ()
    trait: str | None = None
    without_trait: str | None = None

    def holds(self, situation: Situation) -> bool:
        strict = bool(situation.strict)
        return (
            self.role in (None, situation.role)
            and (situation.strict is None if self.strict == "omitted" else self.strict in (None, strict))
            and self.constrained in (None, strict or situation.role == "output")
            and (not self.endpoints or situation.endpoint in self.endpoints)
            and (self.trait is None or self.trait in situation.traits)
            and self.without_trait not in situation.traits
        )


class Rule(Struct, frozen=True, cache_hash=True, forbid_unknown_fields=True):
    """One fact. `kind` names the function that looks for it, which reads `keywords`, `values`, `pattern` and `limit`.

    `message`, `fix` and `errors` may name `{keyword}` and whatever else that function reports.
    """

    id: str
    kind: str
    effect: Effect
    basis: Basis
    message: str
    fix: str = ""
    remedy: str = ""
    source: str = ""  # its section's, if empty
    keywords: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    pattern: str = ""
    limit: int = 0
    errors: tuple[str, ...] = ()
    only_with: tuple[str, ...] = ()  # ids of rules that must, and must not, find something in the same schema
    only_without: tuple[str, ...] = ()
    evidence: str = ""  # filled in on loading


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """Rules that hold in the same situations: in any of `when`."""

    title: str
    when: tuple[When, ...] = (When(),)
    source: str = ""  # the provider's, if empty
    rules: tuple[Rule, ...] = ()
    like: str = ""  # a provider whose rules for schemas on its usual endpoint hold here too
    replaces: tuple[str, ...] = ()  # ids of common rules that do not hold here


class Rewrite(Struct, frozen=True, forbid_unknown_fields=True):
    """`inline` resolves references and keeps only `keywords`; `filter` removes `keywords` and all but `formats`."""

    kind: Literal["inline", "filter"]
    when: When
    keywords: frozenset[str]
    formats: frozenset[str] = frozenset()
    levels: int = 0


class Facts(Struct, frozen=True, forbid_unknown_fields=True):
    sections: tuple[Section, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()


@cache
def facts_of(provider: str) -> Facts:
    facts = providers.load(provider)
    return _load(providers.doctor_table(provider), facts.source, facts.checked)


@cache
def common_facts() -> Facts:
    """What is wrong whoever the provider is."""
    table = tomllib.loads(Path(__file__).with_name("common.toml").read_text(encoding="utf-8"))
    return _load(table["doctor"], table["source"], table["checked"])


@cache
def provider_rules(situation: Situation) -> tuple[Rule, ...]:
    rules: list[Rule] = []
    for section in _sections(facts_of(situation.provider), situation):
        rules += section.rules
        if section.like:
            usual = providers.load(section.like).endpoints[0]
            borrowed = provider_rules(replace(situation, provider=section.like, endpoint=usual))
            rules += [rule for rule in borrowed if not rule.kind.startswith(SETTING)]
    return tuple(rules)


@cache
def common_rules(situation: Situation) -> tuple[Rule, ...]:
    replaced = {name for section in _sections(facts_of(situation.provider), situation) for name in section.replaces}
    sections = _sections(common_facts(), situation)
    return tuple(rule for section in sections for rule in section.rules if rule.id not in replaced)


def rules_for(situation: Situation) -> tuple[Rule, ...]:
    return common_rules(situation) + provider_rules(situation)


@cache
def rewrite_for(situation: Situation) -> Rewrite | None:
    return next((rewrite for rewrite in facts_of(situation.provider).rewrites if rewrite.when.holds(situation)), None)


def _sections(facts: Facts, situation: Situation) -> list[Section]:
    return [section for section in facts.sections if any(when.holds(situation) for when in section.when)]


def _load(table: dict[str, Any], source: str, checked: str) -> Facts:
    def with_evidence(section: Section) -> Section:
        rules = (
            replace(rule, evidence=f"{rule.basis}: {rule.source or section.source or source} ({checked})")
            for rule in section.rules
        )
        return replace(section, rules=tuple(rules))

    facts = msgspec.convert(table, Facts)
    return replace(facts, sections=tuple(map(with_evidence, facts.sections)))
