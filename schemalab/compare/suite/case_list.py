"""A suite's `cases`: a list, or the path of a CSV or JSON Lines file."""

import base64
import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from schemalab import limits
from schemalab.client.secrets import MASK
from schemalab.compare.case_table import read_case_table
from schemalab.compare.cases import Case
from schemalab.compare.expectations import ExpectationError
from schemalab.compare.suite.entry import Entry
from schemalab.compare.suite.files import Files, beside
from schemalab.conversation.attachments import PDF, Attachment, check_count
from schemalab.conversation.task import Task
from schemalab.errors import SchemaLabError
from schemalab.text.document import DocumentError, decode_text

_CASE_KEYS = ("prompt", "name", "attachments", "expect", "calls")
_CASE_HINTS = {
    "input": "Did you mean `prompt`?",
    "id": "Did you mean `name`?",
    "tool_calls": "Did you mean `calls`?",
    "expect_calls": "Did you mean `calls`?",
}
_ATTACHMENT_KEYS = ("url", "path", "base64", "name", "media_type", "detail")
_MASKED = f"This URL was saved with {MASK} in place of its signature or key. Attach the file itself, or a whole URL."


def _is_masked(attachment: Attachment) -> bool:
    return MASK in attachment.url


class CaseReader:
    """A file that many cases attach is read once."""

    def __init__(self, task: Task, files: Files) -> None:
        self._task, self._files = task, files
        self._attached: dict[str, Attachment] = {}
        self.notes: list[str] = []
        self.masked: list[DocumentError] = []  # URLs that were saved without their credential

    def read(self, entry: Entry, shared: Entry | None) -> list[Case]:
        """Every case gets the `shared` attachments before its own."""
        common = self._attachments(shared)
        if isinstance(entry.value, str):
            with entry.blamed(entry.value):
                rows = self._table(entry.value)
            cases = [case for _, case in rows]
            masked = (line for line, case in rows if any(map(_is_masked, case.attachments)))
            self.masked += (entry.error(f"{entry.value}, line {line}: {_MASKED}") for line in masked)
        elif isinstance(entry.value, list):
            with entry.blamed():
                _check_count(len(entry.value))
            cases = list(map(self._case, entry.items()))
        else:
            raise entry.must_be("a list in which each starts with `- prompt:`, or the path of a CSV or JSON Lines file")
        if any(len(common + case.attachments) > limits.ATTACHMENTS for case in cases):
            raise entry.error(f"A case has more attachments than the limit of {limits.ATTACHMENTS}.")
        return [replace(case, attachments=common + case.attachments) for case in cases]

    def _case(self, entry: Entry) -> Case:
        given = entry.members(_CASE_KEYS, _CASE_HINTS)
        if empty := [given[key] for key in ("expect", "calls") if key in given and given[key].value is None]:
            raise empty[0].error("Nothing is expected here. Fill it in or remove it; `calls: []` expects no call.")
        name = given.get("name")
        case = Case(
            given["prompt"].text() if "prompt" in given else "",
            "" if name is None else str(name.value) if type(name.value) is int else name.text(),
            entry.value.get("expect"),
            entry.value.get("calls"),
            self._attachments(given.get("attachments")),
        )
        if not (case.prompt.strip() or case.attachments):
            raise entry.error("This case has no `prompt`.")
        try:
            case.check(self._task)
        except ExpectationError as error:
            raise entry.error(str(error), error.pointer) from None
        return case

    def rows(self, text: str, file: str = "") -> list[tuple[int, Case]]:
        """The cases of a table, each with its line. Their expectations are not checked."""
        table = read_case_table(text, self._task.output.schema, self._task.tools)
        self.notes += (f"{file}: {note}" if file else note for note in table.notes)
        cases = []
        for row in table.rows:
            with _at_line(row.line):
                check_count(len(row.attach))
                attachments = tuple(self._attachment(source, file) for source in row.attach)
            cases.append((row.line, Case(row.prompt, row.name, row.expect, row.calls, attachments)))
        return cases

    def _table(self, file: str) -> list[tuple[int, Case]]:
        rows = self.rows(decode_text(self._files.read(file, limits.CASE_TABLE_BYTES)), file)
        for line, case in rows:
            with _at_line(line):
                case.check(self._task)
        return rows

    def _attachments(self, entry: Entry | None) -> tuple[Attachment, ...]:
        return tuple(map(self._attachment_entry, entry.items() if entry else ()))

    def _attachment_entry(self, entry: Entry) -> Attachment:
        if isinstance(entry.value, dict):
            given = {key: each.text() for key, each in entry.members(_ATTACHMENT_KEYS).items()}
        else:
            given = {"path": entry.text()}
        if len(given.keys() & {"url", "path", "base64"}) != 1:
            raise entry.error("An attachment has exactly one of `path`, `url` and `base64`.")
        with entry.blamed():
            if "path" in given:
                found = self._attachment(given["path"])
            elif "base64" in given and not given.get("media_type", PDF).startswith((PDF, "image/")):
                found = _other_file(given["base64"], given["media_type"])
            else:
                found = Attachment.of_url(given.get("url", f"data:;base64,{given.get('base64')}"))
        if _is_masked(found):
            self.masked.append(entry.error(_MASKED, "/url" if "url" in given else ""))
        described = {key: given[key] for key in ("name", "detail") if key in given}
        return replace(found, **described, media_type=given.get("media_type", found.media_type))

    def _attachment(self, source: str, named_in: str = "") -> Attachment:
        if "://" in source or source.startswith("data:"):
            return Attachment.of_url(source)
        if (path := beside(named_in, source)) not in self._attached:
            try:
                data = self._files.read(path, limits.ATTACHMENT_BYTES)
            except SchemaLabError as error:
                raise SchemaLabError(f"{source}: {error}") from None
            self._attached[path] = Attachment.of_bytes(data, path.rpartition("/")[2])
            if sum(each.size for each in self._attached.values()) > limits.WORKSPACE_BYTES:
                limit = limits.describe_size(limits.WORKSPACE_BYTES)
                raise SchemaLabError(f"Together, the suite's attachments are larger than the limit of {limit}.")
        return self._attached[path]


def _other_file(text: str, media_type: str) -> Attachment:
    """Such as the CSV or the recording that a kept run had. Its content does not tell its type."""
    try:
        data = base64.b64decode(text)
    except ValueError:
        data = b""
    if not 0 < len(data) <= limits.ATTACHMENT_BYTES:
        limit = limits.describe_size(limits.ATTACHMENT_BYTES)
        raise SchemaLabError(f"The base64 is damaged, empty, or larger than the limit of {limit} for an attachment.")
    return Attachment(media_type, base64.b64encode(data).decode())


@contextlib.contextmanager
def _at_line(line: int) -> Iterator[None]:
    try:
        yield
    except SchemaLabError as error:
        raise DocumentError(str(error), line) from None


def _check_count(cases: int) -> None:
    if not cases:
        raise SchemaLabError("There are no cases.")
    if cases > limits.BATCH_REQUESTS:
        raise SchemaLabError(f"That is {cases:,} cases, and the limit is {limits.BATCH_REQUESTS}.")
