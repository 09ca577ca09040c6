"""The `doctor` table of a provider's file: its rules and rewrites, and when each applies."""

from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from schemalab import providers
from schemalab.doctor.finding import Effect, Role
from schemalab.providers import Endpoint, Target

Basis = Literal["documented", "reported", "conflicting", "our reading", "measured"]


class Situation(Struct, frozen=True):
    """All that rules select on. `role` is how the schema travels: an output may have to go as a tool."""

    provider: str
    endpoint: Endpoint
    traits: frozenset[str]
    role: Role
    strict: bool | None  # None where a tool does not say

    @staticmethod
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


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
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
    source: str = ""  # the provider's, if empty
    when: When = When()
    keywords: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    pattern: str = ""
    limit: int = 0
    errors: tuple[str, ...] = ()


class Rewrite(Struct, frozen=True, forbid_unknown_fields=True):
    """`inline` resolves references and keeps only `keywords`; `filter` removes `keywords` and all but `formats`."""

    kind: Literal["inline", "filter"]
    when: When
    keywords: frozenset[str]
    formats: frozenset[str] = frozenset()
    levels: int = 0


class Facts(Struct, frozen=True, forbid_unknown_fields=True):
    rules: tuple[Rule, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    outputs_like: str = ""  # a provider whose rules for output schemas hold here too


@cache
def facts_of(provider: str) -> Facts:
    return msgspec.convert(providers.load(provider).doctor, Facts)


@cache
def rewrite_for(situation: Situation) -> Rewrite | None:
    return next((rewrite for rewrite in facts_of(situation.provider).rewrites if rewrite.when.holds(situation)), None)
