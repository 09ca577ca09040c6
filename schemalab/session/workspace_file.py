"""A workspace as a readable file, and as a link. Neither holds a key."""

import base64
import zlib
from typing import Any, NamedTuple, TypeVar

import msgspec

from schemalab import limits
from schemalab.client.secrets import Keyring
from schemalab.conversation.exchange import Exchange
from schemalab.errors import SchemaLabError
from schemalab.session import draft_upgrades
from schemalab.session.drafts import Snapshot, Workspace
from schemalab.text import document, folding

Stored = TypeVar("Stored")

FORMAT = "schemalab-workspace"
VERSION = 3
MAX_LINK_CHARACTERS = 7000  # common proxies refuse a request line past 8 KB
_MAX_LINK_CONTENT = limits.SCHEMA_BYTES
_MAX_DEPTH = 190


class Answer(msgspec.Struct, frozen=True):
    """An exchange that a page shows, and the drafts by which it is judged."""

    exchange: Exchange
    drafts: Snapshot | None = None


class Contents(NamedTuple):
    workspace: Workspace
    answers: tuple[Answer, ...] = ()
    comparison: dict[str, Any] | None = None  # its note, whose runs are among the answers
    files: folding.FileSource = folding.no_files  # those that the rest has folded

    @property
    def marks(self) -> set[folding.Mark]:
        drafts = msgspec.json.encode([self.workspace, self.comparison, [answer.drafts for answer in self.answers]])
        texts = (drafts, *(answer.exchange.request for answer in self.answers))
        return {mark for text in texts for mark in folding.marks_in(text)}

    def held_files(self) -> folding.Files:
        found = {digest: self.files(digest) for digest in sorted({mark.digest for mark in self.marks})}
        return {digest: data for digest, data in found.items() if data is not None}


class TooLarge(SchemaLabError):
    """It could not be opened again."""


def to_file(contents: Contents, keyring: Keyring) -> bytes:
    data = msgspec.json.format(_encode(contents, keyring), indent=2) + b"\n"
    values = sum(map(data.count, (b",\n", b"[\n", b"{\n", b"[]", b"{}")))
    if contents.answers and (len(data) > limits.WORKSPACE_BYTES or values > limits.WORKSPACE_VALUES):
        raise TooLarge("With its answers, the workspace is past the limits.")
    return data


def from_file(data: bytes) -> Contents:
    if len(data) > limits.WORKSPACE_BYTES:
        limit = limits.describe_size(limits.WORKSPACE_BYTES)
        raise SchemaLabError(f"The workspace is larger than the limit of {limit}.")
    try:
        value = document.parse(
            document.decode_text(data),
            max_bytes=limits.WORKSPACE_BYTES,
            max_depth=_MAX_DEPTH,
            max_values=limits.WORKSPACE_VALUES,
        ).value
    except document.DocumentError as error:
        raise SchemaLabError(f"The workspace cannot be read: {error}.") from None
    if not isinstance(value, dict) or value.get("format") != FORMAT or type(value.get("version")) is not int:
        raise SchemaLabError(
            "This is not a Schema Lab workspace. A schema or a tool list opens from its editor's Import."
        )
    if value["version"] > VERSION:
        raise SchemaLabError(
            f"This workspace has format version {value['version']}, from a newer Schema Lab; "
            f"this one reads up to version {VERSION}. Upgrade to open it."
        )
    try:
        workspace = msgspec.convert(draft_upgrades.upgraded(value), Workspace, str_keys=True)
        answers = msgspec.convert(value.get("answers", ()), tuple[Answer, ...])
        comparison = msgspec.convert(value.get("comparison"), dict[str, Any] | None)
        files = msgspec.convert(value.get("files", {}), dict[str, bytes]).values()
        return Contents(workspace, answers, comparison, {folding.digest_of(data): data for data in files}.get)
    except msgspec.ValidationError as error:
        raise SchemaLabError(f"The workspace is damaged: {error}.") from None


def to_link(contents: Contents, keyring: Keyring) -> str:
    """The value of the `w` query parameter. It holds no files."""
    content = _encode(contents._replace(files=folding.no_files), keyring)
    token = base64.urlsafe_b64encode(zlib.compress(content[: _MAX_LINK_CONTENT + 1], 9)).rstrip(b"=").decode()
    if len(token) > MAX_LINK_CHARACTERS or len(content) > _MAX_LINK_CONTENT:
        raise TooLarge(
            f"This workspace is past the limit of {MAX_LINK_CHARACTERS:,} characters for a link. Download it instead."
        )
    return token


def from_link(token: str) -> Contents:
    if len(token) > MAX_LINK_CHARACTERS:
        raise SchemaLabError(f"The link is longer than the limit of {MAX_LINK_CHARACTERS:,} characters.")
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(base64.urlsafe_b64decode(token + "=="), _MAX_LINK_CONTENT + 1)
    except (ValueError, zlib.error):
        content = b""
    if len(content) > _MAX_LINK_CONTENT:
        raise SchemaLabError(f"The link expands past the limit of {limits.describe_size(_MAX_LINK_CONTENT)}.")
    if not inflater.eof:
        raise SchemaLabError("The link is damaged or was cut short. Copy it again, whole.")
    return from_file(content)


def copy_of(part: Stored) -> Stored:
    copied: Stored = msgspec.json.decode(msgspec.json.encode(part), type=type(part))
    return copied


def _encode(contents: Contents, keyring: Keyring) -> bytes:
    sections = msgspec.structs.asdict(keyring.hide(contents.workspace))
    answers = [Answer(keyring.hide(answer.exchange), keyring.hide(answer.drafts)) for answer in contents.answers]
    results = {"answers": answers} | ({"comparison": contents.comparison} if contents.comparison else {})
    files = {"files": held} if (held := contents.held_files()) else {}
    return msgspec.json.encode({"format": FORMAT, "version": VERSION, **sections, **results, **files})
