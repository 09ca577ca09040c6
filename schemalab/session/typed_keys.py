"""What is typed into the sidebar's Key and Extra headers. It lives in one tab's memory, tied to one address."""

from typing import NamedTuple

from schemalab.client.connection import bare_key, header_secrets, parse_headers


class Slot(NamedTuple):
    preset: str
    address: str = ""  # scheme, host and port; empty until there is a URL


class TypedKeys:
    def __init__(self) -> None:
        self.keys: dict[Slot, str] = {}
        self.headers: dict[Slot, str] = {}
        self.left: Slot | None = None  # the last address with a key that the user has edited away from
        self._shown = Slot("")
        self._edited: Slot | None = None  # what `_shown` was before the user typed over it
        self._edition = 0

    def secrets(self) -> list[str]:
        in_headers = (secret for text in self.headers.values() for secret in header_secrets(parse_headers(text)))
        return [*map(bare_key, self.keys.values()), *in_headers]

    def show(self, slot: Slot) -> int:
        """A number for the Key field. Under a new number it is a new field, which the old one's text cannot reach."""
        if slot != self._shown:
            self._shown, self._edited, self.left = slot, None, None
            self._edition += 1
        return self._edition

    def type_key(self, seen: Slot, key: str) -> None:
        """It is for the address that the user saw, unless they have just typed another."""
        if seen == self._edited:
            self.keys[self._shown] = key.replace(self.keys.get(seen, ""), "")  # the old field still held the old key
        else:
            self.keys[seen] = key

    def edit_address(self, slot: Slot) -> None:
        """The user has typed another URL. What they typed before there was any address was meant for it."""
        old = self._shown
        if slot == old:
            return
        shown_key = self.keys.get(old, "")
        if not old.address:
            for typed in (self.keys, self.headers):
                if text := typed.pop(old, ""):
                    typed[slot] = text
        # An unchanged field stays, with its focus and whatever is being pasted into it.
        self._edition += shown_key != self.keys.get(slot, "")
        self._shown, self._edited, self.left = slot, old, old if self.keys.get(old) else self.left

    def take_along(self) -> None:
        """Use the key of the address that was left at this one too."""
        if self.left:
            self.keys[self._shown] = self.keys[self.left]
