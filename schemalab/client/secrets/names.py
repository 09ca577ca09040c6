"""Which headers, query parameters, variables and fields carry a credential."""

import re
from functools import lru_cache

from schemalab.client.secrets.values import is_placeholder, looks_random, without_scheme

Path = tuple[str, ...]

# What stands under one of these is the user's or the model's text, or a schema. Nothing in it is a credential's place.
DATA_FIELDS = frozenset(
    """arguments const content contents conversation default description edits enum example examples history input
    instructions messages prompt prompts properties saved_files saved_results schema system system_instruction
    systemInstruction stop stop_sequences stopSequences turns $defs
    definitions""".split()  # noqa: SIM905 - a list literal would take a line a word
)
_FILE_ADDRESSES = ("image_url", "image_url/url", "file_url", "source/url", "fileUri", "file_uri")

_SECRET_WORD = re.compile(
    r"(?:^|-)(?:auth(?!or$|or-|ority)\w*|bearer|code|cookie|creds?|jwt|licen[cs]e|otp|pass|pin|pw|pwd|session|sig)(?:-|$)"
    r"|(?:key|token)(?:-|$)|secret|passw|passphrase|passcode|credential|signature"
)
_ONLY_SOUNDS_SECRET = re.compile(r"ratelimit|idempotency|(?:status|error|country|language)-code|www-authenticate")
_ONLY_LOOKS_SECRET = re.compile(
    r"idempotency|request-id|correlation|trace|organization|project|user-agent|version|beta"
)
_SECRET_FIELD = re.compile(
    r"(?:(?:api|access|account|auth|secret|private|master|subscription)-?key(?:-id)?|authorization|credentials?"
    r"|(?:access|api|auth|authorization|bearer|hf|refresh|security|session)-?token"
    r"|secret|password|passphrase|cookie|connection-string)$"
)
_HOLDS_CREDENTIALS = re.compile(r"(?:headers|authentication|^auth|credentials|^env|query|query-params)$")


@lru_cache(maxsize=1024)
def _spelt(name: str) -> str:
    """`apiKey`, `API_KEY` and `Api-Key` -> `api-key`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_. ]", "-", name[-80:]).lower()


def is_secret_name(name: str) -> bool:
    """For a header, a query parameter or a shell variable."""
    return bool(_SECRET_WORD.search(_spelt(name))) and not _ONLY_SOUNDS_SECRET.search(_spelt(name))


def is_secret_header(name: str, value: str) -> bool:
    """Gateways invent their own names, so a value that looks like a credential counts under any name."""
    if is_secret_name(name) or re.match(r"(?i:Bearer|Basic) \S+$", value):
        return True
    return looks_random(value) and "://" not in value and not _ONLY_LOOKS_SECRET.search(_spelt(name))


def is_secret_parameter(name: str, value: str) -> bool:
    return is_secret_name(name) or (len(value) >= 20 and is_secret_header(name, value))


def is_secret_field(name: str, value: str) -> bool:
    """Stricter than for headers: a body also has `prompt_cache_key`, `eos_token` and `signature`."""
    return bool(_SECRET_FIELD.search(_spelt(name))) or (name in ("key", "token") and looks_random(value))


def is_data(path: Path) -> bool:
    return not DATA_FIELDS.isdisjoint(path)


def is_file_address(path: Path) -> bool:
    """An attachment's URL stands among the user's text, but a signed one holds a credential."""
    return "/".join(path[-2:]).endswith(_FILE_ADDRESSES)


def is_secret_place(path: Path, value: str) -> bool:
    """Whether the string at this path of a body or a draft stands where a credential does."""
    if not path or is_data(path):
        return False
    if len(path) > 1 and _HOLDS_CREDENTIALS.search(_spelt(path[-2])):
        return is_secret_header(path[-1], value)
    return is_secret_field(path[-1], value)


def credential_at(path: Path, value: str) -> str:
    """The credential that this string is by its place, if any."""
    credential = without_scheme(value) if is_secret_place(path, value) else ""
    return "" if is_placeholder(credential) else credential
