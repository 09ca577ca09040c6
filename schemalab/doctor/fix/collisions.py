"""Why no one schema serves several targets: the rules of one whose fixes break a rule of another."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.fix import fix
from schemalab.providers import Target
from schemalab.schema import worktime
from schemalab.text.document import Document, Source


@dataclass(frozen=True)
class Collision:
    """`target` could be served alone, but not once the schema obeys the `other_rules` of `other`."""

    target: Target
    finding: Finding
    other: Target
    other_rules: tuple[str, ...]
    demands: tuple[str, ...]  # what each of those asks for, by its first example

    @property
    def message(self) -> str:
        one, other = self.target.facts.label, self.other.facts.label
        if one == other:
            one, other = str(self.target), str(self.other)
        demands = " ".join(f"{said} [{rule}]" for rule, said in zip(self.other_rules, self.demands, strict=True))
        return (
            f"No one schema serves both {other} and {one}. {other}: {demands} "
            f"Once that is met, {one}: {self.finding.message} [{self.finding.rule}]"
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "targets": [self.other.provider, self.target.provider],
            "rules": [*self.other_rules, self.finding.rule],
            "message": self.message,
        }


@worktime.limited()
def collisions(
    document: Document, left: Mapping[Target, list[Finding]], *, role: Role | None = None, strict: bool | None = None
) -> list[Collision]:
    """`left` is what remains after fixing the document for all of its targets."""
    found: list[Collision] = []
    document = Document.of(document.value) if isinstance(document, Source) else document  # no helper takes part
    with suppress(worktime.TooCostlyError):  # the findings that remain still say what is wrong
        for target, findings in left.items():
            rules = {finding.rule for finding in findings if finding.effect == "rejected"}
            if rules and len(left) > 1:
                alone = fix(document, target, role=role, strict=strict)
                rules -= {finding.rule for finding in alone.findings}
                for other in (each for each in left if rules and each != target):
                    found += _between(Document.of(alone.value), target, rules, other, role, strict)
    return found


def _between(
    served: Document, target: Target, rules: set[str], other: Target, role: Role | None, strict: bool | None
) -> Iterator[Collision]:
    """A rule of `other` is to blame where leaving it unmet changes what `target` says."""

    def objections(value: Any) -> dict[str, list[Finding]]:
        findings = diagnose(Document.of(value), target, role=role, strict=strict).findings
        return {rule: [each for each in findings if each.rule == rule] for rule in sorted(rules)}

    fixed = fix(served, other, role=role, strict=strict)
    broken = objections(fixed.value)
    if not any(broken.values()):
        return
    demands = {each.rule: each.summary for each in reversed(fixed.fixes)}
    demands |= {
        each.rule: each.message
        for each in reversed(diagnose(served, other, role=role, strict=strict).findings)
        if each.rule in demands
    }
    without = {met: objections(fix(served, other, role=role, strict=strict, barred=met).value) for met in demands}
    for rule, findings in broken.items():
        said = [each.message for each in findings]
        blamed = [met for met in sorted(demands) if [each.message for each in without[met][rule]] != said]
        cures = [met for met in blamed if not without[met][rule]]
        if findings and (named := cures or blamed):
            yield Collision(target, findings[0], other, tuple(named), tuple(demands[met] for met in named))
