"""Sends the trials, and the controls that they need, and says what the replies prove."""

import difflib
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from schemalab import limits, providers, wire
from schemalab.client.batch import Batch, Halted
from schemalab.client.job import Client
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.task import Task
from schemalab.doctor.finding import Measurement, Result
from schemalab.doctor.request.kinds import ABOUT_THE_ACCOUNT, is_refusal_of_request, known_kind
from schemalab.errors import SchemaLabError
from schemalab.probe.cases import FEATURES, KEYWORD, Case, can_be_asked, case_for
from schemalab.probe.readings import Answer
from schemalab.providers import Target

TOKEN_LIMIT = 96
REASONING_TOKEN_LIMIT = 2048

_HOPELESS = (*ABOUT_THE_ACCOUNT, "error.unknown-model")


@dataclass(frozen=True)
class Plan:
    cells: tuple[tuple[str, Endpoint], ...]  # (feature, endpoint)

    @property
    def budget(self) -> int:
        """A trial and a control for each cell, and a second try for those under way when a model proves to reason."""
        count = sum(can_be_asked(*cell) for cell in self.cells)
        return 2 * count + min(count, limits.BATCH_CONCURRENCY)


@dataclass(frozen=True)
class Probed:
    measurement: Measurement
    reason: str
    exchanges: tuple[Exchange, ...] = ()  # the trial, then the control if one was needed
    failure: str = ""  # the server's error, where that is why nothing was learnt


def plan(endpoints: Iterable[Endpoint], only: Iterable[str] = ()) -> Plan:
    """Every feature, or those in `only`, on each endpoint."""
    wanted = set(only)
    for feature in sorted(wanted.difference(FEATURES)):
        near = [name for name in FEATURES if name == KEYWORD + feature] or difflib.get_close_matches(feature, FEATURES)
        hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(FEATURES)}."
        raise SchemaLabError(f"Unknown feature {feature!r}; {hint}")
    features = [feature for feature in FEATURES if feature in wanted or not wanted]
    return Plan(tuple((feature, endpoint) for endpoint in dict.fromkeys(endpoints) for feature in features))


def run_probe(
    client: Client, model: str, plan: Plan, batch: Batch, on_result: Callable[[Probed], None] | None = None
) -> list[Probed]:
    """In the plan's order. If the batch halts, this is what finished, and `batch.halt_reason` says why.

    `on_result` is called on a worker thread.
    """
    sender = _Sender(client, batch)

    def measure(cell: tuple[str, Endpoint]) -> Probed:
        if batch.halt_reason:
            raise Halted(batch.halt_reason)
        feature, endpoint = cell
        target = providers.target(client.connection.provider, model, endpoint)
        result, reason, sent = _measure(feature, target, sender)
        measurement = Measurement(feature, endpoint, result, date.today().isoformat())
        failure = sent[-1].error if sent and result == "inconclusive" else ""
        probed = Probed(measurement, reason, tuple(each.exchange for each in sent), failure)
        if on_result:
            on_result(probed)
        return probed

    return batch.map(measure, plan.cells)


def failures(probed: Iterable[Probed]) -> str:
    """Why the server's errors left features unmeasured, in a sentence; empty if none did."""
    tried = [each for each in probed if each.exchanges]
    errors = Counter(each.failure for each in tried if each.failure)
    if not errors:
        return ""
    failed, [(commonest, _)] = errors.total(), errors.most_common(1)
    extent = "Nothing could" if failed == len(tried) else f"{failed} of {len(tried)} features could not"
    return f"{extent} be measured. {commonest}"


@dataclass(frozen=True)
class _Sent:
    exchange: Exchange
    answer: Answer

    @property
    def error(self) -> str:
        """Why there is no answer to read, if there is none."""
        exchange, said = self.exchange, " ".join((self.answer.reply.error or "").split())[:300]
        is_answered = exchange.status is not None and exchange.status < 300 and not said
        return exchange.failure or ("" if is_answered else f"HTTP {exchange.status}: {said}".removesuffix(": "))

    @property
    def is_refused(self) -> bool:
        status = self.exchange.status or 0
        # A 404 means that the endpoint is missing, but a router also says so of a parameter that no host takes.
        is_absent = status == 404 and not re.search("support|parameter", self.error)
        return is_refusal_of_request(status, self.error) and not (is_absent or self.exchange.failure)


def _measure(feature: str, target: Target, sender: "_Sender") -> tuple[Result, str, tuple[_Sent, ...]]:
    if not can_be_asked(feature, target.endpoint):
        return "inconclusive", f"The {target.endpoint} format has no field for this, so nothing was sent.", ()
    case = case_for(feature, target)
    trial = sender.send(case.trial, target)
    if trial.error and not trial.is_refused:
        return "inconclusive", f"The trial got no answer. {trial.error}", (trial,)
    if not trial.error:
        kind, seen = case.read(trial.answer)
        if kind == "unclear":
            return "inconclusive", f"The model {seen}.", (trial,)
        if kind == "kept" and not case.needs_control:
            return "enforced", f"The model {seen}.", (trial,)
        if kind != "kept" and not case.is_ability:
            whole = ", which breaks the rest of the schema too" if kind == "shapeless" else ""
            return "ignored", f"The request was accepted, yet the model {seen}{whole}.", (trial,)
        if kind != "kept":
            return "inconclusive", f"The model {seen}, which it was free to do.", (trial,)
    control = sender.send(case.control, target)
    return *_compare(case, trial, control), (trial, control)


def _compare(case: Case, trial: _Sent, control: _Sent) -> tuple[Result, str]:
    if control.error:
        if trial.is_refused and control.is_refused:
            return "inconclusive", f"The request is refused without this feature too. {control.error}"
        return "inconclusive", f"The control got no answer. {control.error}"
    if trial.is_refused:
        return "rejected", f"Refused, while the control was accepted. {trial.error}"
    seen, (control_kind, control_seen) = case.read(trial.answer).seen, case.read(control.answer)
    if control_kind == "broke":
        return "enforced", f"The model {seen}; in the control it {control_seen}."
    return "inconclusive", f"The model {seen}, but that proves nothing: in the control it {control_seen}."


class _Sender:
    """Sends each distinct request once: one feature's trial is often another's control."""

    def __init__(self, client: Client, batch: Batch) -> None:
        self._client, self._batch = client, batch
        self._limit = TOKEN_LIMIT
        self._sent: dict[bytes, _Sent] = {}
        self._absent: dict[Endpoint, _Sent] = {}
        self._locks: dict[bytes, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def send(self, task: Task, target: Target) -> _Sent:
        key = target.endpoint.encode() + wire.serialise(wire.encode(task, target).body)
        with self._lock:
            lock = self._locks[key]
        with lock:
            if key not in self._sent:
                self._sent[key] = self._absent.get(target.endpoint) or self._with_room_to_reason(task, target)
            return self._sent[key]

    def _with_room_to_reason(self, task: Task, target: Target) -> _Sent:
        limit = self._limit
        sent = self._send(task, target, limit)
        reply = sent.answer.reply
        has_reasoned = reply.reasoning or (reply.usage and reply.usage.reasoning_tokens)
        if sent.answer.is_cut and limit == TOKEN_LIMIT and (has_reasoned or not (reply.text or reply.calls)):
            self._limit = REASONING_TOKEN_LIMIT
            return self._send(task, target, self._limit)
        return sent

    def _send(self, task: Task, target: Target, limit: int) -> _Sent:
        temperature = None if target.facts.wire.fixed_temperature else 0
        limit = min(limit, self._client.gate.token_ceiling) if self._client.gate else limit
        task = replace(task, settings=replace(task.settings, max_tokens=limit, temperature=temperature))
        exchange = self._batch.send(self._client, wire.encode(task, target).request)
        reply = wire.decode(exchange).reply()
        # Some servers call a reply complete although it reached the limit.
        is_cut = reply.hit_token_limit or ((reply.usage and reply.usage.output_tokens) or 0) >= limit
        sent = _Sent(exchange, Answer(reply, is_cut))
        kind = known_kind(reply.error or "", exchange.status, target) if sent.error else None
        if exchange.ending == "unreachable" or (kind and kind.id in _HOPELESS):
            self._batch.halt_reason = self._batch.halt_reason or sent.error
            raise Halted(sent.error)
        if exchange.status in (404, 405) and not sent.is_refused:
            self._absent[target.endpoint] = sent
        return sent
