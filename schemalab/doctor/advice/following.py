"""Follows the advice for one target or several, until none is left to follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from schemalab.doctor.advice import Advice, advice_for
from schemalab.doctor.advice.model import Edit, applied
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.fix import Fix
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_schema, with_root
from schemalab.providers import Target
from schemalab.text.document import Source

_MAX_ROUNDS = 12  # a round changes each field once


@dataclass(frozen=True)
class Followed:
    text: str
    fixes: list[Fix]  # each names its field; their pointers are those of the round that made them
    findings: dict[Target, list[Finding]]  # what remains; their lines are those of `text`


def follow(
    source: Source,
    targets: Sequence[Target],
    *,
    role: Role | None = None,
    strict: bool | None = None,
    only: tuple[str, str] | None = None,
) -> Followed:
    """`only` is the rule and pointer of one finding. It stops where one target's advice would undo another's."""

    def findings_of(source: Source) -> dict[Target, list[Finding]]:
        return {target: diagnose(source, target, role=role, strict=strict).findings for target in targets}

    fixes: list[Fix] = []
    found, seen = findings_of(source), {source.text}
    for _ in range(1 if only else _MAX_ROUNDS):
        wanted = (each for findings in found.values() for each in findings if only in (None, (each.rule, each.pointer)))
        taken = _compatible(advice_for(source, wanted))
        changed = _changed(source, list(taken.values())) if taken else None
        if not changed or changed.text in seen:
            break
        fixes += [
            Fix(each.rule, each.pointer, advice.sentence, advice.meaning, each.field) for each, advice in taken.items()
        ]
        source, found = changed, findings_of(changed)
        seen.add(source.text)
    return Followed(source.text, fixes, found)


def _compatible(offered: dict[Finding, Advice]) -> dict[Finding, Advice]:
    """Advice that would change the same text as another, or add a class of the same name, waits for the next round."""
    taken: dict[Finding, Advice] = {}
    edits: list[Edit] = []
    for finding, advice in offered.items():
        is_named_twice = advice.defines and any(each.defines == advice.defines for each in taken.values())
        overlaps = any(new.start < old.end and old.start < new.end for new in advice.edits for old in edits)
        if advice.edits and not (is_named_twice or overlaps or advice in taken.values()):
            taken[finding] = advice
            edits += advice.edits
    return taken


def _changed(source: Source, taken: list[Advice]) -> Source | None:
    text = applied(source.text, list({edit for advice in taken for edit in advice.edits}))
    root = next((advice.defines for advice in taken if advice.is_new_root), source.root)
    try:
        changed = read_schema(text, root=root)
        if isinstance(changed, Source) and root != source.root and getattr(read_schema(text), "root", "") != root:
            changed = read_schema(with_root(text, root))
    except SchemaLabError:  # an imported class may need more than its own file
        return None
    return replace(changed, uses_helper=source.uses_helper) if isinstance(changed, Source) else None
