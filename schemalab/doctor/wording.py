"""A rule and a place where it holds -> a finding."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from schemalab.doctor.facts import Rule
from schemalab.doctor.finding import Finding
from schemalab.doctor.scan import Hit

_FIELD = re.compile(r"\{([a-z]+)\}")
_LONGEST_FIELD = 200

# The nearest thing to a keyword that a provider lacks; for any other, it is a sentence in the description.
_STAND_INS = {
    "const": ("const_to_enum", "Write it as an `enum` of one value."),
    "oneOf": ("one_of_to_any_of", "Write `anyOf`, with branches that exclude each other."),
    "allOf": ("merge_all_of", "Merge the members into one schema."),
    "$ref": ("inline_reference", "Write the definition out in place."),
    "prefixItems": ("spread_tuple", "Use one `items` schema and describe the positions."),
    "exclusiveMinimum": ("inclusive_bound", "Use `minimum`."),
    "exclusiveMaximum": ("inclusive_bound", "Use `maximum`."),
}
_DESCRIBE = ("describe", "Say it in the description, and check the answer yourself.")


def finding_for(rule: Rule, hit: Hit, at: str = "", line: int = 0) -> Finding:
    wording = _wording(rule, hit.fields.get("keyword"))
    message, fix, errors = wording.message, wording.fix, wording.errors
    for name, blank in wording.blanks:
        text = str(hit.fields[name])[:_LONGEST_FIELD]
        message, fix = message.replace(blank, text), fix.replace(blank, text)
        if errors:
            literal = text if text.isidentifier() else re.escape(text)
            errors = tuple([error.replace(blank, literal) for error in errors])
    remedy = remedy_for(rule, hit)
    lost = tuple([at + place for place in hit.lost]) if at else hit.lost
    return Finding(rule.id, rule.effect, at + hit.pointer, line, message, rule.evidence, fix, errors, remedy, lost)


def remedy_for(rule: Rule, hit: Hit) -> str:
    if hit.mend:
        return rule.remedy or "mend"
    return _wording(rule, hit.fields.get("keyword")).remedy if hit.fixable else ""


def change_for(rule: Rule, hit: Hit) -> str:
    """What the hit's mend did, and what that means."""
    return _FIELD.sub(lambda blank: str(hit.fields[blank[1]])[:_LONGEST_FIELD], rule.repaired)


class _Wording(NamedTuple):
    message: str
    fix: str
    errors: tuple[str, ...]
    remedy: str
    blanks: list[tuple[str, str]]  # each field's name, and what stands for it in the sentences


@lru_cache(maxsize=4096)
def _wording(rule: Rule, keyword: str | None) -> _Wording:
    """The sentences for one keyword. A blank is marked with a lone surrogate, which no document can hold."""
    remedy, fix = rule.remedy, rule.fix
    if remedy == "stand_in":
        remedy, fix = _STAND_INS.get(keyword or "", _DESCRIBE)
    elif remedy == "describe":
        fix = fix or _DESCRIBE[1]
    known = {"limit": f"{rule.limit:,}"} | ({} if keyword is None else {"keyword": keyword[:_LONGEST_FIELD]})
    blanks: dict[str, str] = {}

    def filled(text: str, escape: Callable[[str], str] = str) -> str:
        return _FIELD.sub(
            lambda at: escape(known[at[1]]) if at[1] in known else blanks.setdefault(at[1], f"\ud800{at[0]}"), text
        )

    errors = tuple(filled(error, re.escape) for error in rule.errors)
    return _Wording(filled(rule.message), filled(fix), errors, remedy, list(blanks.items()))
