"""How a body goes through an official SDK's `create`."""

from typing import NamedTuple

from schemalab import wire
from schemalab.errors import SchemaLabError
from schemalab.export.access import Access
from schemalab.export.literals import Pieces
from schemalab.wire.exporting import Sdk


class SdkCall(NamedTuple):
    extra_fields: list[str]
    query: dict[str, Pieces]
    headers: dict[str, Pieces]  # those that the SDK would not send by itself


def call_for(sdk: Sdk, request: wire.Request, access: Access) -> SdkCall:
    required, optional = sdk.required_fields.split(), sdk.optional_fields.split()
    if missing := [name for name in required if name not in request.body]:
        raise SchemaLabError(f"The {sdk.package} SDK cannot send a request without {missing[0]}; export it with httpx.")
    if not access.base_url.endswith(sdk.own_path):
        raise SchemaLabError(
            f"The {sdk.package} SDK only reaches a base URL that ends in {sdk.own_path}; export it with httpx."
        )
    extra_fields = [name for name in request.body if name not in required + optional]
    # An SDK sends the key in one header of its own choice, and may leave that out when it is given another.
    is_usual = list(access.key_headers) == [sdk.key_header]
    return SdkCall(extra_fields, access.parameters, ({} if is_usual else access.key_headers) | access.extra_headers)
