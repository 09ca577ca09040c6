"""Whether someone is the owner on their own machine, or a visitor of a shared app."""

import ipaddress
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

_FORWARDING_HEADERS = ("forwarded", "via", "x-real-ip", "true-client-ip", "cf-connecting-ip", "x-original-host")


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
