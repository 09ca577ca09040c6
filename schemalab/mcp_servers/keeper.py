"""Runs an MCP server on Linux or macOS, and ends all that it started once it or Schema Lab is gone.

`python keeper.py PARENT_PID COMMAND...` runs as the leader of a new process group. It is a process of its own because
a Schema Lab that is killed outright can do nothing for its children. On Windows the SDK's job object does the same.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 1.0
_LOOK_SECONDS = 0.05


def main(parent: int, command: list[str]) -> None:
    if sys.platform == "linux":  # orphans then become our children, even those that have left the group
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        _serve(parent, command)
    except OSError as error:
        print(f"[It cannot be started: {error.strerror}.]", file=sys.stderr, flush=True)
    finally:
        _end_all()


def _serve(parent: int, command: list[str]) -> None:
    server = subprocess.Popen(command)
    os.closerange(0, 2)  # the pipes are the server's alone, so that its end closes them
    while server.poll() is None and os.getppid() == parent:
        time.sleep(_LOOK_SECONDS)
    if status := server.returncode:
        how = f"exited with status {status}" if status > 0 else f"was ended by a signal: {signal.strsignal(-status)}"
        print(f"[It {how}.]", file=sys.stderr, flush=True)


def _end_all() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)
    _end_children(signal.SIGTERM)
    _end_children(signal.SIGKILL)
    os.killpg(0, signal.SIGKILL)


def _end_children(with_signal: signal.Signals) -> None:
    deadline, told = time.monotonic() + _GRACE_SECONDS, set[int]()
    while _has_children() and time.monotonic() < deadline:
        with contextlib.suppress(OSError):  # only Linux lists them
            for child in set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())) - told:
                told.add(child)
                os.kill(child, with_signal)
        time.sleep(_LOOK_SECONDS)


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
