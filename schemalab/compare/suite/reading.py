"""A suite's text -> a Suite. Every mistake names its line."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from schemalab import limits, providers
from schemalab.client.connection import SANDBOX
from schemalab.client.secrets import credentials_in, left_out
from schemalab.compare.plan import MODES
from schemalab.compare.suite.case_list import CaseReader
from schemalab.compare.suite.entry import Entry
from schemalab.compare.suite.files import Files, Uploads
from schemalab.compare.suite.model import VERSION, Model, Suite
from schemalab.compare.suite.schemas import read_schema_entry, read_tools_entry
from schemalab.conversation.task import Settings, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import with_helper
from schemalab.session.drafts import ServerDraft
from schemalab.text import pointer
from schemalab.text.document import DocumentError, Source, parse_request

_KEYS = (
    *("version", "schema", "schema_name", "strict", "helper", "tools", "tool_choice", "system", "attachments"),
    *("settings", "models", "modes", "repeats", "threshold", "cases"),
)
_SETTINGS = Settings.__struct_fields__
_NO_SERVER = dict.fromkeys(
    ("base_url", "base-url", "url", "server", "host", "headers", "key", "api_key", "key_env", "key-env", "api_key_env"),
    "A suite holds no address and no key. Name a `provider` under `models`, or give --base-url and --key-env.",
)
_HINTS = (
    _NO_SERVER
    | dict.fromkeys(_SETTINGS, "It goes under `settings`.")
    | dict.fromkeys(("provider", "endpoint", "rules"), "It goes under `models`.")
    | dict.fromkeys(("prompt", "expect", "calls"), "It belongs to a case: indent it under `cases`.")
    | {"tests": "Did you mean `cases`?"}
)


def read_suite(text: str, files: Files | None = None) -> Suite:
    """Raises DocumentError. Without `files`, the suite must hold all that it needs."""
    files = files or Uploads({})
    document = parse_request(text, name="suite.yaml")
    for place, earlier in document.duplicates.items():
        raise DocumentError(f"`{pointer.last(place)}` is given twice; see line {earlier}.", document.line(place))
    root = Entry(document, "", document.value)
    _check_version(root)
    given = root.members(_KEYS, _HINTS)
    if "cases" not in given:
        raise root.error("A suite needs `cases`.")
    if "schema" not in given and "tools" not in given:
        raise root.error("A suite needs a `schema` or `tools`, to judge its answers by.")
    suite = _with_tools(_with_schema(Suite((), **_options(given)), given, files), given, files)
    reader = CaseReader(suite.task, files)
    cases = reader.read(given["cases"], given.get("attachments"))
    return replace(suite, cases=cases, notes=reader.notes, masked=[*_masked_fields(given), *reader.masked])


def read_threshold(given: object) -> float:
    with contextlib.suppress(ValueError):
        text = str(given).strip()
        if 0 <= (share := float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)) <= 1:
            return share
    raise SchemaLabError("The threshold is a share from 0 to 1, such as 0.9, or a percentage, such as 90%.")


def _masked_fields(given: dict[str, Entry]) -> Iterator[DocumentError]:
    """Prompts and expectations are passed over, since anybody may write [hidden] in one."""
    for entry in (each for key in ("settings", "tools") if key in given for each in given[key].items()):
        for path in left_out({"body": entry.value}):
            cause = f"`{path[-1]}` was saved without its key. A suite holds none, so remove it."
            yield entry.error(cause, "".join(pointer.child("", step) for step in path[1:]))


def _check_version(root: Entry) -> None:
    """First, since a later version may have keys that we do not know."""
    if not isinstance(root.value, dict) or "version" not in root.value:
        root.members(_KEYS, _HINTS)
        raise root.error(f"A suite starts with `version: {VERSION}`.")
    version = Entry(root.document, "/version", root.value["version"])
    if type(version.value) is int and version.value > VERSION:
        raise version.error(f"This suite has version {version.value}, from a newer Schema Lab. Upgrade to open it.")
    if str(version.value) not in (str(VERSION), f"{VERSION}.0"):
        raise version.must_be(str(VERSION))


def _options(given: dict[str, Entry]) -> dict[str, Any]:
    """Those that stand by themselves, by their names in a Suite."""
    readers = {
        "schema_name": Entry.text,
        "strict": Entry.flag,
        "system": Entry.text,
        "settings": _settings,
        "models": lambda entry: list(map(_model, _some(entry))),
        "modes": lambda entry: [each.one_of(MODES, "mode") for each in _some(entry)],
        "repeats": lambda entry: entry.count(limits.BATCH_REQUESTS),
        "threshold": _threshold,
    }
    return {key: readers[key](entry) for key, entry in given.items() if key in readers}


def _with_schema(suite: Suite, given: dict[str, Entry], files: Files) -> Suite:
    uses_helper = "helper" not in given or given["helper"].flag()
    if "schema" not in given:
        return suite
    schema, checks = read_schema_entry(given["schema"], files)
    if isinstance(schema, Source) and not uses_helper:
        schema = replace(schema, uses_helper=False, text=with_helper(schema.text, False))
    return replace(suite, schema=schema, checks=checks)


def _with_tools(suite: Suite, given: dict[str, Entry], files: Files) -> Suite:
    choice = given.get("tool_choice")
    if "tools" not in given:
        if choice:
            raise choice.error("There are no `tools` to choose from.")
        return suite
    if "modes" in given:
        raise given["modes"].error("Modes are ways to ask for a schema. A suite with `tools` is sent as it stands.")
    suite = replace(suite, tools=read_tools_entry(given["tools"], files))
    return replace(suite, tool_choice=_tool_choice(choice, suite.task.tools) if choice else None)


def _tool_choice(entry: Entry, tools: Sequence[Tool]) -> ToolChoice:
    if isinstance(entry.value, dict) and entry.value:
        return ToolChoice("named", entry.members(("name",))["name"].one_of([tool.name for tool in tools], "tool"))
    named = {tool.name: ToolChoice("named", tool.name) for tool in tools}
    choices = named | {"auto": ToolChoice("auto"), "required": ToolChoice("required"), "none": ToolChoice("none")}
    return choices[entry.one_of(choices, "tool choice")]


def _settings(entry: Entry) -> Settings:
    given = entry.members(_SETTINGS, _NO_SERVER | {"": "Any other field of the body goes under `extra`."})
    values: dict[str, Any] = {
        key: _extra(each) if key == "extra" else _setting(key, each) for key, each in given.items()
    }
    return Settings(**values)


def _setting(key: str, entry: Entry) -> Any:
    """Held to the sidebar's bounds, since the app opens a suite into it."""
    try:
        return getattr(msgspec.convert({key: entry.value}, ServerDraft, strict=False), key)
    except msgspec.ValidationError as error:
        raise entry.error(f"`{key}` is wrong: {str(error).partition(' - at ')[0]}.") from None


def _extra(entry: Entry) -> dict[str, Any]:
    if not isinstance(entry.value, dict):
        raise entry.must_be("fields of the body, such as `top_p: 0.9`")
    for key, value in entry.value.items():
        if credentials_in({key: value}):
            raise entry.error("This is a key, and a suite holds none. Use --key-env.", pointer.child("", key))
    return entry.value


def _model(entry: Entry) -> Model:
    if not isinstance(entry.value, dict):
        return Model(model=entry.text())
    given = entry.members(Model.__struct_fields__, _NO_SERVER | {"id": "Did you mean `model`?"})
    if "provider" in given and "rules" in given:
        raise given["rules"].error("A `provider` has its own rules. Give `rules` alone for a server of your own.")
    return Model(
        given["provider"].one_of([SANDBOX, *providers.names()], "provider") if "provider" in given else "",
        given["model"].text() if "model" in given else "",
        given["endpoint"].one_of(providers.ENDPOINTS, "endpoint") if "endpoint" in given else None,
        given["rules"].one_of(providers.names(), "provider") if "rules" in given else "",
    )


def _threshold(entry: Entry) -> float:
    with entry.blamed():
        return read_threshold(entry.value)


def _some(entry: Entry) -> list[Entry]:
    if not 0 < len(items := entry.items()) <= limits.BATCH_REQUESTS:
        raise entry.must_be(f"a list of 1 to {limits.BATCH_REQUESTS}")
    return items
