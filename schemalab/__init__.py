"""Schema Lab: a playground and debugger for LLM structured output and function calling.

The names in `__all__` are the public Python API; docs/notebook.md describes them.
"""

import importlib

TYPE_CHECKING = False  # importing `typing` would cost more than the rest of this file
if TYPE_CHECKING:
    from schemalab.compare.tables import pass_rates
    from schemalab.errors import SchemaLabError
    from schemalab.notebook.answer import Answer
    from schemalab.notebook.conversation import Conversation
    from schemalab.notebook.doctor import Diagnosis, Repair, check, fix
    from schemalab.notebook.explaining import Explanation, explain
    from schemalab.notebook.lab import Lab, connect
    from schemalab.notebook.mcp import McpServer, mcp_server
    from schemalab.notebook.suites import SuiteRun, run_suite
    from schemalab.notebook.validation import Verdict, validate

__all__ = [
    "Answer",
    "Conversation",
    "Diagnosis",
    "Explanation",
    "Lab",
    "McpServer",
    "Repair",
    "SchemaLabError",
    "SuiteRun",
    "Verdict",
    "check",
    "connect",
    "explain",
    "fix",
    "mcp_server",
    "pass_rates",
    "run_suite",
    "validate",
]

_HOMES = {
    "Answer": "notebook.answer",
    "Conversation": "notebook.conversation",
    "Diagnosis": "notebook.doctor",
    "Explanation": "notebook.explaining",
    "Lab": "notebook.lab",
    "McpServer": "notebook.mcp",
    "Repair": "notebook.doctor",
    "SchemaLabError": "errors",
    "SuiteRun": "notebook.suites",
    "Verdict": "notebook.validation",
    "check": "notebook.doctor",
    "connect": "notebook.lab",
    "explain": "notebook.explaining",
    "fix": "notebook.doctor",
    "mcp_server": "notebook.mcp",
    "pass_rates": "compare.tables",
    "run_suite": "notebook.suites",
    "validate": "notebook.validation",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'schemalab' has no attribute {name!r}")
        return getattr(importlib.import_module(f"schemalab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
