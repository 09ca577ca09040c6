"""An exchange and the schema as written -> what happened, and what to do next."""

from schemalab.verdict.answers import checked, judge_call, judge_text, judge_value
from schemalab.verdict.model import CallCheck, Check, Kind, Verdict, title_of
from schemalab.verdict.replies import judge

__all__ = [
    "CallCheck",
    "Check",
    "Kind",
    "Verdict",
    "checked",
    "judge",
    "judge_call",
    "judge_text",
    "judge_value",
    "title_of",
]
