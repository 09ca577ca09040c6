"""Findings for people, laid out like a compiler's messages."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from schemalab.cli.console import FAULT_FOUND, FINE, printable, say
from schemalab.doctor.diagnose import attributed, group, target_name
from schemalab.doctor.finding import EFFECTS, Finding
from schemalab.providers import Target
from schemalab.text import folding, jsontext, pointer
from schemalab.text.document import Document, Source
from schemalab.text.plural import plural

if TYPE_CHECKING:
    from schemalab.doctor.witness import Witness

_STYLES: dict[str, dict[str, Any]] = {
    "rejected": {"fg": "red", "bold": True},
    "ignored": {"fg": "yellow", "bold": True},
    "changed": {"fg": "yellow", "bold": True},
    "note": {"fg": "cyan"},
    "aside": {"dim": True},
    "summary": {"bold": True},
    "": {},
}
_WIDTH = 110
_SHOWN_IN_FULL = 3
_REPEATS_NAMED = 12

_Line = tuple[str, str]  # its text and its style


def print_findings(
    file: str,
    document: Document,
    findings: Iterable[Finding],
    *,
    witnesses: "Mapping[Finding, Witness] | None" = None,
    err: bool = False,
    keep_order: bool = False,
    summary: str = "",
) -> None:
    """Worst first, unless `keep_order`. Notes are brief, and so are the later repeats of a rule."""
    lines: list[_Line] = []
    for batch in [[finding] for finding in findings] if keep_order else [each.findings for each in group(findings)]:
        if batch[0].effect == "note" and not keep_order:
            lines += _notes(file, batch)
            continue
        for index, finding in enumerate(batch):
            witness = witnesses.get(finding) if witnesses else None
            if index < _SHOWN_IN_FULL or witness:
                lines += _in_full(file, document, finding, witness.sentence if witness else "", is_first=not index)
            else:
                lines.append((f"{_heading(file, finding)} at {finding.field or finding.pointer}", finding.effect))
    if summary:
        lines.append((summary, "summary"))
    for text, style in lines:
        say(one_line(text), err=err, **_STYLES[style])


def findings_as_json(
    found: Mapping[Target, list[Finding]], witnesses: "Mapping[Target, Mapping[Finding, Witness]] | None" = None
) -> list[dict[str, Any]]:
    """Worst first."""
    listed = []
    for target, findings in found.items():
        proofs = witnesses[target] if witnesses else {}
        listed += [
            attributed(finding, target, found).as_json()
            | ({"witness": proofs[finding].value} if finding in proofs else {})
            for finding in findings
        ]
    return sorted(listed, key=lambda fields: EFFECTS.index(fields["effect"]))


def by_target(shown: dict[Target, dict[str, Any]]) -> dict[str, Any]:
    """Of several targets, each field holds a value for each of them."""
    if len(shown) == 1:
        return next(iter(shown.values()))
    merged: dict[str, Any] = {}
    for target, fields in shown.items():
        for field, value in fields.items():
            merged.setdefault(field, {})[target_name(target, shown)] = value
    return merged


def print_route(file: str, sentence: str, *, err: bool = False) -> None:
    if sentence:
        say(one_line(f"{file}: {sentence}"), err=err, dim=True)


def status_of(found: Mapping[Target, list[Finding]]) -> int:
    is_rejected = any(finding.effect == "rejected" for findings in found.values() for finding in findings)
    return FAULT_FOUND if is_rejected else FINE


def print_json(value: Any) -> None:
    """Characters that could drive a terminal get JSON's own escapes, so that the output still parses."""
    text = jsontext.pretty(value)
    say(re.sub(r"[^\n -~]", lambda at: at[0] if printable(at[0]) == at[0] else json.dumps(at[0])[1:-1], text))


def one_line(text: str) -> str:
    """A name with a line break in it must not pass for a message of ours."""
    return text.replace("\n", "\\n")


def tally(findings: Iterable[Finding]) -> str:
    effects = [finding.effect for finding in findings]
    found = [(effects.count(effect), effect) for effect in EFFECTS if effect in effects]
    named = [f"{number} {plural(number, effect) if effect == 'note' else effect}" for number, effect in found]
    return ", ".join(named) or "no findings"


def _heading(file: str, finding: Finding) -> str:
    where = f"{finding.file or file}:{finding.line}" if finding.line else file
    return f"{where}: {finding.effect}: {finding.message} [{finding.rule}]"


def _in_full(file: str, document: Document, finding: Finding, witness: str, *, is_first: bool) -> list[_Line]:
    lines = [(_heading(file, finding), finding.effect), *_source(document, finding)]
    for label, text in (("field", finding.field), ("at", finding.pointer), ("witness", witness), ("fix", finding.fix)):
        if text:
            lines.append((f"      = {label}: {text}", ""))
    lines += [(f"      | {line}", "") for line in finding.lines.splitlines()]
    if is_first:
        lines.append((f"      = evidence: {finding.evidence}", "aside"))
    return lines


def _notes(file: str, notes: list[Finding]) -> Iterator[_Line]:
    by_message: dict[str, list[Finding]] = {}
    for note in notes:
        by_message.setdefault(note.message, []).append(note)
    for first, *repeats in by_message.values():
        yield _heading(file, first), "note"
        if repeats:
            lines = list(dict.fromkeys([str(repeat.line) for repeat in repeats]))
            more = ", …" if len(lines) > _REPEATS_NAMED else ""
            named = f"{plural(len(lines), 'line')} {', '.join(lines[:_REPEATS_NAMED])}{more}"
            yield f"      = {len(repeats)} more on {named}", "aside"


def _source(document: Document, finding: Finding) -> list[_Line]:
    """The line, with the key underlined. Of a long line, the part around the key; nothing if that is not certain."""
    if isinstance(document, Source) and finding.file not in ("", document.file):
        return []
    text = document.source_lines[finding.line - 1] if 0 < finding.line <= len(document.source_lines) else ""
    text = folding.fold_pasted(text)
    if not 0 < len(text) <= 100 * _WIDTH:
        return []
    text = printable(text.strip().replace("\t", " "))
    start, end = _key_span(text, finding.pointer)
    if len(text) > _WIDTH and not end:
        return []
    left = max(0, start - _WIDTH // 3) if len(text) > _WIDTH else 0
    lines = [(f"{finding.line:>5} | {text[left : left + _WIDTH]}", "")]
    return (
        [*lines, (f"      | {' ' * (start - left)}{'^' * min(end - start, _WIDTH)}", finding.effect)] if end else lines
    )


def _key_span(text: str, place: str) -> tuple[int, int]:
    key = pointer.last(place)
    for quote in ('"', "'", "") if key else ():
        if count := text.count(written := f"{quote}{key}{quote}:"):
            start = text.find(written)
            return (start, start + len(written) - 1) if count == 1 else (0, 0)
    return 0, 0
