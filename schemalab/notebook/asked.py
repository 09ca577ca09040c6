"""The schema that a caller asks a model for: what is sent, and what the answer is then held to."""

from dataclasses import dataclass
from typing import Any

from schemalab.doctor.helpers import helper_for
from schemalab.errors import SchemaLabError
from schemalab.notebook.checks import checks_of
from schemalab.notebook.doctor import Repair
from schemalab.notebook.inputs import as_document, as_schema_draft
from schemalab.providers import Target
from schemalab.schema.validation import Problem
from schemalab.session.drafts import SchemaDraft
from schemalab.text.document import Document
from schemalab.verdict import Check, judge_value
from schemalab.wire.tools import find_tools


@dataclass(frozen=True)
class Asked:
    draft: SchemaDraft
    written: Document | None  # what an SDK's helper would start from
    given: Any  # the caller's own schema or class; of a repair, the one that was repaired
    repair: Repair | None = None

    @staticmethod
    def of(schema: Any, strict: bool, helper: bool) -> "Asked":
        if not isinstance(schema, Repair):
            written = None if schema is None else as_document(schema, helper=helper)
            return Asked(as_schema_draft(schema, strict), written, schema)
        if find_tools(schema.schema):
            raise SchemaLabError("That is a repair of tools. Give its `schema` as the tools, and `restore` each call.")
        return Asked(as_schema_draft(schema.schema, strict), None, schema._given, schema)

    def helper(self, target: Target) -> str | None:
        found = self.written and helper_for(self.written, target, "output", self.draft.strict)
        return found.name if found else None

    def checks(self, tools: Any = ()) -> dict[str, Check]:
        checks = checks_of(self.given, tools)
        if not (repair := self.repair):
            return checks

        def by_original(value: Any) -> list[Problem]:
            written, restored = repair._case.document, repair._fixed.map_back(value)
            problems = restored.problems or judge_value(written.value, restored.value, written).problems
            return list(problems or (checks[""](restored.value) if "" in checks else ()))

        return checks | {"": by_original}

    def meant_by(self, value: Any) -> Any:
        """An answer, in the shape that the caller wrote."""
        return self.repair._fixed.map_back(value).value if self.repair else value
