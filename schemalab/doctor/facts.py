"""The `doctor` table of a provider's file: its rules and rewrites, and when each applies."""

from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.finding import Effect, Role
from schemalab.providers import Target
from schemalab.schema.openapi_subset import Dialect
from schemalab.text.document.model import Syntax

Basis = Literal["documented", "recorded", "reported", "sources conflict", "our reading", "measured"]

# What a rule looks at shows in its kind. Any other kind looks at a schema, or at a list of tools.
SETTING = "setting."  # starts the kinds for the mode, the choice and the model, in any format
FIELD = "field."  # starts the kinds for the fields of a body, by their paths
FAULT = "fault"  # one of the faults that the checks in a format's folder find
ERROR = "error"  # the server's error alone
REPLY = "reply"  # one of the causes that the checks in replies/ find

HELPER = "helper"  # what the accounts in helpers/ say of an SDK's helper

UNCONFIRMED = "unconfirmed here"  # starts the evidence of a rejection that is known only from elsewhere


class Situation(Struct, frozen=True):
    """All that rules select on. `role` is how the schema travels: an output may have to go as a tool."""

    provider: str
    endpoint: Endpoint
    traits: frozenset[str]
    is_assumed: bool  # the model is unnamed or newer than we know, and its family's facts are a guess
    role: Role
    strict: bool | None  # None where a tool does not say
    dialect: Dialect

    @staticmethod
    @lru_cache(maxsize=256)
    def of(target: Target, role: Role, strict: bool | None = None, dialect: Dialect = "json-schema") -> "Situation":
        if strict is None and role == "output":
            strict = True
        if target.endpoint in target.facts.wire.schema_as_tool:
            role = "tool"
        is_assumed = target.is_model_guessed or bool(target.family and target.family.assumed)
        return Situation(target.provider, target.endpoint, target.traits, is_assumed, role, strict, dialect)


class When(Struct, frozen=True, forbid_unknown_fields=True):
    """Every field that is given must hold."""

    role: Role | None = None
    strict: bool | Literal["omitted"] | None = None
    constrained: bool | None = None  # an output, or a strict tool
    endpoints: tuple[Endpoint, ...] = ()
    dialect: Dialect | None = None
    trait: str | None = None
    without_trait: str | None = None

    def holds(self, situation: Situation) -> bool:
        strict = bool(situation.strict)
        return (
            self.role in (None, situation.role)
            and (situation.strict is None if self.strict == "omitted" else self.strict in (None, strict))
            and self.constrained in (None, strict or situation.role == "output")
            and (not self.endpoints or situation.endpoint in self.endpoints)
            and self.dialect in (None, situation.dialect)
            and (self.trait is None or self.trait in situation.traits)
            and self.without_trait not in situation.traits
        )


class Rule(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """One fact. `kind` names the function that looks for it. docs/rules.md describes every field.

    The sentences and `errors` may name `{keyword}` and whatever else that function reports.
    """

    id: str
    kind: str
    effect: Effect
    basis: Basis
    message: str
    fix: str = ""
    remedy: str = ""
    repaired: str = ""  # what the remedy did to a request, and what that means
    source: str = ""  # its section's, if empty
    errors: tuple[str, ...] = ()
    quiet: bool = False  # only a suspect: it is reported where the server's error names it

    # What the kind reads
    keywords: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    pattern: str = ""
    limit: int = 0
    fields: tuple[str, ...] = ()  # paths in a body, such as `messages.*.role`
    ranges: dict[str, tuple[float, float]] = {}  # by path
    to: Any = None  # the path or the value that a field's remedy gives it
    statuses: tuple[int, ...] = ()

    # What else has to hold, and not to
    only_with: tuple[str, ...] = ()  # ids of rules that find something in the same schema
    only_without: tuple[str, ...] = ()
    given: tuple[str, ...] = ()  # `PATH` or `PATH=PATTERN`, of the body
    unless: tuple[str, ...] = ()

    # Filled in on loading
    evidence: str = ""
    is_common: bool = False

    @property
    def is_about_request(self) -> bool:
        return self.kind in (FAULT, ERROR, REPLY, HELPER) or self.kind.startswith((SETTING, FIELD))


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """Rules that hold in the same situations: in any of `when`. They replace earlier rules of the same ids."""

    title: str
    when: tuple[When, ...] = (When(),)
    unconfirmed: tuple[When, ...] = ()  # where its evidence does not reach, so that its rejections are notes
    source: str = ""  # the provider's, if empty
    basis: Basis | None = None  # for the rules that name none
    rules: tuple[Rule, ...] = ()
    replaces: tuple[str, ...] = ()  # ids of other earlier rules that do not hold here
    wordings: dict[str, tuple[str, ...]] = {}  # more `errors` for other rules, by their ids
    like: str = ""  # a provider whose rules for schemas on its usual endpoint hold here too
    errors: tuple[str, ...] = ()  # how this server words the refusals of `like`


class Rewrite(Struct, frozen=True, forbid_unknown_fields=True):
    """`inline` resolves references and keeps only `keywords`; `filter` removes `keywords` and all but `formats`.

    `struct` keeps only `root_keywords` at the root, and only `keywords` in a property or a member of its `anyOf`.
    """

    kind: Literal["inline", "filter", "struct"]
    when: When
    keywords: frozenset[str]
    root_keywords: frozenset[str] = frozenset()
    formats: frozenset[str] = frozenset()
    levels: int = 0


class Helper(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """How the provider's SDK turns a model that is written in one of `syntaxes` into a schema."""

    when: tuple[When, ...]
    name: str = ""
    account: str = ""  # the class in helpers/ that tells what it does
    syntaxes: tuple[Syntax, ...] = ()
    source: str = ""
    like: str = ""  # in place of all that: a provider whose SDK is used here
    makes_strict: bool = False  # it sets `strict` on a tool

    # What the account reads
    keywords: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()
    caveat: str = ""
    refuses: str = ""


class Facts(Struct, frozen=True, forbid_unknown_fields=True):
    sections: tuple[Section, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    helpers: tuple[Helper, ...] = ()
    base_when: tuple[When, ...] = (When(),)  # where the rules of the provider that it builds on hold
