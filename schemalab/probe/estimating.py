"""What a probe may cost."""

from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.client.connection import Connection
from schemalab.pricing import Planned, describe_dollars, estimate
from schemalab.probe.cases import can_be_asked, case_for
from schemalab.probe.running import REASONING_TOKEN_LIMIT, TOKEN_LIMIT, Plan


def probe_estimate(connection: Connection, model: str, plan: Plan) -> str:
    """In words, or "" where the price is not known. A control is about as long as its trial."""
    asked = [(feature, providers.target(connection.provider, model, on)) for feature, on in plan.cells]
    trials = [(case_for(feature, at).trial, at) for feature, at in asked if can_be_asked(feature, at.endpoint)]

    def at_most(limit: int) -> float | None:
        limited = ((replace(task, settings=replace(task.settings, max_tokens=limit)), at) for task, at in trials)
        found = estimate(Planned(connection, wire.encode(*each).request, 2) for each in limited)
        return found.at_limit if found else None

    if (usual := at_most(TOKEN_LIMIT)) is None or (reasoning := at_most(REASONING_TOKEN_LIMIT)) is None:
        return ""
    return (
        f"Roughly {describe_dollars(usual)} if every answer runs to its token limit, "
        f"or {describe_dollars(reasoning)} if the model reasons and the limit is raised for it."
    )
