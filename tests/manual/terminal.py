"""A reader's terminal: an empty folder, with `schemalab` and `python` on the path, and no way out to a real server."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from tests.manual.pages import ROOT
from tests.manual.recorded import recorded_servers

HERE = Path(__file__).parent


class Terminal:
    def __init__(self, folder, ports):
        self.folder, self.status = folder, 0
        self.environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.pathsep.join([str(HERE / "offline"), str(ROOT)]),
            "PYTHONUNBUFFERED": "1",
            "HOME": str(folder.parent),
            "MANUAL_PORTS": json.dumps(ports),
        }

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def run(self, command):
        """Both output streams together. `$?` is the status of the command before."""
        shell = ["bash", "-c", f"exec 2>&1 </dev/null; (exit {self.status}); {command}"]
        done = subprocess.run(shell, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, timeout=220)
        self.status = done.returncode
        return done.stdout.decode()


@contextlib.contextmanager
def terminal_for(page, folder, sandbox_url):
    """It starts with one image, which a page cannot show as text. Unrecorded local ports lead to the sandbox."""
    (folder / "docs").mkdir(parents=True)
    shutil.copy(ROOT / "docs" / "screenshot.png", folder / "docs")
    with recorded_servers(HERE / "replies" / f"{page.stem}.json") as ports:
        terminal = Terminal(folder, ports | {"other": urlsplit(sandbox_url).port})
        assert "reroute" in terminal.run("python -c 'import socket; print(socket.socket.connect)'")
        yield terminal
