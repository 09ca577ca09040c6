"""The `mcpServers` file, as Claude Desktop, Claude Code, Cursor, VS Code and others write it."""

import io
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.entry import Entry, at_url, checked_timeout, of_command, split_command
from schemalab.text import jsontext, pointer
from schemalab.text.document import Document, DocumentError, decode_text, parse

_LISTS = ("/mcpServers", "/servers", "/mcp/servers", "/mcp.servers", "/context_servers")
_URL_FIELDS = ("url", "serverUrl", "httpUrl")
_TYPES = ("stdio", "http", "streamablehttp", "sse")
_VARIABLE = re.compile(r"\$\{(?:env:)?([^}]*?)(?::-([^}]*))?\}")
_NAMED = re.compile(r"(.+?\.json[c5]?)(?::(.+))?")
_ADDRESS = re.compile(r"(?:\w+://|(?:localhost|[\d.]+|\[[\w:]+\]):\d)\S*")


def configured() -> dict[str, Entry]:
    """The servers of the file that the app was started with, if any. It is read once."""
    return _configured(os.environ.get("SCHEMALAB_MCP_CONFIG"))


@cache
def _configured(path: str | None) -> dict[str, Entry]:
    return load(Path(path)) if path else {}


def entry_named(target: str) -> Entry:
    """From the owner's own words: a URL, a command line, or `FILE.json:NAME`."""
    target = target.strip()
    if _ADDRESS.fullmatch(target):
        return at_url(target)
    named = _NAMED.fullmatch(target)
    if not named or (" " in named[1] and not os.path.isfile(named[1])):
        return of_command([target] if shutil.which(target) else split_command(target))
    entries = load(Path(named[1]).expanduser())
    if (name := named[2] or (next(iter(entries)) if len(entries) == 1 else "")) not in entries:
        raise SchemaLabError(f"Name one of its servers, as in {named[1]}:NAME. It has: {', '.join(entries) or 'none'}.")
    return entries[name]


def load(path: Path) -> dict[str, Entry]:
    """A mistake in one entry becomes that entry's `fault`, and leaves the others usable."""
    try:
        text = decode_text(path.read_bytes())
        # Claude Code keeps its servers in one file with its history.
        file = _File(path, parse(text, name=path.name, max_bytes=limits.REQUEST_BYTES))
        return {name: entry for place in file.lists() for name, entry in file.entries(place)}
    except OSError as error:
        raise SchemaLabError(f"{path.name} cannot be read: {error.strerror}.") from None
    except DocumentError as error:
        raise SchemaLabError(f"{path.name}, {error}.") from None


@dataclass(frozen=True)
class _File:
    path: Path
    document: Document

    @property
    def project(self) -> Path:
        """Where an editor would start these servers."""
        folder = self.path.absolute().parent
        if folder.name in (".vscode", ".cursor") and folder.parent != Path.home():
            return folder.parent
        return folder if self.path.name == ".mcp.json" else Path.cwd()

    def lists(self) -> list[str]:
        value = self.document.value
        of_this_project = pointer.join(("projects", str(Path.cwd()), "mcpServers"))
        if places := [place for place in (*_LISTS, of_this_project) if self._at(place) is not None]:
            return places
        if isinstance(value, dict) and any(map(_is_entry, value.values())):
            return [""]
        raise DocumentError('expected {"mcpServers": {"NAME": {"command": ...}}}', self.document.line(""))

    def entries(self, place: str) -> Iterator[tuple[str, Entry]]:
        for name in self._object(place):
            at = pointer.child(place, name)
            if self._at(f"{at}/disabled") is True or self._at(f"{at}/enabled") is False:
                continue
            try:
                yield name, self._entry(name, at)
            except DocumentError as error:
                yield name, Entry(name, fault=f"{self.path.name}, {str(error).rstrip('.')}.")

    def _entry(self, name: str, at: str) -> Entry:
        fields = self._object(at)
        if not _is_entry(fields):
            raise self._mistake(at, 'a server needs a "command" or a "url"')
        url_field = next((each for each in _URL_FIELDS if fields.get(each)), "")
        kind_at = f"{at}/{'type' if 'type' in fields else 'transport'}"
        kind = re.sub(r"[-_]", "", str(self._at(kind_at) or "")).lower()
        if kind and kind not in _TYPES:
            raise self._mistake(kind_at, 'the type must be "stdio", "http" or "sse"')
        if url_field and not (fields.get("command") and kind in ("", "stdio")):
            url, headers = self._text(f"{at}/{url_field}"), self._texts(f"{at}/headers")
            with self._placed(f"{at}/{url_field}"):
                entry = replace(at_url(url, headers, name=name), is_sse=kind == "sse")
        else:
            cwd = self.project / os.path.expanduser(self._text(f"{at}/cwd") if fields.get("cwd") else "")
            entry = Entry(name, self._command(at), self._env_file(at) | self._texts(f"{at}/env"), cwd=str(cwd))
        return replace(entry, timeout=self._timeout(f"{at}/timeout"))

    def _command(self, at: str) -> tuple[str, ...]:
        command, args = os.path.expanduser(self._text(f"{at}/command").strip()), self._at(f"{at}/args") or []
        if not isinstance(args, list):
            raise self._mistake(f"{at}/args", '"args" must be a list, such as ["--port", "80"]')
        if args or os.path.exists(self.project / command):
            return command, *(self._text(f"{at}/args/{index}") for index in range(len(args)))
        with self._placed(f"{at}/command"):  # Cursor takes a whole command line here
            return tuple(split_command(command)) or (command,)

    def _env_file(self, at: str) -> dict[str, str]:
        if not self._at(place := f"{at}/envFile"):
            return {}
        import dotenv

        try:
            text = decode_text((self.project / os.path.expanduser(self._text(place))).read_bytes())
        except OSError as error:
            raise self._mistake(place, f"the envFile cannot be read: {error.strerror}") from None
        return {name: value or "" for name, value in dotenv.dotenv_values(stream=io.StringIO(text)).items()}

    def _timeout(self, at: str) -> float | None:
        """Some editors count seconds, and others milliseconds."""
        if not (given := self._at(at)):
            return None
        given = int(given) if isinstance(given, str) and given.isdecimal() else given
        with self._placed(at):
            return checked_timeout(given / 1000 if isinstance(given, int | float) and given >= 1000 else given)

    def _texts(self, at: str) -> dict[str, str]:
        names = [name for name, value in self._object(at).items() if value is not None]
        return {name: self._text(pointer.child(at, name)) for name in names}

    def _text(self, at: str) -> str:
        value = self._at(at)
        if isinstance(value, int | float):
            return jsontext.compact(value)
        if not isinstance(value, str) or "\0" in value:
            raise self._mistake(at, f"expected text in quotes for {jsontext.excerpt(pointer.split(at)[-1])}")
        return _VARIABLE.sub(lambda found: self._variable(at, found[1], found[2]), value)

    def _variable(self, at: str, name: str, default: str | None) -> str:
        if name.startswith("input:"):
            raise self._mistake(at, f"only VS Code can ask for ${{{name}}}; write ${{env:NAME}} and set that variable")
        project = self.project
        editors = {"workspaceFolder": project, "workspaceFolderBasename": project.name, "userHome": Path.home()}
        value = (editors | {"pathSeparator": os.sep, "/": os.sep}).get(name, os.environ.get(name))
        if value is None and default is None:
            raise self._mistake(at, f"the variable {name} is not set")
        return str(value or default or "")

    def _object(self, at: str) -> dict[str, Any]:
        value = self._at(at) or {}
        if not isinstance(value, dict):
            raise self._mistake(at, f"{jsontext.excerpt(pointer.split(at)[-1])} must be an object in braces")
        return value

    def _at(self, place: str) -> Any:
        with suppress(LookupError):
            return pointer.lookup(self.document.value, place)
        return None

    def _mistake(self, at: str, cause: str) -> DocumentError:
        return DocumentError(cause, self.document.line(at))

    @contextmanager
    def _placed(self, at: str) -> Iterator[None]:
        try:
            yield
        except SchemaLabError as error:
            raise self._mistake(at, str(error)) from None


def _is_entry(value: Any) -> bool:
    return isinstance(value, dict) and any(value.get(name) for name in ("command", *_URL_FIELDS))
