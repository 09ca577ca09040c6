"""The doctor's findings: worst first, repeats grouped, notes folded."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from components.shared.views.basics import NOTHING, count, fold, heading, join, notice, quiet, sentence, stack, tag
from components.shared.views.source import marked_lines
from schemalab.doctor.diagnose import Group, group
from schemalab.doctor.finding import Finding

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
    if findings and (explanation.error_message or findings[0].effect != "note"):
        first, *findings = findings
        parts += [heading("Likeliest cause"), _group(Group(first.rule, first.effect, [first]), is_open=True)]
        parts += [marked_lines(lines, {first.line}), heading("Also found") if findings else NOTHING]
    elif not explanation.error_message and not rejections_only:
        parts.append(notice("No known rule rejects, ignores or changes this request.", "good"))
    return stack([*parts, findings_list(findings)])


def _group(repeats: Group, is_open: bool = False) -> Markup:
    first, *others = sorted(repeats.findings, key=lambda finding: finding.line)
    listed = join(Markup("<li>{}</li>").format(_placed(finding)) for finding in others[:_MOST_REPEATS])
    return Markup(
        '<details class="finding"{}><summary>{} {}{}</summary>{}<div>{}</div><div class="quiet">{} · {}</div></details>'
    ).format(
        " open" if is_open else "",
        tag(first.effect, first.effect),
        _placed(first),
        Markup(' <span class="quiet">and {} more</span>').format(len(others)) if others else "",
        Markup("<ul>{}</ul>").format(listed) if others else "",
        Markup("<b>Fix:</b> {}").format(sentence(first.fix)) if first.fix else "",
        first.rule,
        first.evidence,
    )


def _placed(finding: Finding) -> Markup:
    line = Markup("<b>Line {}:</b> ").format(finding.line) if finding.line else NOTHING
    return line + sentence(finding.message)
