"""The request in a paste. Of a script's several calls, it is the one most likely to be asked about."""

import re

from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request.explanation import explain
from schemalab.doctor.request.kinds import FROM_ERROR
from schemalab.doctor.request.target import target_for
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile, read_request_files
from schemalab.importers.sdk_code.script import Helped, Role
from schemalab.providers import Target
from schemalab.text.document import Source
from schemalab.wire import layout_of

# A traceback's frame, and the code that it quotes. The SDKs' own frames name lines too.
_FRAME = re.compile(
    r"""^(?!.*(?:site-packages|node_modules)).*?(?:", line |\.[cm]?[jt]sx?:)(\d{1,7})\b""", re.MULTILINE
)


def read_pasted(
    text: str, *, name: str = "", endpoint: Endpoint | None = None, sent_to: str = "", error: str = "", call: int = 0
) -> RequestFile:
    """A body, a curl command or SDK code. `call` counts a script's calls from 1. Raises SchemaLabError."""
    requests = read_request_files(text, name=name, endpoint=endpoint, sent_to=sent_to, helpers=_helped)
    if call > len(requests):
        raise SchemaLabError(f"there is no call {call}: this has {len(requests)}")
    if call or len(requests) == 1:
        return requests[max(call - 1, 0)]
    lines = [int(line) for line in _FRAME.findall(error[:100_000])]
    return max(requests, key=lambda request: _interest(request, error, lines))


def _helped(target: Target, source: Source, role: Role) -> Helped | None:
    from schemalab.doctor.helpers import sent_for

    return sent_for(source, target, role, strict=True)


def _interest(request: RequestFile, error: str, lines: list[int]) -> tuple[int, ...]:
    """The call that the error names, then the one that it fits, the worst, and the one that shows the most."""
    assert request.script
    target, site = target_for(request, error), request.script.call
    explanation, layout = explain(request, target, error), layout_of(request.body, target)
    effects, first = {finding.effect for finding in explanation.findings}, next(iter(explanation.findings), None)
    fits = bool(
        error and first and first.pointer and any(re.search(each, explanation.error_message) for each in first.errors)
    )
    return (
        any(site.line <= line <= site.end_line for line in lines),
        fits,
        bool(first and first.pointer and FROM_ERROR in first.evidence),
        "rejected" in effects,
        bool(effects - {"note"}),
        bool(layout.outputs or layout.tools),
        -len(request.script.computed),
    )
