"""A watcher in front of a loopback server."""

import contextlib
import os
import queue
import re
import subprocess
import sys
from types import SimpleNamespace

from schemalab.client.secrets import Keyring
from schemalab.history.store import Store
from schemalab.watch.exchanges import WatchedServer
from schemalab.watch.watcher import Watcher


@contextlib.contextmanager
def watching(url, store=None, rules=None, port=0):
    """`.next()` gives the next review or remark."""
    told, store = queue.Queue(), store or Store.in_memory()
    server = WatchedServer.at(url, rules)
    watcher = Watcher(server, store, Keyring(), port=port, on_remark=told.put, on_exchange=told.put)
    try:
        yield SimpleNamespace(
            url=watcher.base_url,
            origin=watcher.origin,
            port=int(watcher.origin.rpartition(":")[2]),
            store=store,
            next=lambda: told.get(timeout=30),
            told=told,
            stop=watcher.stop,
        )
    finally:
        watcher.stop()


@contextlib.contextmanager
def command_line(url, *options, home=None):
    """`schemalab watch` as a process, and the base URL that it printed."""
    command = [sys.executable, "-m", "schemalab", "watch", "--base-url", url, *options]
    variables = {**os.environ, "SCHEMALAB_HOME": str(home or os.environ["SCHEMALAB_HOME"])}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = process.stderr if "--json" in options else process.stdout
            yield process, re.search(r"at (\S+),", said.readline())[1]
        finally:
            process.terminate()
            process.communicate(timeout=30)
