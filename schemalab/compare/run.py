"""Sends a plan's requests, and judges every answer by the one schema."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from msgspec import structs

from schemalab import limits, sandbox
from schemalab.client.batch import Background, Batch
from schemalab.client.job import Client
from schemalab.compare.changes import Mark
from schemalab.compare.plan import WITH_TOOLS, Plan, Slot
from schemalab.compare.results import Grid, Results, Trial
from schemalab.conversation.composed import Composed
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.text import folding


class Comparison(Background[None]):
    """A plan being run. It starts at once, and keeps what finished whatever ends it.

    `on_change` is called on a worker thread, after each answer and at the end.
    """

    def __init__(
        self,
        plan: Plan,
        concurrency: int = limits.BATCH_CONCURRENCY,
        on_change: Callable[[Results], None] = lambda results: None,
        earlier: Iterable[Mark] = (),
    ) -> None:
        self.plan = plan
        self.results = Results(Grid.of(plan), earlier=list(earlier))
        self._on_change = on_change
        super().__init__(Batch(plan.requests, concurrency), self._send_all)

    def _send_all(self) -> None:
        try:
            self.batch.map(self._send, self.plan.slots())
            self.results.halt = self.batch.halt_reason
        except SchemaLabError as error:
            self.results.halt = str(error)
        self._on_change(self.results)

    def _send(self, slot: Slot) -> None:
        client, _ = self.plan.cells[slot.cell]
        request = self.plan.encode(slot.cell, slot.case).request
        exchange = self.batch.send(_varied(client, slot.repeat), request)
        # Each trial stays in memory, and must not hold a copy of its case's files.
        review = Review.of_exchange(structs.replace(exchange, request=folding.fold_bytes(exchange.request)))
        if slot.cell.mode == WITH_TOOLS:
            review = replace(review, written=Composed(self.plan.task_for(WITH_TOOLS, slot.case)))
        else:
            review = review.judged_by(self.plan.task.output)
        trial = Trial(slot, replace(review, checks=self.plan.checks), self.plan.cases[slot.case])
        self.results.finished.append(trial)
        self._on_change(self.results)


def _varied(client: Client, repeat: int) -> Client:
    """Unseeded, the sandbox would give one answer every time."""
    connection = client.connection
    if not connection.simulated:
        return client
    headers = (*connection.headers, (sandbox.SEED_HEADER, str(repeat)))
    return replace(client, connection=replace(connection, headers=headers))
