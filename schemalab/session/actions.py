"""What a user can do to a session that replaces part of the workspace. Each can be undone."""

from typing import TYPE_CHECKING

from schemalab import providers
from schemalab.client.connection import SANDBOX, provider_at
from schemalab.errors import SchemaLabError
from schemalab.session import diagnosis, examples, stepper, workspace_file
from schemalab.session.drafts import CUSTOM, DoctorDraft, OutputDraft
from schemalab.session.opening import Page, open_request
from schemalab.session.runs import Run
from schemalab.session.session import Draft, Session
from schemalab.text import jsontext

if TYPE_CHECKING:
    from schemalab.importers.request_file import RequestFile

FIX_A_REQUEST = "fix a request"


def choose_preset(session: Session, preset: str) -> None:
    """Each preset comes back as it was left."""
    server = session.workspace.server
    session.catalogue.switch_preset(server, preset if preset in session.access.presets() else SANDBOX)
    endpoints = session.access.facts(server).endpoints
    if server.endpoint not in endpoints:
        server.endpoint = endpoints[0]
    session.catalogue.ask(server)


def load_example(session: Session, page: Page, name: str) -> None:
    session.checkpoint("load an example")
    session.remarks.pop(page, None)
    if page == "output":
        session.workspace.output = examples.output(name)
    else:
        session.workspace.tools = examples.tools(name)


def drop_import(session: Session, draft: Draft) -> None:
    session.checkpoint("drop imported fields")
    draft.imported = None


def open_pasted(session: Session, request: "RequestFile", provider: str) -> Page:
    """Fill a page with the request, and aim at the server that it names, if any. Nothing is sent."""
    session.checkpoint("open a request")
    aim_at(session, request, provider)
    page = open_request(session.workspace, request.request)
    session.remarks.pop(page, None)
    return page


def aim_at(session: Session, request: "RequestFile", provider: str) -> None:
    """No key follows: typed keys are tied to their address, and a preset's to the preset's own."""
    server, access = session.workspace.server, session.access
    if access.host or not request.base_url:
        return
    preset = provider_at(request.base_url)
    is_preset = preset is not None and providers.load(preset).base_url == request.base_url
    session.catalogue.move(server, *((preset, "") if preset and is_preset else (CUSTOM, request.base_url)))
    server.rules = provider
    if request.headers:
        access.headers.setdefault(access.slot(server), "\n".join(f"{name}: {value}" for name, value in request.headers))


def fix_pasted(session: Session, before: str, fixed: DoctorDraft) -> None:
    if session.workspace.doctor.request != before:
        raise SchemaLabError("The request has changed since that fix was previewed, so it was not applied.")
    session.checkpoint(FIX_A_REQUEST)
    session.workspace.doctor = fixed


def debug(session: Session, review: Run) -> None:
    from schemalab.session import pasted_request

    session.checkpoint("debug a request")
    text, error = jsontext.pretty(review.body), diagnosis.error_text(review)
    session.workspace.doctor = pasted_request.draft_of(text, error, review.target)


def reopen(session: Session, review: Run) -> Page:
    """A past run as a working state, with its conversation and its reply."""
    snapshot, workspace = review.snapshot, workspace_file.copy_of(session.workspace)
    page: Page = "tools" if snapshot and snapshot.tools else "output"
    if snapshot:
        workspace.server = workspace_file.copy_of(snapshot.server)
        workspace.output = workspace_file.copy_of(snapshot.output or workspace.output)
        workspace.tools = workspace_file.copy_of(snapshot.tools or workspace.tools)
    if not (snapshot and (snapshot.output or snapshot.tools)):
        page = open_request(workspace, review.request)
    draft: Draft = workspace.tools if page == "tools" else workspace.output
    draft.last_run = review.exchange.id
    session.open_workspace(workspace, "reopen a run")
    session.remarks.pop(page, None)
    if not isinstance(draft, OutputDraft):
        origin = session.catalogue.origin(snapshot.server) if snapshot else review.exchange.url
        stepper.take_reply(draft, review, origin)
    return page
