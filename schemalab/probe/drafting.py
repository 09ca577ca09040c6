"""A probe of the sidebar's model, and what it adds to the evidence."""

from msgspec.structs import replace

from schemalab.client.batch import Background, Batch
from schemalab.doctor.finding import Measurement
from schemalab.errors import SchemaLabError
from schemalab.probe.estimating import probe_estimate
from schemalab.probe.running import Plan, Probed, run_probe
from schemalab.session import freshness
from schemalab.session.basis import Basis
from schemalab.session.session import Session


class Probe(Background[None]):
    """Under an injected fault it measures the fault and not the model, so its results are no evidence."""

    def __init__(self, session: Session, plan: Plan) -> None:
        server, earlier = replace(session.workspace.server), current(session)
        client, model = session.client("probe", server), session.catalogue.model(server)
        client.require(plan.budget)
        self.basis = basis_now(session)
        self.is_evidence = not freshness.fault_at(session, server)
        self.seen: list[Probed] = list(earlier.seen) if earlier else []

        def measure() -> None:
            found = run_probe(client, model, plan, self.batch, self.seen.append)
            if self.is_evidence:
                session.catalogue.add_measured(server, (each.measurement for each in found))

        super().__init__(Batch(plan.budget), measure)


def basis_now(session: Session) -> Basis:
    return freshness.basis_of(session, [session.workspace.server], {})


def estimate(session: Session, plan: Plan) -> str:
    server, catalogue = session.workspace.server, session.catalogue
    try:
        connection = catalogue.connection(server)
    except SchemaLabError:
        return ""
    return probe_estimate(connection, catalogue.model(server), plan)


def start(session: Session, plan: Plan) -> None:
    session.start_batch("probe", lambda: Probe(session, plan))


def clear(session: Session) -> None:
    """Forget what was measured of the sidebar's model."""
    with session.visitor.lock:
        session.catalogue.clear_measured(session.workspace.server)
        if (probe := current(session)) and probe.done:
            del session.batches["probe"]


def latest(session: Session) -> Probe | None:
    found = session.batches.get("probe")
    return found if isinstance(found, Probe) else None


def current(session: Session) -> Probe | None:
    """The latest probe, if it is of what the sidebar has now."""
    found = latest(session)
    return found if found and not found.basis.changes(basis_now(session)) else None


def measurements(session: Session) -> dict[tuple[str, str], Measurement]:
    """By feature and endpoint: the evidence, under what the current probe saw. A faulted probe stands alone."""
    probe = current(session)
    kept = session.catalogue.measured(session.workspace.server) if probe is None or probe.is_evidence else ()
    seen = [each.measurement for each in probe.seen] if probe else []
    return {(each.feature, each.endpoint): each for each in (*kept, *seen)}
