"""What a probe measured on this connection, weighed against what is documented."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from schemalab.doctor.finding import Finding, Measurement


class Probed(NamedTuple):
    """A place that uses a feature which was measured."""

    measurement: Measurement
    subject: str  # the feature, in words
    place: str
    line: int = 0


def latest(measured: Iterable[Measurement], endpoint: str) -> dict[str, Measurement]:
    """By feature, the newest conclusive measurement."""
    here = (found for found in measured if found.endpoint == endpoint and found.result != "inconclusive")
    return {found.feature: found for found in sorted(here, key=lambda found: found.date)}


def weighed(findings: list[Finding], probed: Mapping[str, Probed], general: Container[str]) -> list[Finding]:
    """One finding for each place in `probed`, whether the record and the measurement agree or not.

    A probe tries one plain use of a feature, so it can overrule only the `general` rules, which are about every use.
    """
    kept, said = [], set()
    for finding in findings:
        if finding.effect != "note" and (probe := probed.get(finding.pointer)):
            if probe.measurement.result == ("ignored" if finding.effect == "changed" else finding.effect):
                said.add(finding.pointer)
                finding = replace(finding, evidence=f"{_evidence(probe.measurement)}; also {finding.evidence}")
            elif finding.rule in general and finding.effect != "changed":
                said.add(finding.pointer)
                finding = _overruled(finding, probe)
        kept.append(finding)
    unsaid = (probe for place, probe in probed.items() if place not in said)
    return [_finding_from(probe) for probe in unsaid if probe.measurement.result != "enforced"] + kept


def _finding_from(probe: Probed) -> Finding:
    rule, evidence = f"measured.{probe.measurement.feature}", _evidence(probe.measurement)
    if probe.measurement.result == "rejected":
        message = f"When probed, this server refused a request with {probe.subject}."
        return Finding(rule, "rejected", probe.place, probe.line, message, evidence)
    message = f"When probed, this server accepted {probe.subject} and did not obey it."
    return Finding(rule, "ignored", probe.place, probe.line, message, evidence, lost=(probe.place,))


def _overruled(finding: Finding, probe: Probed) -> Finding:
    evidence = f"{_evidence(probe.measurement)}; against {finding.evidence}"
    if probe.measurement.result != "enforced":
        return replace(
            _finding_from(probe), rule=finding.rule, evidence=evidence, fix=finding.fix, remedy=finding.remedy
        )
    message = f"A probe found this enforced here, against what we had on record: {finding.message}"
    return replace(finding, effect="note", message=message, evidence=evidence, fix="", remedy="", lost=())


def _evidence(measurement: Measurement) -> str:
    return f"measured here: {measurement.feature} on {measurement.endpoint} ({measurement.date})"
