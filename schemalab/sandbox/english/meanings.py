"""What a field is for, judged by its format, name and description, and believable values for it."""

import re
import uuid
from functools import cached_property
from random import Random
from typing import Any

from schemalab.sandbox.english import words
from schemalab.schema.sample.guidance import Field
from schemalab.schema.sample.numbers import Number


def _table(text: str) -> dict[str, str]:
    rows = (line.split(":") for line in text.strip().splitlines())
    return {words.stem(word): kind.strip() for kind, listed in rows for word in listed.split()}


_TEXT_KINDS = _table("""
    person: person author customer user owner employee attendee speaker recipient sender assignee contact manager
    person: guest patient student member passenger director actor reviewer buyer people participant friend who artist
    first_name: firstname forename
    last_name: surname lastname
    handle: username login handle nickname slug
    city: city town location place destination origin hometown birthplace venue capital where residence
    country: country nation nationality
    address: address street
    postcode: zip zipcode postcode postal
    company: company organization organisation employer vendor supplier brand publisher merchant airline manufacturer
    email: email mail
    phone: phone telephone mobile tel fax
    url: url uri link website homepage href endpoint
    date: date day birthday dob deadline due birthdate departure
    time: time
    date-time: timestamp datetime created updated modified
    uuid: uuid guid
    code: id identifier code sku ref reference number no key token isbn
    symbol: ticker symbol
    currency: currency
    language: language lang locale
    timezone: timezone tz zone
    colour: color colour
    job: job occupation profession role position
    thing: item product ingredient dish food article goods
    title: title subject headline heading topic label task event
    query: query question search q prompt request
    sentence: description summary text message body content note comment reason explanation reasoning bio review
    sentence: answer detail instruction step feedback rationale abstract overview quote advice
    tag: tag keyword category genre skill hobby interest type kind
    status: status state
    condition: condition weather forecast sky
    unit: unit
    path: path file filename directory folder
    version: version
    expression: expression formula equation
""")
_NUMBER_KINDS = _table("""
    age: age
    year: year born founded
    money: price cost amount total subtotal salary budget balance fee tax revenue usd eur
    count: quantity qty count number num limit
    party: guest seat serving passenger people party adult
    days: day night
    rating: rating star score priority rank level
    share: confidence probability ratio weight rate
    percent: percent percentage pct discount humidity
    temperature: temperature temp celsius degree
    latitude: latitude lat
    longitude: longitude lon lng
    minutes: minute duration second timeout
    id: id
    population: population
    port: port
""")
_RANGES: dict[str, tuple[Number, Number]] = {
    "age": (21, 68),
    "year": (1985, 2025),
    "money": (4.0, 120.0),
    "count": (1, 6),
    "party": (2, 6),
    "days": (2, 7),
    "rating": (1, 5),
    "share": (0.55, 0.98),
    "percent": (5, 95),
    "temperature": (4.0, 29.0),
    "latitude": (-40.0, 60.0),
    "longitude": (-120.0, 140.0),
    "minutes": (5, 90),
    "id": (1000, 9999),
    "population": (80_000, 9_000_000),
    "port": (1024, 9000),
}
_FORMATS = {"uri": "url", "iri": "url", "uri-reference": "url", "iri-reference": "url", "idn-email": "email"}
_FORMATS |= {"uri-template": "url", "idn-hostname": "hostname", "time": "zoned-time"}
_FORMATS |= {name: name for name in ("date", "date-time", "email", "uuid", "url", "hostname", "ipv4", "ipv6")}
_FORMATS |= {name: name for name in ("duration", "json-pointer", "relative-json-pointer")}

_LISTED = {
    "first_name": "Maya|Tomas|Priya|Jonas|Amara|Kenji|Elena|Omar|Sofia|Liam|Noor|Mateo",
    "last_name": "Okafor|Lindqvist|Tanaka|Moreau|Silva|Novak|Haddad|Fischer|Patel|Romero",
    "city": "Lisbon|Oslo|Kyoto|Toronto|Nairobi|Vienna|Melbourne|Seattle|Lyon|Valencia",
    "country": "Portugal|Norway|Japan|Canada|Kenya|Austria|Australia|Brazil|France|Spain",
    "company": "Harbor Labs|Bluepine Systems|Alder & Finch|Kestrel Works|Juniper Foods|Lumen Freight",
    "symbol": "HRBR|BLPN|KSTL|JNPR|LUMN",
    "currency": "USD|EUR|GBP|JPY|CAD",
    "language": "en|fr|de|es|ja",
    "timezone": "Europe/Lisbon|America/Toronto|Asia/Tokyo|Africa/Nairobi",
    "colour": "blue|green|red|amber|teal|grey",
    "job": "engineer|teacher|designer|analyst|nurse|editor",
    "thing": "notebook|desk lamp|coffee mug|backpack|keyboard|water bottle|umbrella|headphones",
    "title": "Quarterly review|Project kickoff|Getting started|Release plan|Field notes|Next steps|Weekly update",
    "query": "opening hours|latest release notes|return policy|train times",
    "sentence": "Everything is in order.|The details were checked and confirmed.|No further action is needed.|"
    "A short follow-up is planned.|The main points are covered.|This fits the information given.",
    "tag": "general|travel|research|design|finance|science|music|outdoors",
    "status": "active|pending|confirmed|completed",
    "condition": "sunny|cloudy|light rain|clear|windy",
    "unit": "pieces|units",
    "path": "docs/notes.md|src/main.py|data/report.csv|config/app.json",
    "expression": "12 * 7|(3 + 4) / 2|2 ** 10",
    "duration": "PT30M|PT2H|P1D|P2W",
    "hostname": "example.com|api.example.com|www.example.org",
    "json-pointer": "/items/0|/name",
    "relative-json-pointer": "0/name|1/items",
    "word": "standard|primary|general|basic|default|regular|main|custom",
}
_TEMPLATES = {
    "person": "{first_name} {last_name}",
    "handle": "{first}{small}",
    "address": "{small} {last_name} Street",
    "postcode": "{small}{hundreds}",
    "email": "{first}.{last}@example.com",
    "phone": "+1-202-555-01{small}",
    "url": "https://example.com/{tag}",
    "date": "2026-{month:02}-{day:02}",
    "time": "{hour:02}:{minute:02}",
    "zoned-time": "{hour:02}:{minute:02}:00Z",
    "date-time": "2026-{month:02}-{day:02}T{hour:02}:{minute:02}:00Z",
    "code": "{letter}-{month}{hundreds}",
    "version": "1.{month}.{day}",
    "ipv4": "192.0.2.{small}",
    "ipv6": "2001:db8::{hundreds}",
}
_NAMES_ITS_OWNER = ("person", "city", "country", "company", "thing", "title", "path", "tag", "language", "colour")
_PERSONAL = {"age", "email", "phone", "job", "occupation", "birthday", "city", "address", "role"}
_SCHEDULED = {"participants", "attendees", "venue", "start", "ingredients"}
_FOR_SALE = {"price", "quantity", "qty", "amount", "unit", "sku", "cost"}
_EXAMPLE = re.compile(r"(?:e\.g\.|for example|such as|example:),? *(?:[\"'`]([^\"'`]{1,60})[\"'`]|([\w/.:+-]{1,40}\w))")


class Meaning(Field):
    @cached_property
    def stems(self) -> list[str]:
        return words.stems(self.name[:100])

    @cached_property
    def text_kind(self) -> str:
        if self.format in _FORMATS:
            return _FORMATS[self.format]
        if self.stems[-1:] == ["name"]:
            return self._kind_of_name()
        if self.stems in (["to"], ["from"]):
            return self._look_up(_TEXT_KINDS) or "end"
        if self.stems[-1:] == ["at"]:
            return "date-time"
        named = [_TEXT_KINDS[stem] for stem in self.stems if stem in _TEXT_KINDS]
        # The last word usually says what a field is, but an email address is no address.
        specific = ("email", "phone", "postcode", "currency", "language", "job", "timezone", "date-time", "url")
        if named[1:] and named[-1] in ("address", "code", "title", "time") and named[-2] in specific:
            return named[-2]
        return self._look_up(_TEXT_KINDS) or "word"

    @cached_property
    def number_kind(self) -> str:
        if self.stems == ["amount"] and "unit" in self.siblings:
            return "count"
        return self._look_up(_NUMBER_KINDS) or "number"

    @property
    def usual_range(self) -> tuple[Number, Number]:
        return _RANGES.get(self.number_kind, (1, 40))

    @property
    def likely_type(self) -> str:
        return "number" if self.number_kind != "number" and self.text_kind == "word" else "string"

    @property
    def examples(self) -> list[str]:
        return [quoted or bare for quoted, bare in _EXAMPLE.findall(self.description[:500])]

    @property
    def is_usual_in_items(self) -> bool:
        return self.number_kind in ("money", "count")

    def text(self, rng: Random) -> str:
        return _invent(self.text_kind, rng)

    def padding(self, text: str, rng: Random) -> str:
        return self.text(rng) if self.text_kind == "sentence" else text

    def key(self, rng: Random) -> str:
        return _invent("tag", rng)

    def computed(self, siblings: dict[str, Any]) -> Number | None:
        return (_total(siblings) or None) if self.stems[:1] in (["total"], ["subtotal"]) else None

    def _look_up(self, kinds: dict[str, str]) -> str | None:
        described = [stem for stem in words.stems(self.description[:200])[:6] if stem not in ("no", "user", "where")]
        return next((kinds[stem] for stem in [*self.stems[::-1], *described] if stem in kinds), None)

    def _kind_of_name(self) -> str:
        qualifier = self.stems[-2] if self.stems[1:] else ""
        special = {"first": "first_name", "given": "first_name", "last": "last_name", "family": "last_name"}
        if qualifier in special or qualifier == "full":
            return special.get(qualifier, "person")
        around = {word for sibling in self.siblings[:50] for word in words.split(sibling)}
        for stem in [qualifier, *words.stems(self.owner[:100])[::-1], *words.stems(self.description[:200])[:6]]:
            if _TEXT_KINDS.get(stem) in _NAMES_ITS_OWNER:
                return _TEXT_KINDS[stem]
        if around & _SCHEDULED:
            return "title"
        return "thing" if around & _FOR_SALE else "person" if around & _PERSONAL else "name"


def _total(siblings: dict[str, Any]) -> float:
    """The sum over the priced items in an object's lists."""

    def number(item: dict[str, Any], kind: str, usual: float) -> float:
        found = (n for key, n in item.items() if type(n) in (int, float) and Meaning(key).number_kind == kind)
        return float(min(max(next(found, usual), -1e12), 1e12))

    items = [item for value in siblings.values() if isinstance(value, list) for item in value if isinstance(item, dict)]
    return round(sum(number(item, "money", 0) * number(item, "count", 1) for item in items), 2)


def _invent(kind: str, rng: Random) -> str:
    kind = {"name": "person", "end": "city"}.get(kind, kind)
    if kind == "uuid":
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))
    if kind in _LISTED:
        return rng.choice(_LISTED[kind].split("|"))
    first, last = _invent("first_name", rng), _invent("last_name", rng)
    return _TEMPLATES[kind].format(
        first_name=first,
        last_name=last,
        first=first.lower(),
        last=last.lower(),
        tag=_invent("tag", rng),
        letter=rng.choice("ABCDEFGH"),
        small=rng.randint(10, 99),
        hundreds=rng.randint(100, 999),
        month=rng.randint(1, 12),
        day=rng.randint(1, 28),
        hour=rng.randint(8, 18),
        minute=rng.choice((0, 15, 30, 45)),
    )
