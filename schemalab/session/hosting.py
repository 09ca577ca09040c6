"""Shared mode: when it holds, which connections visitors may use, and what they may spend."""

import ipaddress
import os
import threading
import time
import tomllib
from collections import Counter, OrderedDict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec

from schemalab import limits, providers
from schemalab.client.connection import SANDBOX, Connection, normalise_base_url
from schemalab.errors import SchemaLabError
from schemalab.history.store import Store, data_folder
from schemalab.text.document import decode_text

_FORWARDING_HEADERS = ("forwarded", "via", "x-real-ip", "true-client-ip", "cf-connecting-ip", "x-original-host")
_MOST_VISITORS = 300

Count = Annotated[int, msgspec.Meta(ge=0)]


class Listed(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    provider: str = "generic"
    base_url: str = ""  # the provider's own, if left out
    key_env: str = ""  # without one, visitors may type a key of their own
    model: str = ""

    def connect(self, typed_key: str = "") -> Connection:
        base_url = normalise_base_url(self.base_url or providers.load(self.provider).base_url)
        return Connection(self.name, self.provider, base_url, os.environ[self.key_env] if self.key_env else typed_key)


class HostConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    connections: tuple[Listed, ...] = ()
    visitor_requests: Count = 100
    total_requests: Count = 2000
    period_hours: Annotated[float, msgspec.Meta(gt=0)] = 24
    visitor_header: str = ""  # set by the proxy's sign-in; without it a cookie tells visitors apart


def is_loopback(host: str) -> bool:
    """For a name or address, with or without a port."""
    try:
        name = host if host.count(":") > 1 and "[" not in host else urlsplit(f"//{host}").hostname or ""
        if name == "localhost":
            return True
        address = ipaddress.ip_address(name)
    except ValueError:
        return False
    return bool((getattr(address, "ipv4_mapped", None) or address).is_loopback)


def is_shared(bound_to: str | None, headers: Mapping[str, str], client: str | None = None) -> bool:
    """Anything short of the owner on their own machine is shared. `bound_to` None is every address."""
    if os.environ.get("SCHEMALAB_SHARED", "").lower() not in ("", "0", "false", "no") or not is_loopback(
        bound_to or ""
    ):
        return True
    headers = {name.lower(): value for name, value in headers.items()}
    if any(name in _FORWARDING_HEADERS or name.startswith("x-forwarded-") for name in headers):
        return True
    # A proxy that adds nothing and rewrites Host still passes on the browser's Origin.
    places = [headers.get("host"), headers.get("origin", "").rpartition("://")[2], client]
    return any(place and not is_loopback(place) for place in places)


def load_config() -> HostConfig:
    """From SCHEMALAB_CONNECTIONS, else connections.toml in the data folder, else the sandbox alone."""
    named = os.environ.get("SCHEMALAB_CONNECTIONS")
    path = Path(named) if named else data_folder() / "connections.toml"
    if not named and not path.exists():
        return HostConfig()
    try:
        config = msgspec.convert(tomllib.loads(decode_text(path.read_bytes())), HostConfig)
        _check(config)
    except (OSError, ValueError, msgspec.ValidationError, SchemaLabError) as error:
        raise SchemaLabError(f"{path.name} cannot be used: {error}") from None
    return config


def _check(config: HostConfig) -> None:
    names = Counter([SANDBOX, *(listed.name.lower() for listed in config.connections)])
    for listed in config.connections:
        if names[listed.name.lower()] > 1:
            raise SchemaLabError(f"the name {listed.name!r} is taken twice")
        # The variable's name stays out of the message: people paste the key itself there.
        if listed.key_env and len(os.environ.get(listed.key_env, "").strip()) < limits.SHORTEST_SECRET:
            raise SchemaLabError(
                f"key_env of {listed.name!r} must name a variable that holds a key "
                f"of {limits.SHORTEST_SECRET} characters or more"
            )
        listed.connect()


class Host:
    """What one process keeps for its visitors, in memory only."""

    def __init__(self, config: HostConfig, clock: Callable[[], float] = time.monotonic) -> None:
        self.config = config
        self._clock = clock
        self._lock = threading.Lock()
        self._stores: OrderedDict[str, Store] = OrderedDict()
        self._spent: Counter[str] = Counter()
        self._period_start = clock()

    def store(self, visitor: str) -> Store:
        with self._lock:
            if visitor not in self._stores:
                self._stores[visitor] = Store.in_memory()
            self._stores.move_to_end(visitor)
            if len(self._stores) > _MOST_VISITORS:
                self._stores.popitem(last=False)
            return self._stores[visitor]

    def remaining(self, visitor: str) -> int:
        with self._lock:
            return min(self._room(visitor))

    def admit(self, visitor: str) -> None:
        """Count one request, or raise."""
        with self._lock:
            own, total = self._room(visitor)
            if own <= 0:
                raise SchemaLabError(
                    f"You have used your {self.config.visitor_requests} requests. The sandbox is free."
                )
            if total <= 0:
                raise SchemaLabError("The host's budget for all visitors is spent. The sandbox is free.")
            self._spent[visitor] += 1

    def _room(self, visitor: str) -> tuple[int, int]:
        if self._clock() - self._period_start >= self.config.period_hours * 3600:
            self._spent.clear()
            self._period_start = self._clock()
        return self.config.visitor_requests - self._spent[visitor], self.config.total_requests - self._spent.total()
