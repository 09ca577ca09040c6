"""A session driven as the pages drive it."""

from schemalab.client.secrets import Keyring
from schemalab.history.store import Store
from schemalab.session import workspace_file
from schemalab.session.access import Access
from schemalab.session.drafts import CUSTOM, ToolsDraft
from schemalab.session.session import Session
from schemalab.session.visitor import Visitor


def new_session(store=None, url="", key="", **server):
    session = Session(Visitor(store or Store.in_memory()), Access())
    draft = session.workspace.server
    if url:
        draft.preset, draft.base_url = CUSTOM, url
        session.access.typed.keys[session.access.slot(draft)] = key
    for name, value in server.items():
        setattr(draft, name, value)
    return session


def send(session, draft, **options):
    """The review of the last exchange, once no request is in flight. A draft from elsewhere goes into its page."""
    workspace = session.workspace
    if not any(draft is work.draft for work in workspace.lessons.values()):
        setattr(workspace, "tools" if isinstance(draft, ToolsDraft) else "output", draft)
    with session.visitor.lock:
        session.send("test", draft, **options)
        finish(session)
    return session.review(draft.last_run)


def finish(session):
    """Until every request has landed and is in History."""
    with session.visitor.lock:  # so that no round slips by unseen
        while flights := list(session.flights.values()):
            flights[0].job.result()
            session.sync()


def through_a_file(workspace):
    return workspace_file.from_file(file_of(workspace)).workspace


def file_of(workspace):
    return workspace_file.to_file(workspace_file.Contents(workspace), Keyring())


def link_of(workspace):
    return workspace_file.to_link(workspace_file.Contents(workspace), Keyring())
