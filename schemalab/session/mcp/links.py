"""One person's connected servers, and the calls that they have run.

All of it is in memory alone. So no workspace or link can name a command, connect anywhere, or allow a tool.
"""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from schemalab.conversation.turns import Call
from schemalab.mcp_servers.results import Outcome
from schemalab.mcp_servers.server import Server
from schemalab.mcp_servers.tools import ServerTool
from schemalab.stepper.servers import Served

_RUNS_KEPT = 20


@dataclass(eq=False)
class Link:
    """`tools` and `allowed` go by the names that the tools have in the editor."""

    server: Server
    listing: Future[tuple[ServerTool, ...]] | None = None  # until it has been taken into the editor
    tools: dict[str, ServerTool] = field(default_factory=dict)
    allowed: set[str] = field(default_factory=set)
    fault: str = ""  # of the last try to connect

    @property
    def name(self) -> str:
        return self.server.entry.name


@dataclass(eq=False)
class CallRun:
    """A call on its server. Once it has `landed` on its card, it has an outcome or a fault."""

    future: Future[Outcome]
    attempt: int  # from 1
    landed: Future[None] = field(default_factory=Future)
    outcome: Outcome | None = None
    fault: str = ""

    def stop(self) -> None:
        self.future.cancel()


@dataclass
class Links:
    """The visitor's lock guards it. `spend` counts one call against a host's budget, or raises."""

    spend: Callable[[], None] = lambda: None
    by_name: dict[str, Link] = field(default_factory=dict)
    runs: dict[tuple[str, Call], CallRun] = field(default_factory=dict)  # by the exchange that made the call

    def served(self, name: str) -> Served | None:
        link = next((link for link in list(self.by_name.values()) if name in link.tools), None)
        return Served(link.server, link.tools[name], name in link.allowed) if link else None

    def allow(self, name: str, is_allowed: bool) -> None:
        for link in list(self.by_name.values()):
            if name in link.tools:
                link.allowed = link.allowed | {name} if is_allowed else link.allowed - {name}

    def under_way(self) -> list[CallRun]:
        return [run for run in list(self.runs.values()) if not run.landed.done()]

    def stop(self) -> None:
        for run in self.under_way():
            run.stop()

    def keep(self, key: tuple[str, Call], run: CallRun) -> None:
        self.runs.pop(key, None)
        self.runs[key] = run
        for old in [key for key, each in self.runs.items() if each.landed.done()][:-_RUNS_KEPT]:
            del self.runs[old]
