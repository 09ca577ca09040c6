"""Reads the built-in lessons, and a teacher's own folder."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from schemalab import limits, sandbox
from schemalab.errors import SchemaLabError
from schemalab.lessons.impossible import obstacles
from schemalab.lessons.model import FORMAT, Check, Lesson, Plan, Setup
from schemalab.schema.validation import SchemaError, Validator
from schemalab.text import document
from schemalab.text.document import Document, DocumentError

FOLDER_VARIABLE = "SCHEMALAB_LESSONS"

Shape = TypeVar("Shape")

_BUILT_IN = Path(__file__).parent / "text"
_RULE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_ORDER = re.compile(r"^\d+[-_. ]+(?=.)")


@dataclass
class Library:
    lessons: dict[str, Lesson] = field(default_factory=dict)
    faults: list[str] = field(
        default_factory=list
    )  # one for each file that was left out, and each step that cannot be done


def load_library() -> Library:
    """A teacher's lessons follow the built-in ones, or take the place of one with the same name."""
    library, own = Library(), os.environ.get(FOLDER_VARIABLE)
    for folder in [_BUILT_IN, *([Path(own).expanduser()] if own else [])]:
        _add_folder(library, folder)
    return library


def _add_folder(library: Library, folder: Path) -> None:
    try:
        paths = sorted(filter(_is_lesson, folder.iterdir()), key=_reading_order)
    except OSError as error:
        library.faults.append(f"The folder of lessons cannot be read: {error.strerror}.")
        return
    if not paths:
        library.faults.append("The folder of lessons holds no .md file.")
    files: dict[str, str] = {}
    for path in paths:
        name = _ORDER.sub("", path.stem)
        try:
            if files.setdefault(name, path.name) != path.name:
                raise SchemaLabError(f"it has the same name as {files[name]}")
            with path.open("rb") as stream:
                library.lessons[name] = read_lesson(name, stream.read(limits.SCHEMA_BYTES + 1))
            if folder != _BUILT_IN:  # which the tests hold to this
                complaints = impossible_steps(library.lessons[name])
                library.faults += [f"The lesson {path.name}, {complaint}." for complaint in complaints]
        except (SchemaLabError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else str(error)
            library.faults.append(f"The lesson {path.name} is left out: {cause}".rstrip(".") + ".")


def _is_lesson(path: Path) -> bool:
    return path.suffix.lower() == ".md" and path.stem.lower() != "readme" and not path.name.startswith((".", "_"))


def _reading_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name.lower())


@lru_cache(maxsize=256)
def read_lesson(name: str, data: bytes) -> Lesson:
    """Raises SchemaLabError, with the line at fault."""
    if len(data) > limits.SCHEMA_BYTES:
        raise SchemaLabError(f"it is larger than the limit of {limits.describe_size(limits.SCHEMA_BYTES)}")
    parts = _RULE.split(re.sub("\r\n?", "\n", document.decode_text(data)), maxsplit=2)
    if len(parts) < 3 or parts[0].strip():
        raise DocumentError("a lesson begins with its data in YAML, between two lines of ---")
    front = document.parse(f"{parts[0]}---{parts[1]}", name="lesson.yaml")
    version = front.value.get("format") if isinstance(front.value, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise DocumentError(f"format {version} needs a newer Schema Lab", front.line("/format"))
    plan = _convert(front, front.value, "", Plan)
    _check_setup(front, "/start", plan.start)
    for index, step in enumerate(plan.steps):
        place = f"/steps/{index}"
        for at, each in ((place, step), (f"{place}/real", step.on_a_real_connection())):
            _check_setup(front, f"{at}/solution", _convert(front, each.solution, f"{at}/solution", Setup))
            _check_conditions(front, f"{at}/check", each.check)
    return Lesson(name, parts[2].strip(), plan, front)


@lru_cache(maxsize=256)
def impossible_steps(lesson: Lesson) -> tuple[str, ...]:
    """The rest of such a lesson still works, so it is not left out."""
    real, complaints = lesson.on_a_real_connection(), []
    for index, step in enumerate(lesson.plan.steps):
        found = [("check", each) for each in obstacles(lesson, index)]
        found += [("real/check", each) for each in obstacles(real, index)] if step.real else []
        for place, (condition, cause) in found[:1]:
            line = lesson.front.line(f"/steps/{index}/{place}/{condition}")
            complaints.append(f"line {line}: step {index + 1} can never be done: {cause}")
    return tuple(complaints)


def _convert(front: Document, value: Any, place: str, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
        keys = re.findall(r"\w+", path) + re.findall(r"unknown field `(\w+)`", cause)
        raise DocumentError(cause, front.line("/".join([place, *keys]))) from None


def _check_setup(front: Document, place: str, setup: Setup) -> None:
    if setup.fault and setup.fault not in sandbox.FAULTS:
        raise DocumentError(f"a fault is one of {', '.join(sandbox.FAULTS)}", front.line(f"{place}/fault"))


def _check_conditions(front: Document, place: str, check: Check) -> None:
    if check == Check():
        raise DocumentError("a check needs at least one condition", front.line(place))
    try:
        Validator(check.answer or {})
    except SchemaError as error:
        raise DocumentError(f"answer must be a JSON Schema: {error.cause}", front.line(f"{place}/answer")) from None
