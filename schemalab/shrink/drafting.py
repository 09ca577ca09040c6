"""Shrinking the Doctor's request against the sidebar's server."""

from msgspec.structs import replace

from schemalab.client.batch import Background, Batch
from schemalab.importers.request_file import RequestFile
from schemalab.session import freshness
from schemalab.session.basis import Basis
from schemalab.session.drafts import ServerDraft
from schemalab.session.session import Session
from schemalab.shrink.search import Shrunk, shrink


class Shrinking(Background[Shrunk]):
    """It keeps its `request`, whose lines its outcome points to, whatever is pasted later."""

    def __init__(self, session: Session, request: RequestFile, budget: int) -> None:
        request.require_whole()
        client = session.client("shrink", _server_for(session, request))
        client.require(budget)
        self.request, error = request, session.workspace.doctor.error
        self.basis = basis_now(session, request)
        self.smallest: Shrunk | None = None  # so far
        super().__init__(
            Batch(budget), lambda: shrink(client, request, self.batch, error=error, on_progress=self._keep)
        )

    def _keep(self, smallest: Shrunk) -> None:
        self.smallest = smallest


def basis_now(session: Session, request: RequestFile) -> Basis:
    inputs = {"the request": request.document.text, "the format": request.endpoint}
    inputs["the error"] = session.workspace.doctor.error
    return freshness.basis_of(session, [_server_for(session, request)], inputs)


def start(session: Session, request: RequestFile, budget: int) -> None:
    session.start_batch("shrink", lambda: Shrinking(session, request, budget))


def latest(session: Session) -> Shrinking | None:
    found = session.batches.get("shrink")
    return found if isinstance(found, Shrinking) else None


def _server_for(session: Session, request: RequestFile) -> ServerDraft:
    return replace(session.workspace.server, endpoint=request.endpoint, model=request.model)
