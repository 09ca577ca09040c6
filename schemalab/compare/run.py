"""Sends a plan's requests, and judges every answer by the one schema."""

from dataclasses import dataclass, replace
from typing import Literal

from schemalab import limits, sandbox
from schemalab.client.batch import Background, Batch
from schemalab.client.job import Client
from schemalab.compare.plan import Plan, Slot
from schemalab.history.review import Review
from schemalab.verdict import Verdict

Outcome = Literal["valid", "invalid", "rejected", "transport"]


@dataclass(frozen=True)
class Trial:
    slot: Slot
    review: Review

    @property
    def verdict(self) -> Verdict:
        return self.review.verdict

    @property
    def outcome(self) -> Outcome:
        """Only "valid" and "invalid" are answers of the model."""
        if self.verdict.is_transport_failure:
            return "transport"
        return "rejected" if self.verdict.kind == "rejected" else "valid" if self.verdict.valid else "invalid"

    @property
    def answer(self) -> str:
        reply = self.review.reply
        return "\n".join(call.arguments for call in reply.calls) or reply.text or reply.refusal


class Comparison(Background[None]):
    """A plan being run. It starts at once, and keeps what finished whatever ends it."""

    def __init__(self, plan: Plan, concurrency: int = limits.BATCH_CONCURRENCY) -> None:
        self.plan = plan
        self._finished: list[Trial] = []
        super().__init__(Batch(plan.requests, concurrency), self._send_all)

    @property
    def trials(self) -> list[Trial]:
        """Those finished so far, by cell, prompt and repeat."""
        order = {cell: index for index, cell in enumerate(self.plan.cells)}
        return sorted(self._finished, key=lambda trial: (order[trial.slot.cell], trial.slot[1:]))

    @property
    def cut_short(self) -> str:
        """Why it ended before its last request, or ""."""
        if not self.done or len(self._finished) == self.plan.requests:
            return ""
        reason = self.error or self.batch.halt_reason
        return f"{reason} {len(self._finished)} of {self.plan.requests} requests finished, and are kept.".strip()

    def _send_all(self) -> None:
        self.batch.map(self._send, self.plan.slots())

    def _send(self, slot: Slot) -> None:
        client, _ = self.plan.cells[slot.cell]
        request = self.plan.encode(slot.cell, slot.prompt).request
        review = Review.of_exchange(self.batch.send(_varied(client, slot.repeat), request))
        self._finished.append(Trial(slot, review.judged_by(self.plan.task.output)))


def _varied(client: Client, repeat: int) -> Client:
    """Unseeded, the sandbox would give one answer every time."""
    connection = client.connection
    if not connection.simulated:
        return client
    headers = (*connection.headers, (sandbox.SEED_HEADER, str(repeat)))
    return replace(client, connection=replace(connection, headers=headers))
