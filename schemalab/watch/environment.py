"""The variables that point a program's SDKs at a watcher. An SDK takes its key wherever its variable leads."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from schemalab import providers
from schemalab.conversation.endpoint import Endpoint
from schemalab.session.hosting.mode import is_loopback
from schemalab.watch.exchanges import WatchedServer

_FROM_THE_VERSION_ON = re.compile(r"/v\d\w*(?!.*/v\d)(?:/.*)?$")
_NAMES_AN_ADDRESS = re.compile(r"(?:URL|BASE|ENDPOINT|HOST)$", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"\s*(?:\w+://)?(\[.*?\]|[^/:?\s]*)(?::(\d+))?")


class _Sdk(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """sdks.toml explains the fields."""

    maker: str
    endpoint: Endpoint
    has_version: bool = False
    cue: str = ""
    is_usual: bool = False


@cache
def _sdks() -> dict[str, _Sdk]:
    return msgspec.toml.decode(Path(__file__).with_name("sdks.toml").read_bytes(), type=dict[str, _Sdk])


def makers() -> list[str]:
    return list(dict.fromkeys(sdk.maker for sdk in _sdks().values()))


def sdk_variables(server: WatchedServer, origin: str, chosen: Collection[str] = ()) -> dict[str, str]:
    """For a watcher at `origin`: those of the `chosen` makers' SDKs, or else of all that the server can serve."""
    root, chosen = _FROM_THE_VERSION_ON.sub("", server.path), chosen or _served(server)
    sdks = ((name, sdk) for name, sdk in _sdks().items() if sdk.maker in chosen)
    return {name: origin + (server.path if sdk.has_version else root) for name, sdk in sdks}


def redirections(
    server: WatchedServer, origin: str, environment: Mapping[str, str], chosen: Collection[str] = ()
) -> dict[str, str]:
    """What to set for a program, which may use other providers too: their keys must not be led to this server.

    Every variable that names the server now is moved, such as a gateway's or a framework's own.
    """
    at_server = re.compile(rf"{re.escape(server.origin)}(?=[/?]|$)")
    addresses = ((name, value) for name, value in environment.items() if _NAMES_AN_ADDRESS.search(name))
    moved = {name: origin + value.removeprefix(server.origin) for name, value in addresses if at_server.match(value)}
    if chosen:
        return sdk_variables(server, origin, chosen) | moved
    presumed = _presumed(server, is_named=bool(moved))
    variables = sdk_variables(server, origin, presumed) if presumed else {}
    return {name: value for name, value in variables.items() if _is_free(environment.get(name, ""), server)} | moved


def _served(server: WatchedServer) -> set[str]:
    if not server.owner:
        return set(makers())
    endpoints = providers.load(server.owner).endpoints
    return _cued(server) | {sdk.maker for sdk in _sdks().values() if sdk.endpoint in endpoints}


def _cued(server: WatchedServer) -> set[str]:
    return {sdk.maker for sdk in _sdks().values() if sdk.cue and sdk.cue in server.path}


def _presumed(server: WatchedServer, *, is_named: bool) -> set[str]:
    """The makers whose SDKs are taken to be this server's. Where a variable names it, there is no need to guess."""
    own = {maker for maker in makers() if maker == server.owner}
    if is_named:
        return own
    if is_loopback(urlsplit(server.origin).netloc):  # no key leaves this machine
        return _served(server)
    by_rules = {maker for maker in makers() if maker == server.rules}
    return own | _cued(server) or by_rules or {sdk.maker for sdk in _sdks().values() if sdk.is_usual}


def _is_free(address: str, server: WatchedServer) -> bool:
    """Whether an SDK's variable is unset, or names this server in other words, as OLLAMA_HOST often does."""
    (host, port), (own_host, own_port) = _place(address), _place(server.origin)
    return not address.strip() or (host == own_host and port in ("", own_port))


def _place(address: str) -> tuple[str, str]:
    host, port = _HOST_AND_PORT.findall(address.lower())[0]
    return "localhost" if host in ("", "0.0.0.0") or is_loopback(host) else host, port


def bypassing_proxies(environment: Mapping[str, str]) -> dict[str, str]:
    """An HTTP proxy cannot reach our loopback. The relay itself still goes through it."""
    bypassed = environment.get("no_proxy") or environment.get("NO_PROXY")
    if bypassed == "*" or not any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in environment):
        return {}
    return dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, (bypassed, "127.0.0.1"))))
