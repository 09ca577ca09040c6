"""What `check` found in one file, and the three ways to print it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from schemalab.cli.console import say, say_json
from schemalab.cli.gate import Acceptance, Gate
from schemalab.cli.github import annotate_finding
from schemalab.cli.report import (
    by_target,
    findings_as_json,
    helpers_as_json,
    one_line,
    print_findings,
    print_json,
    print_route,
    tally,
)
from schemalab.conversation.tools import Tool
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Role
from schemalab.providers import Target
from schemalab.text.document import Document, Source
from schemalab.wire.tools import field_among

if TYPE_CHECKING:
    from schemalab.doctor.reception import Reception
    from schemalab.doctor.witness import Witness


@dataclass
class Checked:
    """One file, and what each target makes of it."""

    file: str
    document: Document
    role: Role | None
    strict: bool | None
    live_tools: Sequence[Tool] = ()  # a server's have no file to look a line up in, so its findings name their field
    found: dict[Target, list[Finding]] = field(default_factory=dict)
    accepted: dict[Target, list[Finding]] = field(default_factory=dict)
    witnesses: "dict[Target, Mapping[Finding, Witness]]" = field(default_factory=dict)
    received: dict[Target, dict[str, Any]] = field(default_factory=dict)

    def add(self, target: Target, gate: Gate, *, received: bool, witness: bool) -> None:
        findings = diagnose(self.document, target, role=self.role, strict=self.strict).findings
        if self.live_tools:
            findings = [replace(each, field=field_among(self.live_tools, each.pointer)) for each in findings]
        self.found[target], self.accepted[target] = gate.sort(self.file, findings)
        seen = self._reception(target) if received or witness else None
        self.witnesses[target] = seen.witnesses(self.found[target]) if seen and witness else {}
        self.received[target] = _received(seen) if seen and received else {}

    def _reception(self, target: Target) -> "Reception":
        from schemalab.doctor.reception import reception

        return reception(self.document, target, self.role, self.strict)

    def failing(self, gate: Gate) -> list[Finding]:
        return [finding for findings in self.found.values() for finding in findings if gate.fails(finding)]

    def summary(self, target: Target) -> str:
        accepted = f" ({len(self.accepted[target])} accepted)" if self.accepted[target] else ""
        return f"{self.file}: {tally(self.found[target])} for {target}{accepted}"


def _print_json(checked: Checked, gate: Gate) -> None:
    accepted = findings_as_json(checked.accepted)
    say_json(
        {
            "file": checked.file,
            "findings": findings_as_json(checked.found, checked.witnesses),
            **({"accepted": accepted} if accepted else {}),
            **by_target(checked.received),
            **helpers_as_json(checked.document, checked.found, checked.role, checked.strict),
            **_reading(checked.document),
        }
    )


def _print_text(checked: Checked, gate: Gate) -> None:
    file, document = checked.file, checked.document
    _print_unknowns(file, document)
    for target, findings in checked.found.items():
        print_route(file, document, target, checked.role, checked.strict)
        print_findings(file, document, findings, witnesses=checked.witnesses[target], summary=checked.summary(target))
        _print_received(checked.received[target])
    # A request that would be rejected has to be mended; a loss may be one that the owner can live with.
    if losses := [finding for finding in checked.failing(gate) if finding.effect != "rejected"]:
        say(one_line(f"To let a known finding pass, name it: {Acceptance.of(file, losses[0])}"), dim=True)


def _print_github(checked: Checked, gate: Gate) -> None:
    file = checked.document.file if isinstance(checked.document, Source) and checked.document.file else checked.file
    for target, findings in checked.found.items():
        for finding in findings:
            witness = checked.witnesses[target].get(finding)
            sentence = witness.sentence if witness else ""
            annotate_finding(file, finding, str(target), fails=gate.fails(finding), witness=sentence)
        say(one_line(f"Checked {checked.summary(target)}"))


PRINTERS = {"text": _print_text, "json": _print_json, "github": _print_github}


def _reading(document: Document) -> dict[str, Any]:
    if not isinstance(document, Source):
        return {}
    return {
        "root": document.root,
        "unknowns": [{"line": each.line, "field": each.field, "what": each.what} for each in document.unknowns],
    }


def _print_unknowns(file: str, document: Document) -> None:
    if isinstance(document, Source):
        for each in document.unknowns:
            say(one_line(f"{document.file or file}:{each.line}: not read: {each.field}: {each.what}"), fg="cyan")
        if len(document.roots) > 1 and not file.endswith(f":{document.root}"):
            say(one_line(f"{file}: checking {document.root}; write {file}:NAME for another"), dim=True)


def _print_received(shown: dict[str, Any]) -> None:
    if shown:
        say(f"As received{', folded because it is too large to write out' if 'folded' in shown else ''}:")
        print_json(shown.get("folded", shown["received"]))


def _received(seen: "Reception") -> dict[str, Any]:
    return {"received": None, "folded": seen.folded} if seen.whole is None else {"received": seen.whole}
