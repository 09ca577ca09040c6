"""The requests that are not passed on."""

import re
from typing import NamedTuple

from schemalab.watch.capture import Capture

_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.IGNORECASE)


class Refusal(NamedTuple):
    status: int
    message: str


def refusal_of(request: Capture) -> Refusal | None:
    """Any web page can reach loopback, directly or under a name of its own, and the server may trust this machine."""
    headers = {name.lower(): value for name, value in request.request_headers}
    if not request.target.startswith("/"):
        return Refusal(400, "This is no HTTP proxy: it has one server. Use its address as the SDK's base URL.")
    if not _OWN_HOST.fullmatch(headers.get("host", "")):
        return Refusal(403, "The Host header must be 127.0.0.1 or localhost.")
    if "origin" in headers or "sec-fetch-site" in headers:
        return Refusal(403, "Requests from a browser, such as those with an Origin header, are not relayed.")
    if headers.get("authorization", "").startswith("AWS4-") or "x-amz-signature=" in request.target.lower():
        return Refusal(
            400,
            "A signed Bedrock request cannot be relayed: its AWS signature covers the host, which has to change. "
            "Use a Bedrock API key as a bearer token, or paste the request into the Doctor.",
        )
    return None
