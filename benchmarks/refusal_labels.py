"""What a right explanation of each recorded refusal is. Model-labelled, from reading the errors and their requests."""

import json
import re

from schemalab.doctor.finding import Finding
from schemalab.text import pointer

_MEDIA = "image|audio|video|file|document"

# The first entry whose words are in the error holds. Its pattern has to match the start of "POINTER VALUE RULE".
_LABELS = [
    (r"bad.model|does not exist|[Nn]ot [Ee]xist|is not found|not_found_error", r".* error\.unknown-model$"),
    (r"model (name|identifier|ID)", r".* error\.unknown-model$"),
    (r"context (length|window)|too long|[Ii]nput token", r".* error\.context-length$"),
    (r"Tool call validation failed", r"/tools"),
    (r"tool_choice|Tool choice", r"/tool_choice"),
    (r"prefill", r"/messages/1\b"),
    (r"additionalProperties", r"/output_config/format/schema"),
    (r"json_schema\.name", r"/response_format/json_schema/name"),
    (r"response.format|json schema is required", r"/response_format"),
    (r"(?i)logprobs", r"\S*[lL]ogprobs "),
    (r"tools\[0\]\.type|list\[Tool\]", r"/tools/0"),
    (r"tool calling", r"/tools"),
    (r"'stop'", r"/stop"),
    (r"Web search options", r"/web_search_options "),
    (r"'temperature'", r"/temperature"),
    (r"effort level", r"/output_config/effort"),
    (r"max_tokens or model output", r"/max_(completion_)?tokens"),
    (r"messages\[0\]\.role", r"/messages/0/role"),
    (r"content must be a string", r"/messages/0/content"),
    (r"content\[0\]\.type", r"/messages/1/content/0"),
    (r"tool call call-a", r"/input/1\b"),
    (r"of type 'reasoning'", r"/input/1\b"),
    (r"s3Uri|source\.type", r"\S*/s3Location"),
    (r"(?i)multimodal|image|audio|video|file|provided URL|toolResult", rf"(?=\S*/\d+/\S*\d).*(?:{_MEDIA})"),
]


def is_right(first: Finding, request: dict[str, object], error: str) -> bool:
    """False also for an error that says nothing, and so has no label."""
    wanted = next((wanted for words, wanted in _LABELS if re.search(words, error)), None)
    value = json.dumps(pointer.lookup(request, first.pointer))
    return bool(wanted and re.match(wanted, f"{first.pointer} {value} {first.rule}"))
