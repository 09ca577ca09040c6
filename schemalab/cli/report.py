"""Findings for people, laid out like a compiler's messages."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from schemalab import pointer
from schemalab.cli.console import say
from schemalab.doctor.diagnose import group
from schemalab.doctor.finding import EFFECTS, Finding
from schemalab.document import Document

if TYPE_CHECKING:
    from schemalab.doctor.witness import Witness

_COLOURS = {"rejected": "red", "ignored": "yellow", "changed": "yellow", "note": "cyan"}
_WIDTH = 110
_REPEATS_NAMED = 12


def print_findings(
    file: str,
    document: Document,
    findings: Iterable[Finding],
    *,
    witnesses: "Mapping[Finding, Witness] | None" = None,
    err: bool = False,
    keep_order: bool = False,
) -> None:
    """Worst first, unless `keep_order`. Notes are brief, and the repeats of one are gathered on a line."""
    findings = list(findings)
    batches = [[finding] for finding in findings] if keep_order else [each.findings for each in group(findings)]
    for batch in batches:
        if batch[0].effect == "note" and not keep_order:
            _print_notes(file, batch, err)
            continue
        for finding in batch:
            _print_heading(file, finding, err)
            _print_source(document, finding, err)
            witness = (witnesses or {}).get(finding)
            details = {
                "at": finding.pointer,
                "witness": witness.sentence if witness else "",
                "fix": finding.fix,
                "evidence": finding.evidence if finding is batch[0] else "",
            }
            for label, text in details.items():
                if text:
                    say(f"      = {label}: {_one_line(text)}", err=err, dim=label == "evidence")


def tally(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.effect for finding in findings)
    named = (
        f"{counts[effect]} {effect}{'s' * (effect == 'note' and counts[effect] > 1)}"
        for effect in EFFECTS
        if counts[effect]
    )
    return ", ".join(named) or "no findings"


def _print_heading(file: str, finding: Finding, err: bool) -> None:
    say(f"{file}:{finding.line}: " if finding.line else f"{file}: ", err=err, newline=False, bold=True)
    say(f"{finding.effect}: ", err=err, newline=False, bold=True, fg=_COLOURS[finding.effect])
    say(f"{_one_line(finding.message)} [{finding.rule}]", err=err)


def _print_notes(file: str, notes: list[Finding], err: bool) -> None:
    by_message: dict[str, list[Finding]] = {}
    for note in notes:
        by_message.setdefault(note.message, []).append(note)
    for first, *repeats in by_message.values():
        _print_heading(file, first, err)
        if repeats:
            lines = list(dict.fromkeys(str(repeat.line) for repeat in repeats))
            more = ", …" if len(lines) > _REPEATS_NAMED else ""
            named = f"line{'s' * (len(lines) > 1)} {', '.join(lines[:_REPEATS_NAMED])}{more}"
            say(f"      = {len(repeats)} more on {named}", err=err, dim=True)


def _print_source(document: Document, finding: Finding, err: bool) -> None:
    """The line, with the key underlined. Of a long line, the part around the key; nothing if that is not certain."""
    if not 0 < finding.line <= len(document.source_lines):
        return
    text = document.source_lines[finding.line - 1]
    if len(text) > 100 * _WIDTH:
        return
    text = text.strip().replace("\t", " ")
    key = (pointer.split(finding.pointer) or [""])[-1]
    spans = (
        [match.span() for match in re.finditer(rf"""(?<![\w$])(["']?){re.escape(key)}\1(?=\s*:)""", text)]
        if key
        else []
    )
    start, end = spans[0] if len(spans) == 1 else (0, 0)
    if len(text) > _WIDTH and not end:
        return
    left = max(0, start - _WIDTH // 3) if len(text) > _WIDTH else 0
    say(f"{finding.line:>5} | {text[left : left + _WIDTH]}", err=err)
    if end:
        say(f"      | {' ' * (start - left)}{'^' * min(end - start, _WIDTH)}", err=err, fg=_COLOURS[finding.effect])


def _one_line(text: str) -> str:
    return text.replace("\n", "\\n")
