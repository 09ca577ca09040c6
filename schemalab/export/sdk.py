"""How a body goes through an official SDK's `create`."""

from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.export.access import Access, Header

_METHODS = {"chat": "chat.completions", "responses": "responses", "messages": "messages"}
_REQUIRED = {"chat": ("model", "messages"), "responses": (), "messages": ("model", "messages", "max_tokens")}
# Only what every recent SDK release names. Anything else goes through extra_body, which takes all.
_COMMON = {"model", "tools", "tool_choice", "stream"}
_NAMED = {
    "chat": {"messages", "response_format", "temperature", "max_tokens", "max_completion_tokens", "stream_options"},
    "responses": {"input", "instructions", "text", "temperature", "max_output_tokens", "store", "include"},
    "messages": {"messages", "max_tokens", "system"},
}


class SdkCall(NamedTuple):
    package: str
    method: str
    extra_fields: list[str]
    query: dict[str, str]
    headers: list[Header]  # those that the SDK would not send by itself


def call_for(body: dict[str, Any], endpoint: Endpoint, access: Access) -> SdkCall:
    package = "anthropic" if endpoint == "messages" else "openai"
    if missing := [name for name in _REQUIRED[endpoint] if name not in body]:
        raise SchemaLabError(f"The {package} SDK cannot send a request without {missing[0]}; export it with httpx.")
    if package == "anthropic" and not access.base_url.endswith("/v1"):
        raise SchemaLabError("The anthropic SDK only reaches a base URL that ends in /v1; export it with httpx.")
    extra_fields = [name for name in body if name not in _COMMON | _NAMED[endpoint]]
    query = dict(parse_qsl(access.query, keep_blank_values=True))
    # Given an Authorization header, the anthropic SDK leaves out its own x-api-key, so both are spelt out.
    keyed = [header for header in access.key_headers if header.variable]
    headers = [*(keyed if len(keyed) > 1 else []), *access.extra_headers]
    return SdkCall(package, _METHODS[endpoint], extra_fields, query, headers)
