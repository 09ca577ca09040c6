import sys
import time
from pathlib import Path

import psutil

WAYWARD = (sys.executable, str(Path(__file__).with_name("wayward.py")))
TIME = (sys.executable, "-m", "mcp_server_time", "--local-timezone", "UTC")
TOKEN = "zebra-crossing-4471"


def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
