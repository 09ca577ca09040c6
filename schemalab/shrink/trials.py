"""Sends candidates, and says what each reply proves."""

import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from schemalab import providers, wire
from schemalab.client.batch import Batch, Halted
from schemalab.client.job import Client
from schemalab.conversation.task import Task
from schemalab.doctor.request.kinds import is_refusal_of_request
from schemalab.shrink.likeness import Rejection, is_quoted_in
from schemalab.wire.shapes import as_count

Outcome = Literal["same", "different", "accepted", "undecided"]

TINY_LIMIT = 16  # the least that OpenAI takes on responses
_ATTEMPTS = 3
_ATTEMPTS_WHEN_RATE_LIMITED = 6
_UNDECIDED_IN_A_ROW = 2


class Answer(NamedTuple):
    status: int
    error: str

    @property
    def is_accepted(self) -> bool:
        return 200 <= self.status < 300 and not self.error

    @property
    def is_crash(self) -> bool:
        """A 5xx, or an error in mid-stream. It may be passing trouble, so it counts only if it comes again."""
        return self.status >= 500 or (self.status < 300 and bool(self.error))


class Trials:
    """Keeps the smallest candidate that failed alike. Raises Halted when there is no use in going on."""

    def __init__(
        self, client: Client, request: wire.Request, names: set[str], batch: Batch, on_sent: Callable[[], None]
    ) -> None:
        self.fault: Answer | None = None  # what the original got
        self.best: dict[str, Any] | None = None
        self.error = ""
        self.limit_is_guilty = False
        self.undecided = ""  # the last reply that proved nothing, however often it was asked
        self._client, self._request, self._names, self._batch, self._on_sent = client, request, names, batch, on_sent
        self._target = providers.Target(client.connection.provider, wire.model_of(request), request.endpoint)
        self._caps = True
        self._best_size = 0
        self._outcomes: dict[bytes, Outcome] = {}
        self._undecided_in_a_row = 0

    def establish(self, pasted_error: str) -> None:
        """Learn the error. The request goes with its own limit only if the tiny one may have hidden or caused it."""
        body = self._request.body
        sent = self._capped(body)
        self.fault = answer = first = self._decided(sent)
        if sent != body and self._may_depend_on_limit(first, pasted_error):
            answer = self._decided(body)
            if not self._are_alike(answer, first):
                sent, self._caps, self.limit_is_guilty = body, False, first.is_accepted
        self.fault = None if answer.is_accepted else answer
        if self.fault and pasted_error and not is_quoted_in(answer.error, pasted_error):
            raise Halted(
                f"The server gives another error than the pasted one: HTTP {answer.status}: {answer.error}\n"
                "To shrink for this one, leave the pasted error out."
            )
        if self.fault:
            data = wire.serialise(sent)
            self.best, self.error, self._best_size = sent, answer.error, len(data)
            self._outcomes[sha256(data).digest()] = "same"

    def test(self, candidate: dict[str, Any]) -> Outcome:
        candidate = self._capped(candidate) if self._caps else candidate
        data = wire.serialise(candidate)
        if (digest := sha256(data).digest()) not in self._outcomes:
            self._outcomes[digest] = self._judge(candidate, len(data))
        return self._outcomes[digest]

    def _may_depend_on_limit(self, answer: Answer, pasted_error: str) -> bool:
        if pasted_error:
            return answer.is_accepted or not is_quoted_in(answer.error, pasted_error)
        if answer.is_accepted:  # a format that cannot do without a limit writes one into the barest request
            barest = wire.encode(Task(()), self._target).request
            return any(wire.cost_of(request).token_limits for request in (self._request, barest))
        return answer.is_crash or bool(re.search(r"(?i)token|budget", answer.error))

    def _are_alike(self, original: Answer | None, answer: Answer) -> bool:
        return original is not None and Rejection(*original, self._names).matches(*answer)

    def _judge(self, candidate: dict[str, Any], size: int) -> Outcome:
        answer = self._ask(candidate)
        self._undecided_in_a_row = 0 if answer else self._undecided_in_a_row + 1
        if answer is None:
            if self._undecided_in_a_row > _UNDECIDED_IN_A_ROW:
                raise Halted(self.undecided)
            return "undecided"
        if answer.is_accepted:
            return "accepted"
        if not self._are_alike(self.fault, answer):
            return "different"
        if size <= self._best_size:
            self.best, self.error, self._best_size = candidate, answer.error, size
        return "same"

    def _decided(self, body: dict[str, Any]) -> Answer:
        if answer := self._ask(body):
            return answer
        raise Halted(self.undecided)

    def _ask(self, body: dict[str, Any]) -> Answer | None:
        """An acceptance, a rejection or a lasting crash. Anything else is asked again, within the budget."""
        crashes: list[Answer] = []
        for attempt in range(1, _ATTEMPTS_WHEN_RATE_LIMITED + 1):
            exchange = self._batch.send(self._client, self._request.with_body(body))
            self._on_sent()
            answer = Answer(exchange.status or 0, wire.decode(exchange).reply().error or "")
            if exchange.ending == "complete":
                crashes += [answer] if answer.is_crash else []
                if answer.is_accepted or is_refusal_of_request(*answer) or self._is_lasting(crashes):
                    return answer
            status = answer.status
            cause = f"HTTP {status}: {answer.error}" if status and not exchange.failure else exchange.failure
            reason = f"The server's answer says nothing about the request. {cause}"
            if 300 <= status < 500 and status not in (408, 409, 429) and not exchange.failure:
                raise Halted(reason)
            if status != 429 and attempt >= _ATTEMPTS:
                break
        self.undecided = reason
        return None

    def _is_lasting(self, crashes: list[Answer]) -> bool:
        """Where the fault is a rejection, a crash says nothing of it, however often it comes."""
        if not crashes or (self.best is not None and self.fault and not self.fault.is_crash):
            return False
        enough = 2 if self._are_alike(self.fault, crashes[0]) else _ATTEMPTS
        return len(crashes) >= enough and all(self._are_alike(crashes[0], crash) for crash in crashes)

    def _capped(self, body: dict[str, Any]) -> dict[str, Any]:
        return with_tiny_limit(self._request.with_body(body), self._target.provider).body


def with_tiny_limit(request: wire.Request, provider: str) -> wire.Request:
    spec = wire.FORMATS[request.endpoint]
    thinking = spec.layout.of(request.body, request.endpoint).get(spec.coherence.thinking_budget)
    limit = (as_count(thinking) or 0) + TINY_LIMIT
    given = [as_count(value) or 0 for value in wire.cost_of(request).token_limits.values()]
    if given and all(0 < count <= limit for count in given):
        return request
    return wire.with_token_limit(request, limit, provider)
