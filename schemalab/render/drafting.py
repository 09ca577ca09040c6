"""A render on the sidebar's server, for a page to watch."""

from dataclasses import replace

from schemalab import wire
from schemalab.client.batch import Background, Batch
from schemalab.render.asking import MOST_REQUESTS, render_prompt
from schemalab.session import freshness
from schemalab.session.basis import Basis
from schemalab.session.session import Session


class Render(Background[str]):
    """No model runs, so History keeps nothing of it."""

    def __init__(self, session: Session, request: wire.Request) -> None:
        client = replace(session.access.client(session.workspace.server), files=session.store.files.get)
        self.request = request
        self.basis = basis_now(session, request)
        super().__init__(batch := Batch(MOST_REQUESTS), lambda: render_prompt(client, request, batch))


def basis_now(session: Session, request: wire.Request) -> Basis:
    return freshness.basis_of(session, [session.workspace.server], {"the request": request})


def start(session: Session, scope: str, request: wire.Request) -> None:
    session.start_batch(f"render {scope}", lambda: Render(session, request))


def latest(session: Session, scope: str) -> Render | None:
    found = session.batches.get(f"render {scope}")
    return found if isinstance(found, Render) else None
