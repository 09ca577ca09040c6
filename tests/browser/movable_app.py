"""The app, taking a new data folder from each line of standard input, so that one process serves many tests."""

import os
import sys
import threading

from schemalab.cli import main


def follow_input():
    for line in sys.stdin:
        os.environ["SCHEMALAB_HOME"] = line.strip()
        print(f"moved to {line}", end="")


if __name__ == "__main__":
    threading.Thread(target=follow_input, daemon=True).start()
    main()
