"""A session driven as the pages drive it."""

from schemalab.history.store import Store
from schemalab.session.access import Access
from schemalab.session.drafts import CUSTOM
from schemalab.session.session import Session


def new_session(store=None, url="", key="", **server):
    session = Session(store or Store.in_memory(), Access())
    draft = session.workspace.server
    if url:
        draft.preset, draft.base_url = CUSTOM, url
        session.access.keys[session.access.slot(draft)] = key
    for name, value in server.items():
        setattr(draft, name, value)
    return session


def send(session, draft, **options):
    """The review of the last exchange, once no request is in flight."""
    session.send("test", draft, **options)
    while flight := session.flights.get("test"):
        flight.job.result()
        session.settle()
    return session.review(draft.last_run)
