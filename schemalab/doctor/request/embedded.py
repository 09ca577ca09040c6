"""The findings on a script's classes and Zod schemas: what the SDK's helper does to them, and advice in their terms."""

from msgspec.structs import replace

from schemalab.doctor.advice import advised
from schemalab.doctor.diagnose import in_source
from schemalab.doctor.finding import Finding
from schemalab.doctor.helpers import Sent
from schemalab.importers.sdk_code.script import Embedded, Script
from schemalab.text import pointer


def with_helper_findings(findings: list[Finding], script: Script) -> list[Finding]:
    """Where a helper raises, nothing is sent, so what the server would say of that same line is left out."""
    own = [
        replace(finding, pointer=place + finding.pointer)
        for place, (_, helped) in script.embedded.items()
        if isinstance(helped, Sent)
        for finding in helped.findings
    ]
    raised = {finding.line for finding in own if finding.effect == "rejected"}
    schemas = tuple(script.embedded)
    return own + [each for each in findings if not (each.line in raised and each.pointer.startswith(schemas))]


def in_source_terms(findings: list[Finding], script: Script) -> list[Finding]:
    """In the same order, and with the same pointers, which are into the body."""
    told: dict[Finding, Finding] = {}
    for place, embedded in script.embedded.items():
        own = [each for each in findings if embedded.source.origins and pointer.is_within(each.pointer, place)]
        written = [_as_written(each, place, embedded) for each in own]
        for before, after in zip(own, advised(embedded.source, written), strict=True):
            told[before] = replace(after, pointer=before.pointer, lost=before.lost)
    return [told.get(each, each) for each in findings]


def _as_written(finding: Finding, place: str, embedded: Embedded) -> Finding:
    source, helped = embedded
    inner = finding.pointer.removeprefix(place)
    inner = helped.written_pointer(inner) if helped and not finding.rule.startswith("helper.") else inner
    return in_source(replace(finding, pointer=inner, line=source.line(inner)), source)
