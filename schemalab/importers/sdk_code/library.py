"""What a script's calls of libraries give: a request, a typed constructor's object, or a schema."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from schemalab import limits, providers
from schemalab.client.secrets import credentials_in
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.exchange import Headers
from schemalab.importers.sdk_code import operations
from schemalab.importers.sdk_code.schemas import ScriptSchemas
from schemalab.importers.sdk_code.script import CallSite, Helpers
from schemalab.importers.sdk_code.settling import Settled, settle
from schemalab.importers.sdk_code.syntax import Program
from schemalab.importers.sources.reading import Budget
from schemalab.providers import Target
from schemalab.text.document import DocumentError
from schemalab.wire.sdk.accounts import SDK_CALLS
from schemalab.wire.sdk.calls import UNSEEN, Invocation, SdkCalls
from schemalab.wire.sdk.values import Entries, Placeholder, is_known_text

_ENUM_MEMBER = re.compile(r"\b[A-Z]\w*[a-z]\.([A-Z][A-Z0-9_]*)$")
_OF_THEIR_ARGUMENT = ("toJSONSchema", "zodToJsonSchema")
_OF_THEIR_OWNER = ("model_json_schema", "json_schema", "schema", "toJSONSchema")


@dataclass(frozen=True)
class SdkRequest:
    site: CallSite
    endpoint: Endpoint
    maker: str
    url: str
    headers: Headers
    body: Settled

    @property
    def likely_provider(self) -> str:
        """Where neither its host nor its model tells: a client that is not in the text is taken for the usual one."""
        return self.maker if self.url.startswith(UNSEEN) else providers.GENERIC


class Library:
    def __init__(self, program: Program, budget: Budget, helpers: Helpers) -> None:
        self.requests: dict[int, SdkRequest] = {}  # by where the call ends; the first that each place makes
        self.credentials: list[str] = []
        self._budget = budget
        self._sdks = [
            (endpoint, sdk, ScriptSchemas(program, budget, helpers, Target(sdk.maker, "", endpoint)))
            for endpoint, sdk in SDK_CALLS.items()
        ]
        self._schemas = self._sdks[0][2]  # without a helper, all read a schema alike

    def enum_member(self, path: str) -> str:
        """The SDKs' enums have their names as their values."""
        found = _ENUM_MEMBER.search(path[-100:])
        return found[1] if found and self._is_type(path) else ""

    def result_of(self, call: Invocation, owner: Any) -> Any:
        """NotImplemented where only running the script would tell."""
        for endpoint, sdk, schemas in self._sdks:
            if sdk.sends(call):
                self._record(call, endpoint, sdk, schemas)
                return NotImplemented
            if helper := sdk.functions.get(call.name) or sdk.functions.get(".".join(call.path.split(".")[-2:])):
                return helper(call, schemas)
        if call.name[:1].isupper() and self._is_type(call.path) and not call.arguments:
            return Entries(call.keywords, call.span)
        if call.name in _OF_THEIR_ARGUMENT and call.arguments:
            return self._schema_of(call.argument(0), is_as_usual=len(call.arguments) == 1)
        if call.name in _OF_THEIR_OWNER and isinstance(owner, Placeholder):
            model = owner.calls[-1].argument(0) if owner.path.endswith("TypeAdapter()") else owner
            return self._schema_of(model, is_as_usual=not (call.arguments or call.keywords))
        return operations.call_function(call, partial(self._as_json, call.span.line))

    def _is_type(self, path: str) -> bool:
        return any(sdk.has_type(path) for _, sdk, _ in self._sdks)

    def _schema_of(self, model: Any, is_as_usual: bool) -> Any:
        """Options may change a schema in any way."""
        schema = self._schemas.plain(model) if is_as_usual else None
        return schema if isinstance(schema, dict) else NotImplemented

    def _as_json(self, line: int, value: Any) -> Any:
        settled = settle(value, line, self._budget)
        return NotImplemented if settled.computed else settled.value

    def _record(self, call: Invocation, endpoint: Endpoint, sdk: SdkCalls, schemas: ScriptSchemas) -> None:
        if call.span.end in self.requests:
            return
        line = call.span.line
        if len(self.requests) == limits.SCRIPT_CALLS:
            raise DocumentError(f"more calls of an SDK than the limit of {limits.SCRIPT_CALLS}", line)
        outgoing = sdk.outgoing(call, schemas)
        self.credentials += credentials_in(
            settle([call.settings, {"headers": outgoing.headers}], line, self._budget).value
        )
        headers = tuple((name.lower(), value) for name, value in outgoing.headers.items() if is_known_text(value))
        name = call.path[-100:].rpartition("()")[2].lstrip(".")
        name = re.sub(r"^(\w+\.)\1", r"\1", name)  # a default import repeats its package's name
        site = CallSite(name, line, call.span.end_line)
        body = settle(outgoing.body, line, self._budget)
        self.requests[call.span.end] = SdkRequest(site, endpoint, sdk.maker, outgoing.url, headers, body)
