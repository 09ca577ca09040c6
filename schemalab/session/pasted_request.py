"""Which provider and format the Doctor takes a pasted request to have.

What the user chose beats what we know of that very request, which beats what its text shows.
Each holds only for the requests that fit its basis.
"""

from dataclasses import replace

from schemalab import providers, wire
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile, read_request_file
from schemalab.providers import Target
from schemalab.session.basis import Basis
from schemalab.session.compose import prompts_of
from schemalab.session.drafts import DoctorDraft, Reading
from schemalab.text.document import Document

# A choice corrects a detection, so it stands through every edit that would be detected alike.
_CLUES = ("address", "format", "provider")


def read(draft: DoctorDraft) -> tuple[RequestFile, Target]:
    """Raises SchemaLabError where the text is no request, or nothing tells its format."""
    from schemalab.doctor.request import read_pasted, target_for

    readings = in_force(draft)
    endpoint = next((each.endpoint for each in readings if each.endpoint), None)
    request = read_pasted(draft.request, endpoint=endpoint, error=draft.error, call=_picked_call(draft))
    if not request.model:
        request = replace(request, url_model=next((each.model for each in readings if each.model), ""))
    target = target_for(request, draft.error, provider_in_force(draft), endpoint=endpoint)
    return replace(request, endpoint=target.endpoint), target


def _picked_call(draft: DoctorDraft) -> int:
    return draft.picked.call if draft.picked and not draft.picked.basis.changes(identity(draft.request)) else 0


def pick_call(draft: DoctorDraft, call: int) -> None:
    draft.picked = Reading(identity(draft.request), call=call)


def to_open(request: RequestFile, target: Target) -> RequestFile:
    """A script's request less what it computes, but for text, which is left to be typed over."""
    from schemalab.doctor.request.computed import Doubts

    if not (request.script and request.script.computed):
        return request
    body = Doubts(request.script, wire.layout_of(request.body, target)).without_placeholders()
    return replace(request, document=Document.of(body), script=None)


def provider_in_force(draft: DoctorDraft) -> str | None:
    return next((each.provider for each in in_force(draft) if each.provider in providers.names()), None)


def in_force(draft: DoctorDraft) -> list[Reading]:
    """The readings that overrule detection for the present request, strongest first."""
    readings = [each for each in (draft.chosen, draft.known) if each]
    now = identity(draft.request) if readings else Basis({})
    return [each for each in readings if not each.basis.changes(now)]


def lacks_format(draft: DoctorDraft) -> bool:
    """For a text that `read` refused: whether choosing a format is all that it needs."""
    try:
        read_request_file(draft.request, endpoint=providers.ENDPOINTS[0])
    except SchemaLabError:
        return False
    return True


def choose(draft: DoctorDraft, provider: str = "", endpoint: Endpoint | None = None) -> None:
    if draft.chosen and draft.chosen in in_force(draft):
        provider, endpoint = provider or draft.chosen.provider, endpoint or draft.chosen.endpoint
    draft.chosen = Reading(identity(draft.request).only(_CLUES), provider, endpoint)


def detect_again(draft: DoctorDraft) -> None:
    draft.chosen = draft.known = None


def draft_of(text: str, error: str, target: Target) -> DoctorDraft:
    """For a request whose target we know better than its text shows, as after sending it."""
    known = Reading(identity(text), target.provider, target.endpoint, target.model)
    return DoctorDraft("request", text, error, known=known)


def repaired(draft: DoctorDraft, text: str) -> DoctorDraft:
    """The draft after a repair. Its error is gone, and with it may go the evidence for its provider."""
    request, target = read(draft)
    after = draft_of(text, "", target)
    if request.script and len(request.script.calls) > 1:
        pick_call(after, request.script.index + 1)
    if draft.chosen and draft.chosen in in_force(draft):
        choose(after, draft.chosen.provider, draft.chosen.endpoint)
    return after


def identity(text: str) -> Basis:
    """What tells a new paste from an edit of the same request."""
    try:
        request = read_request_file(text)
    except SchemaLabError:
        return Basis.of({"format": None, "text": text})
    prompt = prompts_of(wire.read_request(request.request).turns, last=False)[1]
    clues = {"address": request.base_url, "format": request.endpoint, "provider": request.provider}
    calls = {"calls": len(request.script.calls)} if request.script else {}
    return Basis.of(clues | {"model": request.model, "prompt": prompt} | calls)
