"""What a server advertises, what is documented and what was measured, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from schemalab import providers, wire
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.body import diagnose_settings, schema_findings
from schemalab.doctor.finding import Finding, Measurement
from schemalab.probe.cases import FEATURES, KEYWORD, can_be_asked, case_for
from schemalab.providers import Capabilities, Target
from schemalab.text import pointer
from schemalab.text.document import Document

_CAPABILITIES = {
    "json_object": "json_object",
    "json_schema": "json_schema",
    "tools": "tools",
    "tool_choice_auto": "tools",
    "tool_choice_required": "forced_choice",
    "tool_choice_named": "forced_choice",
}


@dataclass(frozen=True)
class Row:
    """`advertised` is yes or no, and the other two are results. Each is "" where nothing is known."""

    feature: str
    endpoint: Endpoint
    advertised: str
    documented: str
    measured: str

    @property
    def disagrees(self) -> bool:
        results = {self.documented, self.measured} - {"", "inconclusive"}
        is_belied = any((result == "enforced") != (self.advertised == "yes") for result in results)
        return len(results) > 1 or (bool(self.advertised) and is_belied)


def grid(provider: str, model: str, reported: Capabilities, measurements: Iterable[Measurement]) -> list[Row]:
    """A row for each feature, on each endpoint that the provider has or that was measured."""
    # The newest conclusive measurement stands.
    ranked = sorted(measurements, key=lambda each: (each.result != "inconclusive", each.date))
    results = {(each.feature, each.endpoint): each.result for each in ranked}
    known = {*providers.load(provider).endpoints, *(endpoint for _, endpoint in results)}
    return [
        Row(
            feature,
            endpoint,
            _advertised(feature, endpoint, reported),
            _documented(feature, providers.target(provider, model, endpoint)),
            results.get((feature, endpoint), ""),
        )
        for feature in FEATURES
        for endpoint in providers.ENDPOINTS
        if endpoint in known
    ]


def _advertised(feature: str, endpoint: Endpoint, reported: Capabilities) -> str:
    is_listed = feature in _CAPABILITIES and can_be_asked(feature, endpoint)
    flag = getattr(reported, _CAPABILITIES[feature]) if is_listed else None
    return "" if flag is None else "yes" if flag else "no"


@lru_cache(maxsize=2048)
def _documented(feature: str, target: Target) -> str:
    """What the doctor expects of the very request that the probe sends."""
    if target.endpoint not in target.facts.endpoints or not can_be_asked(feature, target.endpoint):
        return ""
    if feature == "parallel_calls":  # a server may ignore the switch in its trial and make such calls all the same
        return ""
    trial = case_for(feature, target).trial
    layout, findings = wire.layout_of(wire.encode(trial, target).body, target), diagnose_settings(trial, target)
    is_keyword = feature.startswith(KEYWORD)
    if is_keyword:
        if any(finding.effect == "rejected" for finding in findings):
            return ""  # no schema gets as far as its keywords
        findings = [finding for finding in findings if finding.pointer != layout.choice_place]
        findings += _keyword_findings(feature.removeprefix(KEYWORD), layout)
    if effects := {finding.effect for finding in findings} & {"rejected", "ignored"}:
        return "rejected" if "rejected" in effects else "ignored"
    if is_keyword and any(finding.evidence.startswith("sources conflict") for finding in findings):
        return ""
    capability = "json_schema" if is_keyword else _CAPABILITIES.get(feature)
    if capability == "json_schema" and target.endpoint in target.facts.wire.schema_as_tool:
        capability = "tools"
    return "enforced" if capability and target.supports(capability) else ""


def _keyword_findings(keyword: str, layout: wire.Layout) -> list[Finding]:
    """Where a schema travels as text, its findings all point at that text, and only their words name the keyword."""
    return [
        each
        for each in schema_findings(Document.of(layout.body), layout)
        if pointer.last(each.pointer) == keyword or (each.pointer in layout.schema_pointers and keyword in each.message)
    ]
