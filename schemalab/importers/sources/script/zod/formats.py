"""The keywords that Zod's checks of a string become. The patterns are Zod's, since providers receive them."""

import re
from collections.abc import Mapping
from typing import Any

from schemalab.importers.sources.reading import Schema
from schemalab.importers.sources.script.zod.shapes import Check

_HEX = "[0-9a-fA-F]"
_BYTE = "25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9][0-9]|[0-9]"
_GROUP = f"{_HEX}{{1,4}}"
_IPV6_FORMS = [
    f"({_GROUP}:){{7}}{_GROUP}",
    f"({_GROUP}:){{1,7}}:",
    f"({_GROUP}:){{1,6}}:{_GROUP}",
    *(f"({_GROUP}:){{1,{7 - after}}}(:{_GROUP}){{1,{after}}}" for after in range(2, 6)),
    f"{_GROUP}:((:{_GROUP}){{1,6}})",
    f":((:{_GROUP}){{1,7}}|:)",
]
_DATE = (
    r"(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29"
    r"|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)"
    r"|(?:02)-(?:0[1-9]|1\d|2[0-8])))"
)
_MINUTE = r"(?:[01]\d|2[0-3]):[0-5]\d"


def _uuid(version: str) -> str:
    return f"{_HEX}{{8}}-{_HEX}{{4}}-{version}{_HEX}{{3}}-[89abAB]{_HEX}{{3}}-{_HEX}{{12}}"


_SHARED = {"cuid2": "^[0-9a-z]+$", "nanoid": "^[a-zA-Z0-9_-]{21}$"}
_PATTERNS_4 = _SHARED | {
    "email": r"^(?:[A-Za-z0-9_'+\-]+\.)*[A-Za-z0-9_'+\-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$",
    "uuid": f"^({_uuid('[1-8]')}|00000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff)$",
    **{f"uuidv{version}": f"^({_uuid(version)})$" for version in "467"},
    "guid": f"^({_HEX}{{8}}-{_HEX}{{4}}-{_HEX}{{4}}-{_HEX}{{4}}-{_HEX}{{12}})$",
    "cuid": "^[cC][0-9a-z]{6,}$",
    "ulid": "^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$",
    "emoji": (
        r"^(?=[\s\S]*[\p{Extended_Pictographic}\p{Regional_Indicator}\u20E3])"
        r"[\p{Extended_Pictographic}\p{Emoji_Component}]+$"
    ),
    "base64": "^$|^(?:[0-9a-zA-Z+/]{4})*(?:(?:[0-9a-zA-Z+/]{2}==)|(?:[0-9a-zA-Z+/]{3}=))?$",
    "base64url": "^(?:[A-Za-z0-9_-]{4})*(?:[A-Za-z0-9_-]{2,3})?$",
    "ipv4": rf"^(?:(?:{_BYTE})\.){{3}}(?:{_BYTE})$",
    "ipv6": f"^({'|'.join(_IPV6_FORMS)})$",
    "cidrv4": rf"^(({_BYTE})\.){{3}}({_BYTE})\/([0-9]|[1-2][0-9]|3[0-2])$",
    "e164": r"^\+[1-9]\d{6,14}$",
    "hostname": (
        r"^(?=.{1,253}\.?$)[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
        r"(?:\.[a-zA-Z0-9](?:[-0-9a-zA-Z]{0,61}[0-9a-zA-Z])?)*\.?$"
    ),
    "hex": f"^{_HEX}*$",
    "date": f"^{_DATE}$",
    "duration": r"^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+Y)?(\d+M)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)$",
    "lowercase": "^[^A-Z]*$",
    "uppercase": "^[^a-z]*$",
}
_PATTERNS_3 = _SHARED | {
    "cuid": r"^[cC][^\s-]{8,}$",
    "ulid": "^[0-9A-HJKMNP-TV-Z]{26}$",
    "emoji": r"^(\p{Extended_Pictographic}|\p{Emoji_Component})+$",
    "base64url": "^([0-9a-zA-Z-_]{4})*(([0-9a-zA-Z-_]{2}(==)?)|([0-9a-zA-Z-_]{3}(=)?))?$",
    "jwt": r"^[A-Za-z0-9-_]+\.[A-Za-z0-9-_]+\.[A-Za-z0-9-_]*$",
}
_NAMES = {"url": "uri", "httpUrl": "uri", "datetime": "date-time", "startsWith": "starts_with", "endsWith": "ends_with"}
_NAMES |= dict.fromkeys(("guid", "uuidv4", "uuidv6", "uuidv7"), "uuid")
_NAMED_IN_3 = ("email", "url", "uuid", "datetime", "date", "time", "duration")

FORMATS = {*_PATTERNS_4, "url", "httpUrl", "datetime", "time", "jwt", "ip"}
AFFIXES = ("startsWith", "endsWith", "includes")


def in_version_4(checks: list[Check]) -> Schema:
    if not checks:
        return {}
    last = checks[-1]
    is_lax = last.name in ("regex", "time") or last.options.get("local") or last.options.get("precision") == -1
    keywords: Schema = {} if is_lax else {"format": _NAMES.get(last.name, last.name)}
    return keywords | _encoding(checks, "base64", "base64url") | _all_of([_pattern_4(check) for check in checks])


def in_version_3(checks: list[Check]) -> Schema:
    names = [_NAMES.get(check.name, check.name) for check in checks if check.name in _NAMED_IN_3]
    for check in (check for check in checks if check.name == "ip"):
        names += [f"ip{version}" for version in ("v4", "v6") if check.options.get("version", version) == version]
    formats = [{"format": name} for name in names]
    keywords: Schema = {"anyOf": formats} if formats[1:] else dict(*formats)
    return keywords | _encoding(checks, "base64") | _all_of([_pattern_3(check) for check in checks])


def _encoding(checks: list[Check], *names: str) -> Schema:
    return next(({"contentEncoding": check.name} for check in checks if check.name in names), {})


def _all_of(patterns: list[str]) -> Schema:
    each = [{"pattern": pattern} for pattern in patterns if pattern]
    return {"allOf": each} if each[1:] else dict(*each)


def _pattern_4(check: Check) -> str:
    if check.name in AFFIXES:
        text = re.sub(r"[.*+?^${}()|[\]\\/]", r"\\\g<0>", check.value)
        return {"startsWith": f"^{text}.*", "endsWith": f".*{text}$"}.get(check.name, text)
    if check.name == "time":
        return f"^{_time(check.options, needs_seconds=False)}$"
    if check.name == "datetime":
        zone = f"Z|([+-]{_MINUTE})" if check.options.get("offset") else "Z"
        local = f"|{_time(check.options, needs_seconds=False)}" if check.options.get("local") else ""
        return f"^{_DATE}T(?:{_time(check.options, needs_seconds=True)}(?:{zone}){local})$"
    return check.value or _PATTERNS_4.get(check.name, "")


def _pattern_3(check: Check) -> str:
    if check.name in AFFIXES:
        text = re.sub(r"[^A-VX-Za-vx-z0-9]", r"\\\g<0>", check.value)  # the converter's alphabet has no w
        return {"startsWith": f"^{text}", "endsWith": f"{text}$"}.get(check.name, text)
    return check.value or _PATTERNS_3.get(check.name, "")


def _time(options: Mapping[str, Any], *, needs_seconds: bool) -> str:
    match options.get("precision"):
        case -1:
            return _MINUTE
        case 0:
            return rf"{_MINUTE}:[0-5]\d"
        case int() as digits:
            return rf"{_MINUTE}:[0-5]\d\.\d{{{digits}}}"
    seconds = r":[0-5]\d(?:\.\d+)?"
    return _MINUTE + (seconds if needs_seconds else f"(?:{seconds})?")
