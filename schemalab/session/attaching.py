"""Adding to and removing from the attachments of one turn in a draft."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from schemalab import limits
from schemalab.conversation.attachments import Attachment, check_count
from schemalab.errors import SchemaLabError
from schemalab.session.session import Session
from schemalab.text import folding


@dataclass(frozen=True)
class Attached:
    session: Session
    attachments: tuple[Attachment, ...]
    assign: Callable[[tuple[Attachment, ...]], object]

    def add(self, makers: Iterable[Callable[[], Attachment]]) -> list[str]:
        """Adds those that can be made and have room. Returns why the others were refused."""
        added: list[Attachment] = []
        refusals = []
        for make in makers:
            try:
                attachment = make()
                check_count(len(self.attachments) + len(added) + 1)
                check_room(self.session, [*added, attachment])
                if not self._fills_a_gap(attachment):
                    added.append(attachment)
            except SchemaLabError as error:
                refusals.append(str(error))
        if added:
            with self.session.replacing("attach a file"):
                self.assign((*self.attachments, *added))
        return list(dict.fromkeys(refusals))

    def remove(self, index: int) -> None:
        with self.session.replacing("remove an attachment"):
            self.assign(self.attachments[:index] + self.attachments[index + 1 :])

    def _fills_a_gap(self, attachment: Attachment) -> bool:
        """A file that the turn names but lacks, as after opening a link, is stored and not attached a second time."""
        store, marks = self.session.store, (folding.read_mark(each.data) for each in self.attachments)
        missing = {mark.digest for mark in marks if mark and not store.files.has(mark.digest)}
        data = attachment.content(store.files.get) if missing else None
        if data is None or (digest := folding.digest_of(data)) not in missing:
            return False
        store.keep_file(digest, data)
        return True


def check_room(session: Session, added: list[Attachment]) -> None:
    """A shared app holds its visitors' files in memory."""
    store, most = session.store, limits.FILE_BYTES_IN_MEMORY
    if added and store.is_in_memory and store.files.size_in_drafts() + sum(each.size for each in added) > most:
        limit = limits.describe_size(most)
        raise SchemaLabError(f"Your drafts may hold {limit} of files here. Remove one to attach {added[-1].title}.")
