"""What probes have measured, kept by server and model."""

import contextlib
from collections.abc import Iterable, Iterator
from datetime import date

import msgspec

from schemalab import sandbox
from schemalab.client.connection import SANDBOX
from schemalab.conversation.exchange import Headers
from schemalab.doctor.finding import Measurement
from schemalab.errors import SchemaLabError
from schemalab.history.store import Filter, Store

_MOST_RUNS_SEARCHED = 10_000


def injected_fault(headers: Headers) -> str:
    """What a request with these headers asks the sandbox to get wrong on purpose."""
    return next((value for name, value in headers if name.lower() == sandbox.FAULT_HEADER.lower()), "")


def measured(store: Store, origin: str, model: str) -> tuple[Measurement, ...]:
    with contextlib.suppress(SchemaLabError, msgspec.DecodeError):
        if data := store.note(_note_name(origin, model)):
            return msgspec.json.decode(data, type=tuple[Measurement, ...])
        return _upgrade(store, origin, model)
    return ()


def add_measured(store: Store, origin: str, model: str, measurements: Iterable[Measurement]) -> None:
    """The newest conclusive result for each feature and endpoint stands."""
    every = (*measured(store, origin, model), *(new for new in measurements if new.result != "inconclusive"))
    latest = {(each.feature, each.endpoint): each for each in every}
    store.keep_note(_note_name(origin, model), msgspec.json.encode(list(latest.values())))


def clear_measured(store: Store, origin: str, model: str) -> None:
    """An empty note stays, or that of version 1 would be read again."""
    store.keep_note(_note_name(origin, model), b"[]")


def _note_name(origin: str, model: str) -> str:
    return f"evidence {origin} {model}"


def _upgrade(store: Store, origin: str, model: str) -> tuple[Measurement, ...]:
    """Version 1 also kept what it measured under an injected fault. The probe's runs in History tell which that was."""
    data = store.note(f"measured {origin} {model}")
    if not data:
        return ()
    faulted = set(_faulted_probes(store, origin, model))
    stored = msgspec.json.decode(data, type=tuple[Measurement, ...])
    sound = tuple(each for each in stored if (each.endpoint, each.date) not in faulted)
    with contextlib.suppress(SchemaLabError):
        store.keep_note(_note_name(origin, model), msgspec.json.encode(sound))
    return sound


def _faulted_probes(store: Store, origin: str, model: str) -> Iterator[tuple[str, str]]:
    """The endpoint and the date of each."""
    entries, _ = store.find(Filter(model=[model], source=["probe"]), _MOST_RUNS_SEARCHED)
    for exchange, _snapshot in filter(None, (store.get(entry.id) for entry in entries)):
        is_here = origin == SANDBOX if exchange.simulated else exchange.url.startswith(origin)
        if is_here and injected_fault(exchange.request_headers):
            yield exchange.endpoint, date.fromtimestamp(exchange.started).isoformat()
