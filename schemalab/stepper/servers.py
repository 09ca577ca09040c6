"""Results that come from an MCP server."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from schemalab.conversation.turns import Call, Result
from schemalab.mcp_servers import worker
from schemalab.mcp_servers.server import Server
from schemalab.mcp_servers.tools import ServerTool
from schemalab.stepper.results import FunctionResults


@dataclass(frozen=True)
class Served:
    """A tool, the server that runs it, and whether it may run without its user being asked."""

    server: Server
    tool: ServerTool
    is_allowed: bool


@dataclass(frozen=True)
class ServerResults(FunctionResults):
    """Functions, and beside them the tools of servers, by the names that the model knows them by."""

    served: Mapping[str, Served] = field(default_factory=dict)

    def can_run(self, call: Call) -> bool:
        return super().can_run(call) or (self.verdicts[call].valid and call.name in self.served)

    def lacks(self, calls: Sequence[Call]) -> str:
        for call in filter(self._is_due, calls):
            if not (served := self.served[call.name]).is_allowed:
                return (
                    f"{call.name} is not marked read-only, so it was not run. "
                    f"Give it a result, or let it run with server.allow({served.tool.name!r})."
                )
        return super().lacks(calls)

    def result(self, call: Call) -> Result:
        if self._is_due(call):
            served = self.served[call.name]
            outcome = worker.result_of(served.server.call(served.tool, self.verdicts[call].value))
            self.ran[call] = outcome.result(call.id)
            for remark in filter(None, (outcome.mismatch, *outcome.notes)):
                warnings.warn(f"{call.name}: {remark}", stacklevel=1)
        return super().result(call)

    def _is_due(self, call: Call) -> bool:
        return call.name in self.served and self.can_run(call) and call not in self.given and call not in self.ran
