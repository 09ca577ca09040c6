"""The doctor's findings: worst first, repeats grouped, notes folded."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from markupsafe import Markup

from components.shared.views.basics import (
    NOTHING,
    fold,
    heading,
    join,
    notice,
    preformatted,
    quiet,
    sentence,
    stack,
    tag,
)
from components.shared.views.source import marked_lines
from schemalab.doctor.diagnose import Group, group
from schemalab.doctor.finding import Finding
from schemalab.text.plural import count

if TYPE_CHECKING:
    from schemalab.doctor.request import Explanation

_MOST_REPEATS = 20


def findings_list(findings: Sequence[Finding], all_clear: str = "", *, is_open: bool = False) -> Markup:
    groups = group(findings)
    loud = [_group(each, is_open) for each in groups if each.effect != "note"]
    notes = [_group(each) for each in groups if each.effect == "note"]
    return stack(
        [
            *loud,
            quiet(f"✓ {all_clear}") if all_clear and not loud else NOTHING,
            fold(count(len(notes), "note"), stack(notes)) if notes else NOTHING,
        ]
    )


def causes_view(explanation: "Explanation", lines: list[str], *, rejections_only: bool = False) -> Markup:
    """The likeliest cause on its line of the request, then the others."""
    findings = [each for each in explanation.findings if each.effect == "rejected" or not rejections_only]
    unknown = "We do not recognise this error. Shrinking can find the part of the request that causes it."
    parts = [] if explanation.recognised else [notice(unknown, "warn")]
    # A note that has an error's wording is about a refusal that we cannot be sure of.
    if findings and (explanation.error_message or findings[0].effect != "note" or findings[0].errors):
        first, *findings = findings
        is_suspect = first.effect == "note" and not explanation.error_message
        parts += [heading("Possible cause" if is_suspect else "Likeliest cause")]
        parts += [_group(Group(first.rule, first.effect, [first]), is_open=True)]
        parts += [
            marked_lines(lines, {first.line}) if lines else NOTHING,
            heading("Also found") if findings else NOTHING,
        ]
    elif not explanation.error_message and not rejections_only:
        parts.append(notice("No known rule rejects, ignores or changes this request.", "good"))
    return stack([*parts, findings_list(findings)])


def _group(repeats: Group, is_open: bool = False) -> Markup:
    """Each piece of advice follows the findings that it is for."""
    first, *others = ordered = sorted(repeats.findings, key=lambda finding: finding.line)
    by_advice: dict[tuple[str, str], list[Finding]] = {}
    for finding in ordered:
        by_advice.setdefault((finding.fix, finding.lines), []).append(finding)
    by_advice[first.fix, first.lines].remove(first)  # it is the summary
    return Markup(
        '<details class="finding"{}><summary>{} {}{}</summary>{}<div class="quiet">{} · {}</div></details>'
    ).format(
        " open" if is_open else "",
        tag(first.effect, first.effect),
        _placed(first),
        Markup(' <span class="quiet">and {} more</span>').format(len(others)) if others else "",
        join(_advised(findings, *advice) for advice, findings in islice(by_advice.items(), _MOST_REPEATS)),
        first.rule,
        first.evidence,
    )


def _advised(findings: list[Finding], fix: str, code: str) -> Markup:
    lines = [_placed(finding) for finding in findings[:_MOST_REPEATS]]
    lines += [quiet(f"and {len(findings) - len(lines):,} more")] if len(findings) > len(lines) else []
    listed = Markup("<ul>{}</ul>").format(join(Markup("<li>{}</li>").format(line) for line in lines))
    advice = Markup("<div><b>Fix:</b> {}</div>").format(sentence(fix))
    to_write = Markup("<div>{}</div>").format(preformatted(code))
    return join([listed if lines else NOTHING, advice if fix else NOTHING, to_write if code else NOTHING])


def _placed(finding: Finding) -> Markup:
    line = Markup("<b>Line {}:</b> ").format(finding.line) if finding.line else NOTHING
    field = Markup("<code>{}</code>: ").format(finding.field) if finding.field and finding.pointer else NOTHING
    return line + field + sentence(finding.message)
