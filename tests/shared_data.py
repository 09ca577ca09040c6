"""Outside test data, which lives beside the checkout and is never copied into it."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def missing(reason):
    """Skip, except in CI, where everything must be there."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def data_path(name):
    if not DATA.is_dir():
        missing("needs the outside test data in ../shared/data")
    return DATA / name


def data_files(pattern):
    """Names for `parametrize`. Without the data there is one, so that `data_path` can say why."""
    return sorted(str(path.relative_to(DATA)) for path in DATA.glob(pattern)) or [pattern]


@cache
def json_lines(name):
    return [json.loads(line) for line in data_path(name).read_bytes().splitlines()]
