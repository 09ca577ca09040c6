"""One schema for several targets: the fixes of each in turn, until none has any left to make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

from msgspec import structs

from schemalab.doctor.diagnose import diagnose, in_source
from schemalab.doctor.finding import EFFECTS, Finding, Role
from schemalab.doctor.fix import Fix, Fixed, fix
from schemalab.doctor.fix.restore import Restored
from schemalab.providers import Target
from schemalab.text import pointer
from schemalab.text.document import Document, Source

_MAX_TURNS = 4  # of each target; where that is too few, one undoes the work of another


@dataclass(frozen=True)
class Portable:
    value: Any
    steps: tuple[Fixed, ...]  # each starts from the value of the one before
    findings: dict[Target, list[Finding]]  # what remains

    @property
    def fixes(self) -> list[Fix]:
        """They all point into the input as written."""
        fixes: list[Fix] = []
        for step in reversed(self.steps):
            fixes = step.fixes + [replace(later, pointer=step.origin_of(later.pointer)) for later in fixes]
        return fixes

    def origin_of(self, place: str) -> str:
        """The pointer into the input that a pointer into `value` comes from."""
        for step in reversed(self.steps):
            place = step.origin_of(place)
        return place

    def restore(self, answer: Any, tool: str = "") -> Any:
        for step in reversed(self.steps):
            answer, tool = step.restore(answer, tool), step.renamed_tools.get(tool, tool)
        return answer

    def map_back(self, answer: Any, tool: str = "") -> Restored:
        """It stops at a step that cannot be undone."""
        for step in reversed(self.steps):
            restored = step.map_back(answer, tool)
            if restored.problems:
                return restored
            answer, tool = restored.value, step.renamed_tools.get(tool, tool)
        return Restored(answer)

    def mappings(self, tool: str = "") -> list[dict[str, Any]]:
        """Of the steps that reshape answers, in the order to undo them."""
        found = []
        for step in reversed(self.steps):
            found.append(step.mapping(tool))
            tool = step.renamed_tools.get(tool, tool)
        return [mapping for mapping in found if mapping]


def fix_for_all(
    document: Document, targets: Sequence[Target], *, role: Role | None = None, strict: bool | None = None
) -> Portable:
    """A keyword that one target needs is kept, though another ignores it.

    For source code the result is a schema to send as it is, and what remains stands on the lines of that code.
    """
    if not isinstance(document, Source):
        return _fixed_in_turn(document, targets, role, strict)
    fixed = _fixed_in_turn(Document.of(document.value), targets, role, strict)

    def placed(finding: Finding) -> Finding:
        place = fixed.origin_of(finding.pointer)
        written = in_source(structs.replace(finding, pointer=place, line=document.line(place)), document)
        return structs.replace(written, pointer=finding.pointer)

    return replace(fixed, findings={target: list(map(placed, found)) for target, found in fixed.findings.items()})


def _fixed_in_turn(document: Document, targets: Sequence[Target], role: Role | None, strict: bool | None) -> Portable:
    def take_turns(spared: frozenset[tuple[str, str]]) -> tuple[list[Fixed], bool]:
        """The steps, and whether they came to rest."""
        steps = [fix(document, targets[0], role=role, strict=strict, spared=spared)]
        content = 1  # how many targets in a row have nothing more to change
        for target in islice(cycle(targets), 1, _MAX_TURNS * len(targets)):
            if content == len(targets):
                break
            steps.append(fix(Document.of(steps[-1].value), target, role=role, strict=strict, spared=spared))
            content = 1 if steps[-1].fixes else content + 1
        return steps, content == len(targets)

    def after(steps: list[Fixed]) -> Portable:
        result = Document.of(steps[-1].value)
        findings = {target: diagnose(result, target, role=role, strict=strict).findings for target in targets}
        return Portable(result.value, tuple(step for step in steps if step.fixes), findings)

    steps, is_at_rest = take_turns(frozenset())
    if not is_at_rest:
        undone = (each for step in steps[-len(targets) :] for each in step.fixes)
        steps, is_at_rest = take_turns(frozenset((each.rule, pointer.last(each.pointer)) for each in undone))
    # Where one target rejects what another needs, stop at the step that leaves the least wrong.
    return after(steps) if is_at_rest else min((after(steps[: last + 1]) for last in range(len(steps))), key=_harm)


def _harm(portable: Portable) -> list[int]:
    effects = [finding.effect for findings in portable.findings.values() for finding in findings]
    return [effects.count(effect) for effect in EFFECTS]
