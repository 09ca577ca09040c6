import sys
import time
from pathlib import Path

import psutil

WAYWARD = (sys.executable, str(Path(__file__).with_name("wayward.py")))
TIME = (sys.executable, "-m", "mcp_server_time", "--local-timezone", "UTC")
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)
FORCEABLE = "Kimi-K3-3BIT-REAP"  # a model of the sandbox that makes the call that it is told to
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
