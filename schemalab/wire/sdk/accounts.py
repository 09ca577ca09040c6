"""The formats whose folders have an `sdk.py`. They are loaded only when a script is read."""

from importlib import import_module
from importlib.util import find_spec

from schemalab.conversation.endpoint import Endpoint
from schemalab.wire.registry import FORMATS
from schemalab.wire.sdk.calls import SdkCalls

SDK_CALLS: dict[Endpoint, SdkCalls] = {
    name: import_module(module).CALLS for name in FORMATS if find_spec(module := f"schemalab.wire.{name}.sdk")
}
