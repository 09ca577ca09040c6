"""Python, JavaScript or TypeScript that calls an SDK, as the request that it would send. None of it is run."""

import re

NO_CALL = (
    "this code has no call that sends a request through the openai, anthropic, google-genai or ollama SDK, "
    "such as client.chat.completions.create(...)"
)

_CALL = re.compile(
    r"(?:completions|responses|messages|_response|ChatCompletion)\s*+\.\s*+(?:a?create|parse|stream|tool_?[rR]unner)\s*+[(<]"
    r"|\b(?:chat|generate_?[cC]ontent\w*+|send_?[mM]essage\w*+)\("
)
_DATA = re.compile(r"\ufeff?\s*+(?:```\w*+\s*+)?(?:[{\[]|curl\b)")
_STATEMENT = re.compile(r"^(?:from [\w.]++ import |import [\w{*]|(?:async )?(?:def|function) \w++ ?\()", re.MULTILINE)


def is_code(text: str) -> bool:
    return not _DATA.match(text) and bool(_STATEMENT.search(text) or may_be_script(text))


def may_be_script(text: str) -> bool:
    """A quick look, so that no parser is loaded for a body or a command."""
    return not _DATA.match(text) and bool(_CALL.search(text))
