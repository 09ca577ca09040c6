"""The workspace that one tab edits: merging it with the saved drafts, replacing parts of it, Undo and Redo."""

import contextlib
import time
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from schemalab import limits
from schemalab.history.draft_tables import Changes, Version
from schemalab.session.saving import fields, texts
from schemalab.session.saving.fields import Fields
from schemalab.session.saving.saved import BOTH_CHANGED, SavedDrafts, version_of

# Each tab keeps its own sidebar and view: its keys are its own, and a request must go where its sidebar says.
_OWN = ("/server/", "/doctor/subject", "/last_lesson")
_ADDRESS = ("/server/preset", "/server/base_url")
_PASTED_REQUEST = "/doctor/request"
# These mean something only together, so no merge may pair one tab's server with another's model.
_CONNECTION = (*_ADDRESS, "/server/rules", "/server/model", "/server/detected_model", "/server/endpoint")
# Typing leaves a version when it erases this much, or half of the text, or anything after such a pause.
_MUCH_TEXT = 20
_PAUSE_SECONDS = 60.0
_NOTICE_SECONDS = 30.0


class Replacement(NamedTuple):
    """What an action did, as far as taking it back needs."""

    action: str
    earlier: Changes  # the fields that it touched, as they were
    address: list[bytes | None]  # the sidebar's, afterwards


class WorkingCopy:
    """`workspace` is edited in place. Its drafts stay the same objects, whatever is merged into them."""

    def __init__(self, saved: SavedDrafts, *, masked: bool = False) -> None:
        self._saved = saved
        with saved.lock:
            saved.refresh()
            self._seen = saved.fields  # the saved fields, as this copy last agreed with them
            self._met = saved.fields
            self.workspace = fields.join(saved.masked() if masked else saved.fields)
        self._base = fields.split(self.workspace)  # and this copy's own, at that moment
        self._versioned_at: dict[str, float] = {}
        self.undoable: deque[Replacement] = deque(maxlen=limits.UNDO_STEPS)
        self.redoable: list[Replacement] = []
        self._notices: deque[tuple[float, str]] = deque(maxlen=3)

    def notices(self) -> list[str]:
        """What merging has lately done. It outlasts a click, since the edit that met another often comes with one."""
        now = time.monotonic()
        return list(dict.fromkeys(text for told, text in list(self._notices) if now - told < _NOTICE_SECONDS))

    def clear_notices(self) -> None:
        self._notices.clear()

    def save(self) -> None:
        """Write the fields that were edited here, and no others."""
        with self._saved.lock:
            self._saved.refresh()
            if edits := self._edits():
                erased = {path: self._saved.fields[path] for path in edits if self._is_erased(path, edits)}
                self._commit(edits, version_of(_with_connection(erased, self._base), "Typed over", typed=True))

    def sync(self) -> None:
        """Save, then take in what other tabs and arriving replies have changed."""
        with self._saved.lock:
            self.save()
            if self._met is self._saved.fields:
                return
            self._met = self._saved.fields
            theirs = fields.changes(self._seen, self._met)
            theirs = {path: value for path, value in theirs.items() if not path.startswith(_OWN)}
            if not theirs:
                return
            self._put(theirs)
            self._base, self._seen = fields.split(self.workspace), fields.patched(self._seen, theirs)
            self._versioned_at.clear()
            by_tabs = theirs.keys() - self._saved.received
            if typed := [path for path, value in theirs.items() if path in by_tabs and texts.typed_text(path, value)]:
                self._tell(
                    f"Changed in another tab, and now here too ({texts.describe(typed)}). "
                    "Text that it replaced is under Earlier versions."
                )

    @contextlib.contextmanager
    def replacing(self, action: str) -> Iterator[None]:
        """Whatever the block changes leaves a version and can be undone. `action` is like "load an example"."""
        with self._saved.lock:
            self.sync()
            try:
                yield
            finally:
                if (done := self._record(action, f"Before: {action}")).earlier:
                    self.undoable.append(done)
                    self.redoable.clear()

    @contextlib.contextmanager
    def receiving(self, action: str) -> Iterator[None]:
        """Like `replacing`, for text that a server gave. No tab is told that another has changed it."""
        with self.replacing(action):
            yield
            edits = self._edits()
        self._saved.received.update(edits)

    def put(self, version: Version) -> None:
        """Within `replacing`. It takes away no tick."""
        self._put({path: value for path, value in version.fields.items() if value or not texts.is_tick(path)})

    def can_undo(self, *actions: str) -> bool:
        return self._latest(actions) is not None

    def undo(self, *actions: str) -> None:
        """The latest replacement, or the latest by one of `actions`, whatever came after it."""
        with self._saved.lock:
            if done := self._latest(actions):
                self.undoable = deque((each for each in self.undoable if each is not done), limits.UNDO_STEPS)
                self.redoable.append(self._take_back(done, "Undo"))

    def redo(self) -> None:
        with self._saved.lock:
            if self.redoable:
                self.undoable.append(self._take_back(self.redoable.pop(), "Redo"))

    def _latest(self, actions: tuple[str, ...]) -> Replacement | None:
        return next((done for done in reversed(self.undoable) if not actions or done.action in actions), None)

    def _take_back(self, done: Replacement, verb: str) -> Replacement:
        """Itself a replacement, so what was typed into those fields since is kept, and the opposite key returns it."""
        self.sync()
        has_moved = done.address != self._address()
        self._put({path: value for path, value in done.earlier.items() if not (has_moved and path in _CONNECTION)})
        return self._record(done.action, f"Before {verb}: {done.action}")

    def _record(self, action: str, why: str) -> Replacement:
        edits = self._edits()
        # A tick that the action brought is not recorded, so no Undo takes it away.
        earlier = {path: self._base.get(path) for path in edits if path in self._base or not texts.is_tick(path)}
        if edits:
            self._commit(edits, version_of(_with_connection(earlier, self._base), why))
        self._versioned_at.clear()
        return Replacement(action, earlier, self._address())

    def _edits(self) -> Changes:
        now = self._fold_files(fields.split(self.workspace))
        return _with_connection(fields.changes(self._base, now), now)

    def _fold_files(self, now: Fields) -> Fields:
        """However a file came into a draft, it moves to the store here, and leaves its mark."""
        edited = {path: value for path, value in now.items() if value != self._base.get(path)}
        folded = {path: self._folded(path, value) for path, value in edited.items()}
        if folded == edited:
            return now
        now = fields.patched(now, folded)
        fields.overwrite(self.workspace, fields.join(now))
        return now

    def _folded(self, path: str, value: bytes) -> bytes:
        if path == _PASTED_REQUEST:
            return msgspec.json.encode(self._saved.files.fold_pasted(msgspec.json.decode(value)))
        return self._saved.files.fold(value)

    def _commit(self, edits: Changes, versions: list[Version]) -> None:
        saved = self._saved.fields
        clashes = {path: saved[path] for path in edits if self._clashes(path, edits[path])}
        if clashes:
            versions += version_of(_with_connection(clashes, saved), BOTH_CHANGED)
            self._tell(
                f"Another tab changed the same text ({texts.describe(clashes)}). Both texts are kept: "
                "this tab's is on screen, and the other is under Earlier versions."
            )
        self._saved.commit(edits, versions)
        self._base, self._seen = fields.patched(self._base, edits), fields.patched(self._seen, edits)

    def _clashes(self, path: str, mine: bytes | None) -> bool:
        theirs = self._saved.fields.get(path)
        is_new = theirs not in (self._seen.get(path), mine)
        return is_new and not texts.is_tick(path) and bool(texts.work_in(path, theirs))

    def _is_erased(self, path: str, edits: Changes) -> bool:
        """Whether typing took away text that deserves a version. One for every keystroke would crowd out the rest."""
        old = texts.typed_text(path, self._saved.fields.get(path))
        if not old or self._clashes(path, edits[path]):
            return False
        if edits[path] is None and any(old in texts.work_in(*edit) for edit in edits.items()):
            return False  # it has moved, as a result that was sent moves into the conversation
        lost, now = texts.erased(old, texts.typed_text(path, edits[path])), time.monotonic()
        is_due = path not in self._versioned_at or now - self._versioned_at[path] > _PAUSE_SECONDS
        if lost >= min(_MUCH_TEXT, len(old) / 2) or (lost and is_due):
            self._versioned_at[path] = now
            return True
        return False

    def _tell(self, text: str) -> None:
        self._notices.append((time.monotonic(), text))

    def _put(self, changes: Changes) -> None:
        fields.overwrite(self.workspace, fields.join(fields.patched(self._base, changes)))

    def _address(self) -> list[bytes | None]:
        return [self._base.get(path) for path in _ADDRESS]


def _with_connection(changes: Changes, source: Fields) -> Changes:
    if changes.keys().isdisjoint(_CONNECTION):
        return changes
    return {**{path: source.get(path) for path in _CONNECTION}, **changes}
