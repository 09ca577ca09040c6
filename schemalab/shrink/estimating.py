"""What shrinking may cost."""

from schemalab import wire
from schemalab.client.connection import Connection
from schemalab.pricing import Planned, estimate
from schemalab.shrink.trials import with_tiny_limit


def shrink_estimate(connection: Connection, request: wire.Request, budget: int) -> str:
    """In words, or "" where the price is not known."""
    worst = estimate([Planned(connection, with_tiny_limit(request, connection.provider), budget)])
    return f"{worst} Expect less: the request gets smaller, and a refusal is seldom billed." if worst else ""
