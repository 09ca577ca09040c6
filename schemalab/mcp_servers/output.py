"""What a server prints beside the protocol. It may hold keys, so it stays in memory and is masked when read."""

import os
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from schemalab.client.secrets import Keyring

_BYTES_KEPT = 64_000  # far more than is shown, so that no key is cut in two before it is masked
_CHARACTERS_SHOWN = 2000
_JUNK_LINES, _JUNK_WIDTH = 3, 200
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


class Output:
    def __init__(self, keyring: Keyring) -> None:
        self.has_ended = threading.Event()  # no process holds its stderr any more
        self._keyring = keyring
        self._stderr = b""
        self._has_new_junk = False
        self._junk: deque[str] = deque(maxlen=_JUNK_LINES)

    @contextmanager
    def stderr_pipe(self) -> Iterator[TextIO]:
        """The end to start the child with. Leave the block once it has started."""
        reading, writing = os.pipe()
        threading.Thread(target=self._drain, args=(reading,), name="schemalab-mcp-stderr", daemon=True).start()
        with open(writing, "w", encoding="utf-8") as file:
            yield file

    def _drain(self, reading: int) -> None:
        while data := os.read(reading, _BYTES_KEPT):
            self._stderr = (self._stderr + data)[-_BYTES_KEPT:]
        os.close(reading)
        self.has_ended.set()

    def note_junk(self, line: str) -> None:
        if line.strip():
            self._junk.append(line[:_BYTES_KEPT])
            self._has_new_junk = True

    def new_junk(self) -> str:
        """So that one stray line is not laid at the door of every later call."""
        is_new, self._has_new_junk = self._has_new_junk, False
        return self.junk if is_new else ""

    @property
    def junk(self) -> str:
        lines = [self._shown(line)[:_JUNK_WIDTH] for line in list(self._junk)]
        return "\n".join(["It printed text that is not MCP on stdout; logs belong on stderr:", *lines]) if lines else ""

    @property
    def stderr(self) -> str:
        text = self._shown(self._stderr.decode(errors="replace"))
        return text if len(text) <= _CHARACTERS_SHOWN else f"… {text[-_CHARACTERS_SHOWN:]}"

    def added_to(self, message: str) -> str:
        stderr = self.stderr
        return "\n".join(filter(None, [self._shown(message), self.new_junk(), stderr and f"Its stderr:\n{stderr}"]))

    def _shown(self, text: str) -> str:
        return self._keyring.hide(_COLOURS.sub("", text).strip())
