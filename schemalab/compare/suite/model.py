"""What a suite holds. It has no place for an address or a key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from msgspec import Struct

from schemalab.client.batch import check_budget
from schemalab.client.connection import SANDBOX
from schemalab.compare.cases import Case
from schemalab.compare.plan import Candidate, Plan
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.session.compose import with_prompts
from schemalab.text.document import Document, DocumentError
from schemalab.verdict import Check
from schemalab.wire.tools import read_tools

VERSION = 1


class Model(Struct, frozen=True, omit_defaults=True):
    """What is empty is left to whoever runs the suite."""

    provider: str = ""  # a preset's name, or the sandbox's
    model: str = ""
    endpoint: Endpoint | None = None
    rules: str = ""  # in place of a provider: whose rules hold at a server that the suite does not name

    @property
    def follows(self) -> str:
        """The provider whose rules and spellings it wants at any address, or "". That brings no address and no key."""
        return self.rules or ("" if self.provider == SANDBOX else self.provider)


@dataclass(frozen=True)
class Suite:
    """The `text` of `schema` and of `tools` is fit for an editor."""

    cases: Sequence[Case]
    schema: Document | None = None
    schema_name: str = "answer"
    strict: bool = True
    tools: Document | None = None
    tool_choice: ToolChoice | None = None
    system: str = ""
    settings: Settings = field(default_factory=Settings)
    models: Sequence[Model] = ()
    modes: Sequence[str] = ("json_schema",)
    repeats: int = 1
    threshold: float = 1.0  # the share of requests that must pass, in every cell
    checks: Mapping[str, Check] = field(default_factory=dict)  # the validators of an imported model
    notes: Sequence[str] = ()  # what was assumed in reading its file of cases
    masked: Sequence[DocumentError] = ()  # where a credential was left out in saving: it opens, but cannot be run

    @property
    def task(self) -> Task:
        """With an empty prompt, for each case to fill."""
        output = Output("json_schema", self.schema.value, self.schema_name, self.strict) if self.schema else Output()
        tools = read_tools(self.tools) if self.tools else ()
        return Task(with_prompts((), self.system, "", last=True), output, tools, self.tool_choice, self.settings)

    def plan(self, candidates: Sequence[Candidate]) -> Plan:
        plan = Plan.of(self.task, self.cases, candidates, self.modes, self.repeats, self.schema)
        check_budget(plan.requests)
        return replace(plan, checks=self.checks)
