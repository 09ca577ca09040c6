"""Finds credentials by their place in text that need not parse: a curl command, a log, a URL, half-typed JSON."""

import re
from collections.abc import Iterator

from schemalab.client.secrets import names
from schemalab.client.secrets.spans import Span
from schemalab.client.secrets.strings import strings_in
from schemalab.client.secrets.values import MASK, SCHEME, is_placeholder, is_plain_word, looks_random
from schemalab.text.document import DocumentError, parse_request

# A quote as JSON, a shell or cmd may have escaped it. A value leaves its quotes alone, so what is around still parses.
_QUOTE = r"""(?:[\\^]{0,7}["'])"""
_QUOTED = r"""(?>[^\n"'\\^]|[\\^](?![\\^]{0,7}["'\n])|'(?=\w))++"""
_BARE = r"""[^\s"'\\^,;&<>()\[\]{}]++"""
_VALUE = rf"(?P<value>(?(quote){_QUOTED}|{_BARE}))"

_DATA_NAME = "|".join(map(re.escape, ["text", "output", *sorted(names.DATA_FIELDS)]))
_DATA_STRING = re.compile(
    rf"""(?P<quote>(?:\^?\\){{0,3}}\^?"{{1,2}})(?:{_DATA_NAME})(?P=quote)"""
    r"""[ \t]*:[ \t]*(?P=quote)(?P<text>(?>(?!(?P=quote))[\\^]*+.)*+)"""
)
_PAIR = re.compile(
    rf"(?<![\w-])(?P<name>[\w-]{{1,80}}+)(?P<named>{_QUOTE}{{1,2}}\]?)?[ \t]*+[:=](?!//)\s{{0,80}}+"
    rf"(?P<quote>b?{_QUOTE}{{1,2}})?{SCHEME}{_VALUE}"
)
_COOKIES = re.compile(r"""(?i:cookie):[ \t]*+(?P<value>[\w.-]{1,80}=[^\n"'\\^]*+)""")
_PARAMETER = re.compile(r"""[?&](?P<name>[\w.-]{1,80}+)\^?=(?P<value>[^\s"'\\^&#<>()\[\]{}]++)""")
_USER = re.compile(r"://(?P<value>[\w.~%!$&*+,;=:-]{1,500}+)@")
_HEADER_OPTION = re.compile(
    r"""(?<!\S)(?:-H|--header|--proxy-header)[ \t=]*+(?P<quote>[$^]?["'])?(?P<name>[\w-]++):[ \t]*+"""
    rf"""(?P<scheme>{SCHEME})(?:["']{{1,2}}(?=[\w$]))?{_VALUE}"""
)
_LOGIN_OPTION = re.compile(
    r"(?<!\S)(?:-[sSkLiv]{0,5}[uUb][ \t]*+|--(?:user|proxy-user|cookie|oauth2-bearer|pass|tlspassword)[ \t=]++)"
    rf"""(?P<quote>[$^]?["'])?(?P<value>(?(quote){_QUOTED}|[^\s"'\\^]++))"""
)
_ASSIGNMENT = re.compile(
    r"""(?<![^\s"';])(?:\$env:|\$)?(?P<name>[A-Za-z_]\w{0,80}+)(?:=|[ \t]++=[ \t]*+)(?P<quote>["'])?"""
    rf"""{SCHEME}(?P<value>(?(quote){_QUOTED}|[^\s"'\\;&|]++))"""
)
_FISH_ASSIGNMENT = re.compile(
    rf"""(?m)^(?:set(?: -\w{{1,4}}){{0,3}}|setx|setenv) (?P<name>\w{{1,80}}+) (?P<quote>["'])?{SCHEME}{_VALUE}"""
)
_VARIABLE_NAME = re.compile(r"(?:\$\{?(?:env:)?|%)(\w+)")
_COMMAND = re.compile(r"\bcurl\b|Invoke-(?:RestMethod|WebRequest)|^[ \t]{0,8}(?:-H|--header)\b", re.MULTILINE)
_SCRIPT = re.compile(
    r"^[ \t]{0,16}(?:from [\w.]++ import|import|const|def) |= ?(?:new |await )?[\w.]++\(", re.MULTILINE
)
_DEFAULT = re.compile(  # of a variable, or of a name with a type
    r"""(?:(?:getenv|environ\.get|environ\.setdefault)\(["']|\benv(?:\.|\[["'])|(?<![\w"'])(?=\w{1,80}+: ?str))"""
    r"""(?P<name>\w{1,80}+)(?:["'], ?(?:default=)?|["']?[\])]? ?(?:or|\|\||\?\?) ?|: ?str(?:ing)? ?= ?)"""
    r"""["'`](?P<value>[^\s"'`]++)"""
)
_REREAD = 300  # characters at most, or text like "a:a:a:" would take quadratic time
_CUES = ("key", "token", "secret", "pass", "auth", "cookie", "credential", "connection", "header", "x-", "env", "curl")


def credential_places(text: str) -> Iterator[Span]:
    lowered = text.lower()
    has_cue = any(cue in lowered for cue in _CUES)
    if not (has_cue or "=" in text or "://" in text):
        return
    code = _DATA_STRING.sub(lambda data: data[0][: data.start("text") - data.start()].ljust(len(data[0])), text)
    found = list(_in_urls(code))
    if text.lstrip().startswith(("{", "[")):
        found = _in_json(code, text, found) if found or has_cue else []
    elif has_cue:
        found += [*_in_pairs(code), *_COOKIES.finditer(code), *(_in_command(code) if _COMMAND.search(code) else ())]
        found += [each for each in _DEFAULT.finditer(code) if names.is_secret_field(each["name"], each["value"])]
    for match in found:
        value = match["value"].rstrip()
        if not is_placeholder(value.strip(":")) and not value.startswith(MASK):
            yield match.start("value"), match.start("value") + len(value)


def _in_urls(code: str) -> Iterator[re.Match[str]]:
    yield from _USER.finditer(code)
    yield from (each for each in _PARAMETER.finditer(code) if names.is_secret_parameter(each["name"], each["value"]))


def _in_json(code: str, text: str, in_urls: list[re.Match[str]]) -> list[re.Match[str]]:
    """Where the text parses, its structure tells a credential from a schema's example or an image's address."""
    try:
        settings = [(path, string) for path, string in strings_in(parse_request(text).value) if not names.is_data(path)]
    except DocumentError:
        return [*in_urls, *_in_pairs(code), *_COOKIES.finditer(code)]
    fields = {(path[-1], found[0]) for path, string in settings if (found := names.credential_at(path, string))}
    pairs = [pair for pair in (_PAIR.finditer(code) if fields else ()) if (pair["name"], pair["value"][0]) in fields]
    parameters = {match["value"] for _, string in (settings if in_urls else ()) for match in _in_urls(string)}
    return pairs + [match for match in in_urls if match["value"] in parameters]


def _in_pairs(code: str) -> Iterator[re.Match[str]]:
    position, is_script = 0, bool(_SCRIPT.search(code))
    while pair := _PAIR.search(code, position):
        name, value = pair["name"], pair["value"]
        is_header = "-" in name and (name[:2].lower() == "x-" or looks_random(value))
        is_secret = names.is_secret_field(name, value) or (is_header and names.is_secret_header(name, value))
        is_code = not pair["quote"] and code[pair.end() : pair.end() + 1] in ("(", "[", "{")
        is_code = is_code or (is_script and is_secret and _is_a_name(pair, code))
        # Without quotes, "Authorization: pending" is a sentence.
        if is_secret and not is_code and (pair["quote"] or not is_plain_word(value)):
            yield pair
            position = pair.end()
        else:
            position = max(pair.end("name"), pair.end() - _REREAD)  # its value may hold another pair


def _is_a_name(pair: re.Match[str], code: str) -> bool:
    """In a script, `api_key=settings.key` holds no key, unless it stands in a comment or a string."""
    before = code[max(pair.start() - 200, 0) : pair.start()].rpartition("\n")[2]
    is_quoted = bool(re.search(r"#|(?<!:)//", before)) or any(before.count(quote) % 2 for quote in "\"'`")
    is_name = not pair["quote"] and re.fullmatch(r"[A-Za-z_$][\w$.?]*!?", pair["value"])
    return bool(is_name) and (bool(pair["named"]) or not is_quoted) and not looks_random(pair["value"])


def _in_command(code: str) -> Iterator[re.Match[str]]:
    options = list(_LOGIN_OPTION.finditer(code))
    for header in _HEADER_OPTION.finditer(code):
        if names.is_secret_header(header["name"], header["scheme"] + header["value"]):
            options.append(header)
    yield from options
    used = {name for option in options for name in _VARIABLE_NAME.findall(option["value"])}
    assignments = [*_FISH_ASSIGNMENT.finditer(code), *_ASSIGNMENT.finditer(code)]
    for assignment in reversed(assignments):  # a variable may take its value from an earlier one
        if assignment["name"] in used or names.is_secret_name(assignment["name"]):
            used.update(_VARIABLE_NAME.findall(assignment["value"]))
            yield assignment
