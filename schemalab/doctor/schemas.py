"""The findings for one schema."""

from collections.abc import Callable, Sequence
from typing import Any

from schemalab.doctor import rules
from schemalab.doctor.facts import Situation
from schemalab.doctor.finding import Finding, Measurement
from schemalab.doctor.keywords import constrains
from schemalab.doctor.measured import Probed, latest, weighed
from schemalab.doctor.rulebook import common_rules
from schemalab.doctor.scan import Hit, Scan
from schemalab.doctor.wording import finding_for
from schemalab.schema.recognise import wrapped_schema
from schemalab.text import pointer


def schema_findings(
    schema: Any,
    situation: Situation,
    at: str = "",
    line: Callable[[str], int] = lambda _: 0,
    measured: Sequence[Measurement] = (),
) -> list[Finding]:
    """In written order. `line` gives the line of a pointer that starts with `at`."""
    if (inner := wrapped_schema(schema)) is not None:
        rule = next(rule for rule in common_rules(situation) if rule.kind == "wrapper")
        found = finding_for(rule, Hit("", inner=inner), at, line(at))
        return [found, *schema_findings(pointer.lookup(schema, inner), situation, at + inner, line, measured)]
    scan = Scan(schema, situation)
    findings = [finding_for(rule, hit, at, line(at + hit.pointer)) for rule, hit in scan.run()]
    if measured and (measurements := latest(measured, situation.endpoint)):
        findings = _with_measurements(findings, scan, measurements, at, line)
    return findings


def without_echoes(findings: list[Finding]) -> list[Finding]:
    """One rule speaks once of a place, and a note adds nothing where something worse is said."""
    loud = {finding.pointer for finding in findings if finding.effect != "note"}
    kept: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        if finding.effect != "note" or finding.pointer not in loud:
            kept.setdefault((finding.rule, finding.pointer), finding)
    return list(kept.values())


def _with_measurements(
    findings: list[Finding], scan: Scan, measurements: dict[str, Measurement], at: str, line: Callable[[str], int]
) -> list[Finding]:
    probed = {}
    for site in scan.visible():
        for keyword in site.node:
            if (measurement := measurements.get(f"keyword:{keyword}")) and constrains(keyword, site.node):
                place = at + site.at(keyword)
                probed[place] = Probed(measurement, f"`{keyword}`", place, line(place))
    return weighed(findings, probed, {rule.id for rule, _ in scan.hits if rule.kind in _ABOUT_EVERY_USE})


_ABOUT_EVERY_USE = tuple(
    check.__name__
    for check in (
        rules.keywords.present,
        rules.keywords.other_constraint,
        rules.rewritten.not_kept,
        rules.rewritten.listed_for_removal,
        rules.rewritten.filtered_out,
    )
)
