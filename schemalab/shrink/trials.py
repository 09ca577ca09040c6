"""Sends candidates, and says what each reply proves."""

import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any, Literal

from schemalab import providers, wire
from schemalab.client.batch import Batch, Halted
from schemalab.client.job import Client
from schemalab.doctor.request.kinds import is_refusal_of_request
from schemalab.shrink.likeness import Rejection
from schemalab.shrink.parts import TOKEN_LIMITS
from schemalab.wire.shapes import as_count, as_object

Outcome = Literal["same", "different", "accepted", "undecided"]

TINY_LIMIT = 16  # the least that OpenAI takes on responses
_ATTEMPTS = 3
_ATTEMPTS_WHEN_RATE_LIMITED = 6
_UNDECIDED_IN_A_ROW = 2


class Trials:
    """Keeps the smallest candidate that failed alike. Raises Halted when there is no use in going on."""

    def __init__(self, client: Client, request: wire.Request, batch: Batch, on_sent: Callable[[], None]) -> None:
        self.rejection: Rejection | None = None
        self.best: dict[str, Any] | None = None
        self.error = ""
        self.limit_is_guilty = False
        self.undecided = ""  # the last reply that proved nothing, however often it was asked
        self._client, self._request, self._batch, self._on_sent = client, request, batch, on_sent
        self._caps = True
        self._best_size = 0
        self._outcomes: dict[bytes, Outcome] = {}
        self._undecided_in_a_row = 0

    def establish(self, body: dict[str, Any], names: set[str]) -> None:
        """Learn the error. The request goes with its own limit only if the tiny one may have hidden or caused it."""
        sent = capped = self._capped(body)
        status, message = first = self._decided(capped)
        limit_may_matter = self._request.endpoint == "messages" or body.keys() & set(TOKEN_LIMITS)
        if capped != body and (limit_may_matter if status < 300 else re.search(r"(?i)token|budget", message)):
            status, message = self._decided(body)
            if not Rejection(status, message, names).matches(*first):
                sent, self._caps, self.limit_is_guilty = body, False, first[0] < 300
        if status >= 300:
            self.rejection, self.best, self.error = Rejection(status, message, names), sent, message
            data = wire.serialise(sent)
            self._outcomes[sha256(data).digest()], self._best_size = "same", len(data)

    def test(self, candidate: dict[str, Any]) -> Outcome:
        candidate = self._capped(candidate) if self._caps else candidate
        data = wire.serialise(candidate)
        if (digest := sha256(data).digest()) not in self._outcomes:
            self._outcomes[digest] = self._judge(candidate, len(data))
        return self._outcomes[digest]

    def _judge(self, candidate: dict[str, Any], size: int) -> Outcome:
        answer = self._ask(candidate)
        self._undecided_in_a_row = 0 if answer else self._undecided_in_a_row + 1
        if answer is None:
            if self._undecided_in_a_row > _UNDECIDED_IN_A_ROW:
                raise Halted(self.undecided)
            return "undecided"
        if answer[0] < 300:
            return "accepted"
        if not (self.rejection and self.rejection.matches(*answer)):
            return "different"
        if size <= self._best_size:
            self.best, self.error, self._best_size = candidate, answer[1], size
        return "same"

    def _decided(self, body: dict[str, Any]) -> tuple[int, str]:
        if answer := self._ask(body):
            return answer
        raise Halted(self.undecided)

    def _ask(self, body: dict[str, Any]) -> tuple[int, str] | None:
        """The status and error of an acceptance or a rejection. Anything else is asked again, within the budget."""
        for attempt in range(1, _ATTEMPTS_WHEN_RATE_LIMITED + 1):
            exchange = self._batch.send(self._client, self._request.with_body(body))
            self._on_sent()
            status, reply = exchange.status or 0, wire.decode(exchange).reply()
            message = reply.error or ""
            if exchange.ending == "complete" and (
                is_refusal_of_request(status, message) or (200 <= status < 300 and not message)
            ):
                return status, message
            cause = f"HTTP {status}: {message}" if status and not exchange.failure else exchange.failure
            reason = f"The server's answer says nothing about the request. {cause}"
            if 300 <= status < 500 and status not in (408, 409, 429) and not exchange.failure:
                raise Halted(reason)
            if status != 429 and attempt >= _ATTEMPTS:
                break
        self.undecided = reason
        return None

    def _capped(self, body: dict[str, Any]) -> dict[str, Any]:
        thinking = as_count(as_object(body.get("thinking")).get("budget_tokens")) or 0
        limit = thinking + TINY_LIMIT  # the limit must exceed a thinking budget
        chat_field = providers.load(self._client.connection.provider).wire.chat_token_limit
        field = {"chat": chat_field, "responses": "max_output_tokens", "messages": "max_tokens"}[self._request.endpoint]
        given = [name for name in TOKEN_LIMITS if body.get(name) is not None]
        lowered = {name: limit for name in given if (as_count(body[name]) or 0) > limit}
        has_own = field in given or (self._request.endpoint == "chat" and set(given) - {"max_output_tokens"})
        return body | lowered | ({} if has_own else {field: limit})
