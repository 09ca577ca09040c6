"""The names, numbers, dates and other values that a prompt mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from schemalab.sandbox.english import words

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTHS)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "dollar": "USD", "euro": "EUR", "yen": "JPY"}
_CURRENCIES |= {code: code for code in ("USD", "EUR", "GBP", "JPY", "CAD", "AUD", "CHF", "CNY", "INR", "SEK")}
_UNITS = "kg|g|mg|ml|l|cm|mm|km|m|lbs?|oz|cups?|tbsp|tsp|grams?|lit(?:re|er)s?|miles?|(?:tea|table)spoons?|cloves?"
_COUNTRIES = re.compile(
    "Argentina|Australia|Austria|Belgium|Brazil|Canada|Chile|China|Denmark|Egypt|England|Finland|France|Germany|Greece|"
    "India|Indonesia|Ireland|Italy|Japan|Kenya|Mexico|Netherlands|New Zealand|Nigeria|Norway|Peru|Poland|Portugal|"
    "Scotland|South Africa|South Korea|Spain|Sweden|Switzerland|Turkey|UK|Ukraine|United Kingdom|United States|USA?"
)
# For where no capital marks a name: "paris", or "Paris" at the start of a sentence.
_CITIES = re.compile(
    r"\b(?:Amsterdam|Athens|Bangkok|Barcelona|Beijing|Berlin|Boston|Brussels|Cairo|Chicago|Copenhagen|Delhi|Dubai|"
    r"Dublin|Helsinki|Istanbul|Lagos|Lisbon|London|Los Angeles|Madrid|Melbourne|Moscow|Mumbai|Munich|Nairobi|New York|"
    r"Oslo|Paris|Prague|Rome|San Francisco|Seattle|Seoul|Singapore|Stockholm|Sydney|Tokyo|Toronto|Vienna|Warsaw)\b",
    re.I,
)
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][^\W\d_]{0,30}(?:[-’'](?!s\b)[^\W\d_]{1,30})?"
_NUMBER = r"(?<![\w.])-?(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18})(?:\.\d{1,12})?(?!\d)"
_PATTERNS = {
    "email": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,5}",
    "url": r"\bhttps?://[^\s\"'<>]{0,500}[^\s\"'<>.,;:!?)]",
    "quoted": r"\"[^\"\n]{1,300}\"|“[^”\n]{1,300}”|(?<!\w)'[^'\n]{1,300}'(?!\w)",
    "uuid": r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    "date-time": r"\b\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?",
    "date": rf"\b\d{{4}}-\d\d-\d\d\b|\b(?:{_DAY} (?:of )?(?:{_MONTH})|(?:{_MONTH}) {_DAY})(?:,? \d{{4}})?\b",
    "weekday": r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|today|tomorrow)\b",
    "time": r"\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d\d?:\d\d\b",
    "phone": r"\+\d[\d ()-]{6,18}\d|(?:\(\d{3}\) ?|\b\d{3}-)?\b\d{3}-\d{4}\b",
    "address": rf"\b\d{{1,5}}[A-Z]? (?:{_CAPITALISED} ){{1,3}}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Square|Way)\b",
    "path": r"(?<![\w/.])[\w/.-]{1,100}\.(?:py|md|txt|json|csv|pdf|js|ts|html|ya?ml|toml|png|log)\b",
    "code": r"(?<=#)\w{1,30}|\b[A-Za-z]{1,10}[-_]?\d[\w-]{0,30}\b",
    "number": rf"{_NUMBER}|\b(?i:{'|'.join(_COUNTS)})\b",
    "name": rf"\b{_CAPITALISED}(?: (?:(?:van|von|de|da|&) )?{_CAPITALISED}(?![-_]?\d)){{0,4}}\b",
}
_SCAN = re.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()))
_COUNTED = re.compile(rf" ?(?:({_UNITS})\b| ?[x×](?= ))?(?: of)? ((?:[^\W\d_][\w-]{{0,30}} ?){{1,3}})")
_NO_NAME = words.FUNCTION_WORDS | words.GENERIC_WORDS | {"mr", "mrs", "ms", "dr", "today", "tomorrow", "dear", "ok"}
_CALENDAR = re.compile(_MONTH)
_PLACE_CUE = re.compile(r"\b(?:in|near|visit(?:ing)?|around)(?: the)? $", re.I)
_END_CUE = re.compile(r"\b(?:from|to) $", re.I)
_COMPANY_CUE = re.compile(r"\b(?:at|works? for|joined|founded) $", re.I)
_COMPANY_ENDING = re.compile(r" (?:Inc|Ltd|LLC|Corp|GmbH|Labs|Co|Company|University|Bank|Systems|Group)$")
_JOINED = re.compile(r",? (?:and|or|&) |, ")
_SUBJECT = re.compile(r" (?:is|was|has|had|and|from|who|will|can|[a-z]+(?:s|ed))\b(?<!this)|,| ?\(|[’']s| \d+\b(?! \w)")
_JOB = re.compile(r"(?:\b(?:is|was|as|am)|[’']m|,) an? (?:\d+-year-old )?((?:[a-z]{2,20} ?){1,3})")
_EXPRESSION = re.compile(r"(?<![\w.-])\(?\d[\d.]{0,18}\)?(?: ?[*/+^×] ?\(?\d[\d.]{0,18}(?<!\.)\)?| - \d+){1,20}")
_NUMBER_CUES = {  # kind: what stands before, what follows
    "money": (r"(?:[$€£¥]|costs?|USD|EUR|GBP) ?$", r" ?(?:[€£]|dollars?|euros?|yen|[A-Z]{3}\b)"),
    "age": (r"\b(?:aged?|turn(?:ed|s)) $", r"[ -](?:years?[ -]old|yo\b)"),
    "percent": ("(?!)", r" ?(?:%|percent)"),
    "temperature": ("(?!)", r" ?(?:°|degrees)"),
    "rating": (r"\brat(?:ed|e it) $", r"[ -]?(?:stars?|/ ?(?:5|10)\b|out of)"),
    "minutes": ("(?!)", r"[ -]?min"),
    "party": (
        r"\b(?:serves|(?:table|party) (?:for|of)) $",
        r" (?:people|persons?|(?:guest|adult|passenger|serving)s?)\b",
    ),
    "days": ("(?!)", r"[ -](?:day|night)s?\b"),
}


@dataclass(frozen=True, eq=False)
class Mention:
    kind: str
    value: Any
    start: int
    end: int


def find_mentions(text: str) -> list[Mention]:
    found: list[Mention] = []
    kinds = list(_PATTERNS)
    for match in _SCAN.finditer(text):
        kind, (start, end) = kinds[(match.lastindex or 1) - 1], match.span()
        if kind == "number":
            found += _number(text, start, end)
        elif kind == "name":
            found += _name(text, start, end, found[-1] if found else None)
        elif kind == "quoted":
            inner = find_mentions(match[0][1:-1]) if len(match[0]) > 30 else []
            found.append(Mention(kind, match[0][1:-1], start, end))
            found += [Mention(m.kind, m.value, start + 1 + m.start, start + 1 + m.end) for m in inner]
        else:
            found.append(Mention(kind, {"date": _date, "time": _time}.get(kind, str)(match[0]), start, end))
    taken = {index for mention in found for index in range(mention.start, mention.end)}
    found += [Mention("city", m[0].title(), *m.span()) for m in _CITIES.finditer(text) if m.start() not in taken]
    for match in re.finditer(r"[$€£¥]|\b(dollar|euro|yen)s?\b", text):
        found.append(Mention("currency", _CURRENCIES[match[1] or match[0]], *match.span()))
    found += [Mention("job", job, *match.span(1)) for match in _JOB.finditer(text) if (job := phrase(match[1]))]
    found += [Mention("expression", match[0], *match.span()) for match in _EXPRESSION.finditer(text)]
    return sorted(found, key=lambda mention: mention.start)


def phrase(text: str) -> str:
    """The words up to the first function word."""
    kept = []
    for word in text.split():
        if word.lower() in words.FUNCTION_WORDS:
            break
        kept.append(word)
    return " ".join(kept)


def _number(text: str, start: int, end: int) -> Iterator[Mention]:
    written, before, after = (
        text[start:end].replace(",", "").lower(),
        text[max(0, start - 20) : start],
        text[end:][:120],
    )
    value = _COUNTS.index(written) + 1 if written in _COUNTS else float(written) if "." in written else int(written)
    for kind, (lead, trail) in _NUMBER_CUES.items():
        if re.search(lead, before) or re.match(trail, after):
            yield Mention(kind, value, start, end)
            return
    counted = _COUNTED.match(after)
    if isinstance(value, int) and 1500 <= value <= 2100 and not (counted and counted[1]):
        yield Mention("year", value, start, end)
    elif counted and (thing := phrase(counted[2])):
        yield Mention("count", value, start, end)
        if counted[1]:
            yield Mention("unit", counted[1], end + counted.start(1), end + counted.end(1))
        yield Mention("thing", thing, end + counted.start(2), end + counted.start(2) + len(thing))
    elif written not in _COUNTS[:1]:
        yield Mention("number", value, start, end)


def _name(text: str, start: int, end: int, previous: Mention | None) -> Iterator[Mention]:
    parts = text[start:end].split(" ")
    opens_sentence = re.search(r"(?:^|[.!?\n])\s*$", text[max(0, start - 4) : start]) is not None
    # A capital says nothing at the start of a sentence: "Email Ada" and "Compare prices" begin with verbs.
    is_verb = parts[0].lower() in words.VERBS or (len(parts) == 1 and not _SUBJECT.match(text[end : end + 30]))
    if opens_sentence and is_verb:
        start += len(parts.pop(0)) + 1
    while parts and re.split("[’']", parts[0].lower())[0] in _NO_NAME and parts[0] != "US":
        start += len(parts.pop(0)) + 1
    while parts and parts[-1] == "I":
        end -= len(parts.pop()) + 1
    if not parts or _CALENDAR.fullmatch(name := " ".join(parts)) or len(name) == 1:
        return
    before = text[max(0, start - 20) : start]
    if name in _CURRENCIES:
        kind = "currency"
    elif _COUNTRIES.fullmatch(name):
        kind = "country"
    elif _COMPANY_ENDING.search(name) or _COMPANY_CUE.search(before):
        kind = "company"
    elif _PLACE_CUE.search(before):
        kind = "city"
    elif name.isupper():
        kind = "symbol"
    elif previous and previous.kind in ("city", "end", "address") and _continues(text, previous, start, end):
        kind = "city" if previous.kind == "address" else previous.kind
    else:
        kind = "end" if _END_CUE.search(before) else "name"
    yield Mention(kind, name, start, end)


def _continues(text: str, previous: Mention, start: int, end: int) -> bool:
    """Whether a name goes on with a list of places, as in "in Paris and Rome" but not "in Paris and Bob is"."""
    starts_clause = re.match(r" (?:is|was|has|who|from|in|[a-z]+s in)\b| ?\(|, \d", text[end : end + 30])
    return bool(_JOINED.fullmatch(text, previous.end, start)) and not starts_clause


def _date(written: str) -> str:
    month = re.search(_MONTH, written)
    if month is None:
        return written
    day, *year = re.findall(r"\d+", written)
    number = next(index for index, name in enumerate(_MONTHS, 1) if name.startswith(month[0]))
    return f"{year[0] if year else 2026}-{number:02}-{int(day):02}"


def _time(written: str) -> str:
    hour, *minute = map(int, re.findall(r"\d+", written))
    if written.endswith("m"):
        hour = hour % 12 + 12 * written.endswith("pm")
    return f"{hour:02}:{minute[0] if minute else 0:02}"
