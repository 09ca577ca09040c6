"""Which rules hold: the common ones, then those of the provider that a file builds on, then the file's own."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import rtoml
from msgspec.structs import asdict, replace

from schemalab import providers
from schemalab.doctor.facts import UNCONFIRMED, Facts, Helper, Rewrite, Rule, Section, Situation
from schemalab.errors import SchemaLabError

_COMMON = Path(__file__).with_name("common")
_COMMON_FILES = ("schemas", "requests", "errors", "complaints", "replies", "helpers")
_FROM_CAPABILITIES = ("setting.no_output_mode", "setting.unsupported_", "setting.output_tool_not_forced")


@cache
def common_facts() -> Facts:
    """What is wrong whoever the provider is."""
    sections: list[Section] = []
    for name in _COMMON_FILES:
        table = rtoml.loads((_COMMON / f"{name}.toml").read_text(encoding="utf-8"))
        sections += _load(table["doctor"], table["source"], table["checked"], (), is_common=True).sections
    return Facts(tuple(sections))


@cache
def facts_of(provider: str) -> Facts:
    """What the provider's own file says."""
    facts = providers.load(provider)
    try:
        return _load(providers.doctor_table(provider), facts.source, facts.checked, _sections_under(provider))
    except msgspec.ValidationError as error:
        raise SchemaLabError(f"The rules in {provider}.toml cannot be read: {error}.") from None


@cache
def rules_for(situation: Situation) -> tuple[Rule, ...]:
    rules: list[Rule] = []
    wordings: dict[str, tuple[str, ...]] = defaultdict(tuple)
    facts = facts_of(situation.provider)
    has_base = any(when.holds(situation) for when in facts.base_when)
    for section in (*(_sections_under(situation.provider) if has_base else common_facts().sections), *facts.sections):
        if holding := [when for when in section.when if when.holds(situation)]:
            own = [*section.rules, *_borrowed(section, situation)]
            if situation.is_assumed and all(when.trait for when in holding):
                own = list(map(_assumed, own))
            if any(when.holds(situation) for when in section.unconfirmed):
                own = list(map(_unconfirmed, own))
            replaced = {*section.replaces, *(rule.id for rule in own)}
            rules = [rule for rule in rules if rule.id not in replaced] + own
            for name, errors in section.wordings.items():
                wordings[name] += errors
    if situation.is_assumed:
        rules = [_assumed(rule) if rule.kind.startswith(_FROM_CAPABILITIES) else rule for rule in rules]
    return tuple(_also_worded(rule, wordings[rule.id]) for rule in rules)


@cache
def common_rules(situation: Situation) -> tuple[Rule, ...]:
    return tuple(rule for rule in rules_for(situation) if rule.is_common)


@cache
def provider_rules(situation: Situation) -> tuple[Rule, ...]:
    return tuple(rule for rule in rules_for(situation) if not rule.is_common)


@cache
def rewrite_for(situation: Situation) -> Rewrite | None:
    return next((rewrite for rewrite in facts_of(situation.provider).rewrites if rewrite.when.holds(situation)), None)


@cache
def helpers_for(situation: Situation) -> tuple[Helper, ...]:
    """The provider's own come first. One that is borrowed from another provider has that name in `like`."""
    facts, base = facts_of(situation.provider), providers.load(situation.provider).builds_on
    found: list[Helper] = []
    for helper in (each for each in facts.helpers if any(when.holds(situation) for when in each.when)):
        borrowed = helpers_for(replace(situation, provider=helper.like)) if helper.like else ()
        found += [replace(each, like=helper.like) for each in borrowed] if helper.like else [helper]
    has_base = base and any(when.holds(situation) for when in facts.base_when)
    return (*found, *(helpers_for(replace(situation, provider=base)) if has_base else ()))


def _sections_under(provider: str) -> tuple[Section, ...]:
    base = providers.load(provider).builds_on
    return (*_sections_under(base), *facts_of(base).sections) if base else common_facts().sections


def _borrowed(section: Section, situation: Situation) -> list[Rule]:
    if not section.like:
        return []
    usual = providers.load(section.like).endpoints[0]
    rules = provider_rules(replace(situation, provider=section.like, endpoint=usual, is_assumed=False))
    return [_also_worded(rule, section.errors if rule.errors else ()) for rule in rules if not rule.is_about_request]


@cache
def _also_worded(rule: Rule, errors: tuple[str, ...]) -> Rule:
    return replace(rule, errors=rule.errors + errors) if errors else rule


@cache
def _assumed(rule: Rule) -> Rule:
    if rule.effect == "note":
        return rule
    message = f"We do not know this model. If it is like the nearest that we do: {rule.message}"
    return replace(rule, effect="note", message=message)


@cache
def _unconfirmed(rule: Rule) -> Rule:
    if rule.effect != "rejected":
        return rule
    message = f"{rule.message} Whether that holds for this model and endpoint is not known."
    return replace(rule, effect="note", message=message, evidence=f"{UNCONFIRMED}; {rule.evidence}")


def _load(table: dict[str, Any], source: str, checked: str, under: Iterable[Section], is_common: bool = False) -> Facts:
    known: dict[str, list[Rule]] = {}
    for section in under:
        for name in dict.fromkeys(rule.id for rule in section.rules):
            known[name] = [rule for rule in section.rules if rule.id == name]

    def with_evidence(rule: dict[str, Any], section: dict[str, Any]) -> dict[str, Any]:
        basis = rule.get("basis", section.get("basis"))
        evidence = f"{basis}: {rule.get('source') or section.get('source') or source} ({checked})"
        return {"quiet": False, "source": "", "basis": basis, "evidence": evidence} | rule

    def completed(rule: dict[str, Any], section: dict[str, Any]) -> list[dict[str, Any]]:
        """One with no kind amends the earlier rules of its id, and has to give its own effect and evidence."""
        if "kind" in rule or rule.get("id") not in known:
            return [with_evidence(rule, section) | {"is_common": is_common}]
        own = with_evidence({"effect": None} | rule, section)
        return [asdict(base) | own | {"errors": [*base.errors, *rule.get("errors", ())]} for base in known[rule["id"]]]

    sections = [
        section | {"rules": [each for rule in section.get("rules", ()) for each in completed(rule, section)]}
        for section in table.get("sections", ())
    ]
    return msgspec.convert(table | {"sections": sections}, Facts)
