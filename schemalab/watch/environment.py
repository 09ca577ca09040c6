"""The variables that point a program's SDKs at a watcher."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec

from schemalab import providers
from schemalab.conversation.endpoint import Endpoint
from schemalab.watch.exchanges import WatchedServer

_FROM_THE_VERSION_ON = re.compile(r"/v\d\w*(?!.*/v\d)(?:/.*)?$")
_NAMES_AN_ADDRESS = re.compile(r"(?:URL|BASE|ENDPOINT|HOST)$", re.IGNORECASE)


class _Sdk(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """sdks.toml explains the fields."""

    endpoint: Endpoint
    has_version: bool = False
    maker: str = ""
    cue: str = ""


@cache
def _sdks() -> dict[str, _Sdk]:
    return msgspec.toml.decode(Path(__file__).with_name("sdks.toml").read_bytes(), type=dict[str, _Sdk])


def sdk_variables(server: WatchedServer, origin: str) -> dict[str, str]:
    """For a watcher at `origin`."""
    root = _FROM_THE_VERSION_ON.sub("", server.path)
    sdks = ((name, sdk) for name, sdk in _sdks().items() if _is_meant(sdk, server))
    return {name: origin + (server.path if sdk.has_version else root) for name, sdk in sdks}


def _is_meant(sdk: _Sdk, server: WatchedServer) -> bool:
    """A program may use several providers, and the key of one must not be led to another."""
    if not server.owner or (sdk.cue and sdk.cue in server.path):
        return True
    if any(each.maker == server.owner for each in _sdks().values()):
        return sdk.maker == server.owner
    return sdk.endpoint in providers.load(server.owner).endpoints


def redirections(server: WatchedServer, origin: str, environment: Mapping[str, str]) -> dict[str, str]:
    """Those, and every variable that names the server now, such as a gateway's or a framework's own."""
    at_server = re.compile(rf"{re.escape(server.origin)}(?=[/?]|$)")
    addresses = ((name, value) for name, value in environment.items() if _NAMES_AN_ADDRESS.search(name))
    moved = {name: origin + value.removeprefix(server.origin) for name, value in addresses if at_server.match(value)}
    return sdk_variables(server, origin) | moved


def bypassing_proxies(environment: Mapping[str, str]) -> dict[str, str]:
    """An HTTP proxy cannot reach our loopback. The relay itself still goes through it."""
    bypassed = environment.get("no_proxy") or environment.get("NO_PROXY")
    if bypassed == "*" or not any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in environment):
        return {}
    return dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, (bypassed, "127.0.0.1"))))
