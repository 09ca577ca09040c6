"""A rule and a place where it holds -> a finding."""

import re
from functools import lru_cache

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
    fields = tuple((name, str(value)[:_LONGEST_FIELD]) for name, value in hit.fields.items())
    message, fix, remedy, errors = _sentences(rule, fields)
    remedy = remedy if hit.fixable else ""
    lost = tuple(at + place for place in hit.lost)
    return Finding(rule.id, rule.effect, at + hit.pointer, line, message, rule.evidence, fix, errors, remedy, lost)


@lru_cache(maxsize=4096)
def _sentences(rule: Rule, named: tuple[tuple[str, str], ...]) -> tuple[str, str, str, tuple[str, ...]]:
    fields = dict(named, limit=f"{rule.limit:,}")
    remedy, fix = rule.remedy, rule.fix
    if remedy == "stand_in":
        remedy, fix = _STAND_INS.get(fields["keyword"], _DESCRIBE)
    elif remedy == "describe":
        fix = fix or _DESCRIBE[1]

    def filled(text: str) -> str:
        return _FIELD.sub(lambda field: fields.get(field[1], field[0]), text)

    errors = tuple(_FIELD.sub(lambda field: re.escape(fields[field[1]]), error) for error in rule.errors)
    return filled(rule.message), filled(fix), remedy, errors
