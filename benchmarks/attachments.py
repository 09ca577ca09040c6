"""What a large attachment costs in a rerun and on disk. `python -m benchmarks.attachments`."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from streamlit.testing.v1 import AppTest

from benchmarks.turns import in_turns
from schemalab.conversation.attachments import Attachment
from schemalab.history.store import Store
from tests.attached import pdf
from tests.sessions import new_session, send


def answered_page(home: Path, size: int) -> AppTest:
    os.environ["SCHEMALAB_HOME"] = str(home)
    page = AppTest.from_string("import app; app.main()", default_timeout=60).run()
    session = page.session_state["screen"].session
    session.workspace.output.attachments = (Attachment.of(pdf(size)),)
    session.save()
    send(session, session.workspace.output)
    return page


def rerun_time(page: AppTest) -> float:
    started = time.process_time()
    assert not page.run().exception
    return 1000 * (time.process_time() - started)


def reruns(folder: Path) -> None:
    pages = [answered_page(folder / str(size), size) for size in (1000, 10_000_000)]
    small, large = map(median, in_turns([partial(rerun_time, page) for page in pages], 15, warm_up=2))
    print(f"A rerun with a 10 MB PDF: {large:.0f} ms, against {small:.0f} ms with 1 kB: {large / small:.2f}x")


def storage(path: Path) -> None:
    session = new_session(Store.open(path), stream=False)
    session.workspace.output.attachments = (Attachment.of(pdf(5_000_000)),)
    session.save()
    for _ in range(50):
        send(session, session.workspace.output)
    session.store.wipe_log()
    print(f"History after 50 requests with a 5 MB PDF: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        reruns(Path(scratch))
        storage(Path(scratch, "history.sqlite3"))
