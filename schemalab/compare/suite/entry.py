"""One value of a suite, which knows its line and refuses to be what it is not."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import msgspec

from schemalab.compare.expectations.spelling import suggestion
from schemalab.errors import SchemaLabError
from schemalab.text import jsontext, pointer
from schemalab.text.document import Document, DocumentError

Word = TypeVar("Word", bound=str)


@dataclass(frozen=True)
class Entry:
    document: Document
    place: str
    value: Any

    def error(self, cause: str, below: str = "") -> DocumentError:
        return DocumentError(cause.strip(), self.document.line(self.place + below))

    def must_be(self, kind: str) -> DocumentError:
        steps = [step for step in pointer.split(self.place) if not step.isdecimal()]
        is_item = pointer.last(self.place).isdecimal()
        subject = f"{'An item of ' * is_item}`{steps[-1]}`" if steps else "A suite"
        found = "empty" if self.value is None else jsontext.excerpt(self.value, 50)
        return self.error(f"{subject} must be {kind}, but it is {found}.")

    @contextlib.contextmanager
    def blamed(self, file: str = "") -> Iterator[None]:
        """Gives this line to whatever goes wrong inside, which may be a mistake in the `file` that it names."""
        try:
            yield
        except SchemaLabError as error:
            between = ", " if isinstance(error, DocumentError) else ": "
            raise self.error(f"{file}{between}{error}" if file else str(error)) from None

    def members(self, known: Collection[str], hints: Mapping[str, str] | None = None) -> dict[str, "Entry"]:
        """`hints` are for keys that people will try, with "" for any other that resembles none."""
        if not isinstance(self.value, dict):
            raise self.must_be(f"keys with values, such as `{next(iter(known))}: ...`")
        members = {key: Entry(self.document, pointer.child(self.place, key), each) for key, each in self.value.items()}
        for key, member in members.items():
            if key not in known:
                hint = (hints or {}).get(key) or f"{suggestion(key, known)} {(hints or {}).get('', '')}"
                raise member.error(f"Unknown key `{key[:80]}`. {hint}")
        return members

    def items(self) -> list["Entry"]:
        """A lone value stands for a list of one."""
        if not isinstance(self.value, list):
            return [self]
        return [Entry(self.document, pointer.child(self.place, index), each) for index, each in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.must_be("text" if self.value is None else "text, in quotes")
        return self.value

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.must_be("true or false")
        return self.value

    def count(self, most: int) -> int:
        try:
            number: int = msgspec.convert(self.value, Annotated[int, msgspec.Meta(ge=1, le=most)], strict=False)
        except msgspec.ValidationError:
            raise self.must_be(f"a whole number from 1 to {most}") from None
        return number

    def one_of(self, options: Collection[Word], noun: str) -> Word:
        word = self.text()
        if (found := next((option for option in options if option == word), None)) is None:
            raise self.error(f"Unknown {noun} `{word[:80]}`. {suggestion(word, options)}")
        return found
