"""Takes credentials out of any text, leaving every line where it was."""

import re

from schemalab.client.connection import is_secret_name
from schemalab.importers.request_file.curl import CREDENTIALS, HEADERS, Argument, read_curl
from schemalab.text.document import DocumentError

REMOVED = "REMOVED"

_VARIABLE = re.compile(r"\$\{?[A-Z_][A-Z0-9_]*\}?|\$\{\w+\}|\$[a-z_]+|\$env:\w+|%\w+%|\{\{[\w. ]+\}\}")
_SCHEME = r"(?:(?i:Bearer|Basic|Token|Api-Key|Key)[ \t]++)?+"
_QUOTE = r"""(?:[\\^]{0,7}["'])"""
# A secret never takes in a quote, backslash or caret, so what surrounds it still parses.
_VALUE = r"""(?P<secret>[^\s"'\\^,;&<>()\[\]{}]++)"""
_NAME = (
    r"(?=[abcrsABCRS])(?i:api[-_]?key|authorization(?:_token)?|(?:access|auth|api|bearer|refresh|security|session)[-_]?token"
    r"|client[-_]?secret|secret[-_]?(?:access[-_]?)?key|subscription-key)"
)
_START = r"(?:(?<![\w+/-])|(?<=\\[nt]))"
_QUERY_NAME = r"(?i:(?:[\w-]{0,30}[-_]|api|access|auth)?(?:key|token|sig|signature|secret|password|auth|credential))"

# Each pattern runs only if the lower-cased text holds one of its cues, since a request may be 32 MiB.
_NAME_CUES = ("key", "authorization", "token", "secret")
_PATTERNS = [
    (cues, re.compile(pattern))
    for cues, pattern in (
        (_NAME_CUES, rf"{_NAME}{_QUOTE}\]?[ \t]*[:=]\s{{0,80}}b?{_QUOTE}{_SCHEME}{_VALUE}"),
        (_NAME_CUES, rf"{_NAME}=(?:{_QUOTE})?{_SCHEME}{_VALUE}"),
        (_NAME_CUES, rf"(?i:x-[\w-]{{0,30}}(?:key|token|secret)|api-key):[ \t]*{_SCHEME}{_VALUE}"),
        (_NAME_CUES, rf"{_NAME}:[ \t]*{_QUOTE}?{_SCHEME}(?=[\w.~+/=-]{{0,80}}\d|[\w.~+/=-]{{16}}){_VALUE}"),
        (("authorization",), rf"(?i:authorization:[ \t]*(?:Bearer|Basic|Token))[ \t]+{_QUOTE}{{0,2}}{_VALUE}"),
        (("_key", "_token", "_secret"), rf"_(?:KEY|TOKEN|SECRET)[ ]?=[ ]?{_QUOTE}?{_VALUE}"),
        (("bearer",), r"[Bb]earer[ \t]+(?P<secret>(?=[\w.~+/=-]{0,80}\d|[\w.~+/=-]{20})[\w.~+/=-]{8,})"),
        (("cookie",), rf"""(?i:cookie){_QUOTE}?:[ \t]*{_QUOTE}?(?P<secret>[\w.-]{{1,80}}=[^\n"'\\^]*)"""),
        (("://",), r"://(?P<secret>[\w.~%!$&*+,;=:-]{1,500})@"),
        (("=",), rf"[?&]{_QUERY_NAME}\^?={_VALUE}"),
        (
            ("sk-", "sk_", "aiza", "xai-", "hf_", "ghp_", "github_pat_", "pplx-", "nvapi-", "akia", "eyj", "ya29."),
            rf"(?=[sgcAxhpney]){_START}(?P<secret>(?:sk-|csk-|gsk_|sk_live_|sk_test_)[\w*-]{{16,}}|AIza[\w-]{{30,}}"
            r"|(?:xai-|hf_|ghp_|pplx-)[A-Za-z0-9]{28,}|(?:github_pat_|nvapi-|ya29\.)[\w-]{30,}|AKIA[A-Z0-9]{16}"
            r"|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]+)",
        ),
    )
]
# Most of a large request is an image or a document, which holds every cue by chance and no key.
_ATTACHMENT = re.compile(r"""(?<=[,"'])([A-Za-z0-9+/]{20000,}+)""")
_LOOSE_OPTION = re.compile(
    r"""(?<!\S)(?:-[uUb][ \t]*|--(?:user|proxy-user|cookie|oauth2-bearer)[ \t=]+)(?:[$^]?(["']))?"""
    r"""(?P<secret>(?(1)[^\n"'^]++|[^\s"'\\^]++))"""
)
_LOOSE_HEADER = re.compile(
    rf"""(?<!\S)(?:-H|--header)[ \t=]*[$^]?["']?(?P<name>[\w-]++):[ \t]*{_SCHEME}(?P<secret>[^\n"'\\^]++)"""
)


def remove_keys(text: str) -> str:
    """The same text on the same lines, with REMOVED for each credential. A `$VARIABLE` is not one, so it stays."""
    if "\r" in text:
        cleaned = remove_keys(plain := text.replace("\r\n", "\n").replace("\r", "\n"))
        return text if cleaned == plain else cleaned.replace("\n", "\r\n" if "\r\n" in text else "\n")
    secrets: set[str] = set()

    def replace(match: re.Match[str]) -> str:
        secret = match["secret"].rstrip()
        if _is_placeholder(secret, match.string[match.end() : match.end() + 1]):
            return match[0]
        secrets.add(secret)
        start = match.start("secret") - match.start()
        return match[0][:start] + REMOVED + match[0][start + len(secret) :]

    text, end = _without_options(text, secrets)
    if not text.lstrip().startswith(("{", "[{")) and re.search(r"curl|^\s?\s?\s?\s?-[-Hub]", text, re.MULTILINE):
        # What the shell's rules did not reach: a broken paste, a second command, or one inside a log line.
        rest = _LOOSE_HEADER.sub(lambda match: replace(match) if _is_secret(match["name"]) else match[0], text[end:])
        text = text[:end] + _LOOSE_OPTION.sub(replace, rest)
    pieces = _ATTACHMENT.split(text)
    for index in range(0, len(pieces), 2):
        lowered = pieces[index].lower()
        for cues, pattern in _PATTERNS:
            if any(cue in lowered for cue in cues):
                pieces[index] = pattern.sub(replace, pieces[index])
    text = "".join(pieces)
    # A key that was named once may be echoed elsewhere. A short or plain one, like "ollama", is also just a word.
    echoed = [secret for secret in secrets if re.fullmatch(r"(?=.*\d|.{20})(?=.*[A-Za-z])[\w.~+/=-]{12,}", secret)]
    for secret in sorted(echoed, key=lambda secret: (-len(secret), secret))[:50]:
        text = text.replace(secret, REMOVED)
    return text


def _is_secret(header: str) -> bool:
    return is_secret_name(header) or "session" in header.lower()


def _is_placeholder(value: str, following: str = "") -> bool:
    return value in ("", REMOVED) or bool(_VARIABLE.fullmatch(value)) or (value, following) in (("$", "{"), ("$", "("))


def _without_options(text: str, secrets: set[str]) -> tuple[str, int]:
    """A curl command without the credentials in its options, and the offset at which the command then ends."""
    try:
        curl = read_curl(text)
    except DocumentError:
        curl = None
    if curl is None:
        return text, 0
    pieces, copied = [], 0
    for argument in curl.arguments:
        label, secret = _split_credential(argument)
        if _is_placeholder(secret.strip(":")):
            continue
        secrets.add(secret)
        start, end = argument.word.span
        quote = '^"' if text.startswith("^", start) else "'" if text.startswith("'", start) else '"'
        breaks = (" ^\n" if argument.word.below else " \\\n") * text.count("\n", start, end)
        pieces += [text[copied:start], quote, re.sub(r"[^\w :/=-]", "", label), REMOVED, quote, breaks]
        copied = end
    cleaned = "".join(pieces) + text[copied:]
    return cleaned, max(0, curl.end + len(cleaned) - len(text))


def _split_credential(argument: Argument) -> tuple[str, str]:
    """What may stay of an option's word, and the secret that follows it, if any."""
    option, value = argument.word.text[: argument.skip], argument.value
    if argument.option in CREDENTIALS:
        return option, value
    header = re.match(rf"([\w -]*):\s*{_SCHEME}", value) if argument.option in HEADERS else None
    return (option + header[0], value[header.end() :].strip()) if header and _is_secret(header[1]) else ("", "")
