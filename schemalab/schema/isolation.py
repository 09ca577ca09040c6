"""Runs one call in a process of its own, under the limits on time and memory.

The validator is native code: it cannot be interrupted, and no other thread runs while it does.
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from schemalab import limits
from schemalab.schema import worktime

Result = TypeVar("Result")

_PATIENCE = 20 if os.name == "posix" else 2  # by the wall clock, as a multiple of the time that is left


def isolated(function: Callable[..., Result], *arguments: Any) -> Result:
    """Raises TooCostlyError. The function, its arguments and its result must be picklable."""
    import pickle  # few schemas need this, and every command would wait for these to load
    import subprocess

    worktime.check()
    seconds = max(worktime.left(), 0.1)
    try:
        ended = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(seconds)],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            # Out of memory, Rust would hang as it tried to write a backtrace.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "RUST_BACKTRACE": "0"},
            timeout=_PATIENCE * seconds,
            check=True,
        )
    except subprocess.SubprocessError:
        worktime.charge(seconds)
        raise worktime.TooCostlyError from None
    result: Result
    result, spent = pickle.loads(ended.stdout)
    worktime.charge(spent)
    return result


def _hold_to_limits(seconds: float) -> None:
    if sys.platform != "win32":
        import resource
        import signal

        signal.setitimer(signal.ITIMER_PROF, seconds)  # its signal ends the process, even inside native code
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would put the user's text on the disk
        with contextlib.suppress(ValueError):  # macOS has no such limit, and ours may be above one that is set
            resource.setrlimit(resource.RLIMIT_DATA, (limits.WORK_BYTES, limits.WORK_BYTES))


def _serve() -> None:
    import pickle

    _hold_to_limits(float(sys.argv[1]))
    function, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump((function(*arguments), time.process_time()), sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
