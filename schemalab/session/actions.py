"""What a user can do to a session that replaces part of the workspace. Each can be undone."""

import shlex
from typing import TYPE_CHECKING

from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.client.connection import SANDBOX, SANDBOX_NAME, provider_at, typed_form
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import with_helper
from schemalab.session import conversing, diagnosis, examples, fixing, stepper, workspace_file
from schemalab.session.drafts import CUSTOM, DoctorDraft, FixStep, SchemaDraft, ToolsDraft
from schemalab.session.opening import Page, open_request
from schemalab.session.runs import Run
from schemalab.session.saving import fields
from schemalab.session.sending import Draft
from schemalab.session.session import Session
from schemalab.text import jsontext

if TYPE_CHECKING:
    from schemalab.importers.request_file import RequestFile

FIX_A_REQUEST = "fix a request"


def choose_preset(session: Session, preset: str) -> None:
    """Each preset comes back as it was left."""
    server = session.workspace.server
    with session.catalogue.following(server):
        session.catalogue.switch_preset(server, preset if preset in session.access.presets() else SANDBOX)
    endpoints = session.catalogue.endpoints(server)
    if server.endpoint not in endpoints:
        server.endpoint = endpoints[0]
    session.catalogue.ask(server)


def choose_base_url(session: Session, url: str) -> None:
    """A whole request's URL also tells the endpoint, and may tell the model."""
    server = session.workspace.server
    is_own = url == session.access.own_url(server)
    session.catalogue.move(server, server.preset, "" if is_own else url)
    if located := wire.read_url(url.strip()):
        server.endpoint, server.model = located[0], located[1].model or server.model
    session.catalogue.ask(server)


def load_example(session: Session, page: Page, name: str) -> None:
    with session.replacing("load an example"):
        example = examples.output(name) if page == "output" else examples.tools(name)
        fields.overwrite(getattr(session.workspace, page), example)


def drop_import(session: Session, draft: Draft) -> None:
    with session.replacing("drop imported fields"):
        draft.imported = None


def switch_branch(session: Session, draft: Draft, branch: int) -> None:
    with session.replacing("switch branch"):
        if branch < len(draft.conversation.branches):  # another tab may have replaced the conversation
            conversing.switch_branch(draft, branch)


def new_conversation(session: Session, draft: Draft) -> None:
    with session.replacing("start a new conversation"):
        conversing.new_conversation(draft)


def edit_turn(session: Session, draft: Draft) -> None:
    with session.replacing("edit a turn"):
        conversing.apply_edit(draft)


def apply_fix(session: Session, draft: fixing.Fixable, step: FixStep) -> None:
    with session.replacing("fix the tools" if isinstance(draft, ToolsDraft) else "fix the schema"):
        fixing.apply(draft, step)


def use_helper(session: Session, draft: SchemaDraft, is_used: bool) -> None:
    with session.replacing("switch the SDK helper"):
        draft.text = with_helper(draft.text, is_used)


def undo_fix(session: Session, draft: fixing.Fixable) -> None:
    """It works after a reload, and after edits, which become a version."""
    with session.replacing("take back a fix"):
        fixing.undo(draft)


def open_pasted(session: Session, request: "RequestFile", provider: str) -> Page:
    """Fill a page with the request, and aim at the server that it names, if any. Nothing is sent."""
    with session.replacing("open a request"):
        _aim(session, request, provider)
        workspace = workspace_file.copy_of(session.workspace)
        page = open_request(workspace, request.request)
        fields.overwrite(session.workspace, workspace)
    return page


def aim_at(session: Session, request: "RequestFile", provider: str) -> None:
    with session.replacing("use a command's server"):
        _aim(session, request, provider)


def _aim(session: Session, request: "RequestFile", provider: str) -> None:
    """No key follows: typed keys are tied to their address, and a preset's to the preset's own."""
    server, access = session.workspace.server, session.access
    if access.host or not request.base_url:
        return
    preset = provider_at(request.base_url)
    is_preset = preset is not None and providers.load(preset).base_url == request.base_url
    custom = CUSTOM, typed_form(request.base_url, request.request)
    session.catalogue.move(server, *((preset, "") if preset and is_preset else custom))
    server.rules = provider
    if request.headers:
        access.typed.headers.setdefault(
            access.slot(server), "\n".join(f"{name}: {value}" for name, value in request.headers)
        )


def _aim_as_sent(session: Session, run: Run) -> None:
    """A run that the pages did not make, such as a watched one, has no sidebar to restore: only its address."""
    from schemalab.importers.request_file import read_request_file

    sent = run.exchange
    if run.snapshot:
        return
    if sent.connection == SANDBOX_NAME:
        session.catalogue.move(session.workspace.server, SANDBOX, "")
        return
    headers = (word for header in sent.request_headers for word in ("-H", ": ".join(header)))
    command = read_request_file(shlex.join(["curl", sent.url, *headers, "-d", "{}"]), endpoint=sent.endpoint)
    _aim(session, command, sent.provider)
    session.workspace.server.endpoint = sent.endpoint


def fix_pasted(session: Session, before: str, fixed: DoctorDraft) -> None:
    with session.replacing(FIX_A_REQUEST):
        if session.workspace.doctor.request != before:
            raise SchemaLabError("The request has changed since that fix was previewed, so it was not applied.")
        fields.overwrite(session.workspace.doctor, fixed)


def debug(session: Session, review: Run) -> None:
    from schemalab.session import pasted_request

    text = jsontext.pretty(review.body) if review.body else review.exchange.request.decode(errors="replace")
    error = "" if review.exchange.was_accepted else diagnosis.error_text(review)
    with session.replacing("debug a request"):
        _aim_as_sent(session, review)
        fields.overwrite(session.workspace.doctor, pasted_request.draft_of(text, error, review.target))


def reopen(session: Session, review: Run) -> Page:
    """A past run as a working state, with its conversation and its reply."""
    snapshot = review.snapshot
    page: Page = "tools" if snapshot and snapshot.tools else "output"
    with session.replacing("reopen a run"):
        _aim_as_sent(session, review)
        workspace = workspace_file.copy_of(session.workspace)
        if snapshot:
            workspace.server = workspace_file.copy_of(snapshot.server)
            workspace.output = workspace_file.copy_of(snapshot.output or workspace.output)
            workspace.tools = workspace_file.copy_of(snapshot.tools or workspace.tools)
        if not (snapshot and (snapshot.output or snapshot.tools)):
            page = open_request(workspace, review.request)
        if snapshot and snapshot.compared and page == "output":  # whichever way its mode asked for it
            workspace.output.schema = replace(snapshot.compared, mode=workspace.output.schema.mode, fixes=[])
        draft = getattr(workspace, page)
        draft.last_run = review.exchange.id
        stepper.take_reply(draft, review, session.catalogue.origin(workspace.server))
        fields.overwrite(session.workspace, workspace)
        session.hold_to_offer()
    return page
