"""Everything that can be said of a request before its error is read."""

from collections.abc import Iterable

from msgspec.structs import replace

from schemalab import wire
from schemalab.conversation.task import Output
from schemalab.doctor.diagnose import diagnose, diagnose_settings, diagnose_tools
from schemalab.doctor.finding import Finding, Measurement
from schemalab.doctor.request.faults import Fault
from schemalab.doctor.request.fields import field_faults
from schemalab.doctor.request.history import history_faults
from schemalab.doctor.request.layout import FORMAT_PLACES, Layout
from schemalab.doctor.request.pairs import pair_faults
from schemalab.doctor.request.spellings import spelling_faults
from schemalab.text.document import Document


def request_faults(layout: Layout) -> list[Fault]:
    """Outermost first, which is the order in which servers check and in which repairs are safe."""
    return [*field_faults(layout), *spelling_faults(layout), *history_faults(layout), *pair_faults(layout)]


def setting_findings(layout: Layout, measured: Iterable[Measurement] = ()) -> list[Finding]:
    """Their lines are 0. Only a format that stands where the endpoint reads it counts as asked for."""
    target = layout.target
    own = [found for found in layout.formats if found.pointer == FORMAT_PLACES[layout.endpoint]]
    is_read = own and layout.endpoint not in target.facts.wire.schema_as_tool
    body = {key: value for key, value in layout.body.items() if key not in ("messages", "input", "output_format")}
    task = replace(
        wire.read_request(wire.Request(layout.endpoint, body)), output=own[0].output(target) if is_read else Output()
    )
    return diagnose_settings(task, target, measured=measured)


def schema_findings(document: Document, layout: Layout, measured: Iterable[Measurement] = ()) -> list[Finding]:
    target, findings = layout.target, []
    for found in layout.formats:
        if at := found.schema_pointer:
            strict = found.output(target).strict
            findings += diagnose(document, target, role="output", strict=strict, at=at, measured=measured).findings
    if layout.tools:
        findings += diagnose_tools(document, layout.tools, target, measured=measured).findings
    return findings
