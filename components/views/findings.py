"""The doctor's findings: worst first, repeats grouped, notes folded."""

from collections.abc import Sequence

from markupsafe import Markup

from components.views.basics import NOTHING, count, fold, join, quiet, sentence, stack, tag
from schemalab.doctor.diagnose import Group, group
from schemalab.doctor.finding import Finding

_MOST_REPEATS = 20


def findings_list(findings: Sequence[Finding], all_clear: str = "") -> Markup:
    groups = group(findings)
    loud = [_group(each) for each in groups if each.effect != "note"]
    notes = [_group(each) for each in groups if each.effect == "note"]
    return stack(
        [
            *loud,
            quiet(f"✓ {all_clear}") if all_clear and not loud else NOTHING,
            fold(count(len(notes), "note"), stack(notes)) if notes else NOTHING,
        ]
    )


def finding_view(finding: Finding, *, is_open: bool = False) -> Markup:
    return _group(Group(finding.rule, finding.effect, [finding]), is_open)


def _group(repeats: Group, is_open: bool = False) -> Markup:
    first, *others = repeats.findings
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
