"""What a probe measured on this connection, weighed against what is documented."""

from collections.abc import Iterable

from msgspec.structs import replace

from schemalab.doctor.facts import Rule
from schemalab.doctor.finding import Finding, Measurement


def latest(measured: Iterable[Measurement], endpoint: str) -> dict[str, Measurement]:
    """By feature, the newest conclusive measurement."""
    here = (found for found in measured if found.endpoint == endpoint and found.result != "inconclusive")
    return {found.feature: found for found in sorted(here, key=lambda found: found.date)}


def rule_from(measurement: Measurement, subject: str) -> Rule:
    """The rule that an `ignored` or `rejected` measurement stands for."""
    is_rejected = measurement.result == "rejected"
    outcome = "refused a request with {}" if is_rejected else "accepted {} and did not obey it"
    return Rule(
        id=f"measured.{measurement.feature}",
        kind="measured",
        effect="rejected" if is_rejected else "ignored",
        basis="measured",
        message=f"When probed, this server {outcome.format(subject)}.",
        evidence=_evidence(measurement),
    )


def overruled(finding: Finding, measurement: Measurement) -> Finding:
    """A documented loss that was measured not to happen."""
    message = f"A probe found this enforced here, against what we had on record: {finding.message}"
    evidence = f"{_evidence(measurement)}; against {finding.evidence}"
    return replace(finding, effect="note", message=message, evidence=evidence, fix="", remedy="", lost=())


def _evidence(measurement: Measurement) -> str:
    return f"measured here: {measurement.feature} on {measurement.endpoint} ({measurement.date})"
