"""`check` follows a class's base into the project's other files, and runs none of them."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from schemalab.cli import main
from schemalab.importers.sources import read_models

BASE = "from pydantic import BaseModel\nraise SystemExit('run')\nclass Base(BaseModel):\n    id: int\n"
BODY = "    by_name: dict[str, int]\n"
METHOD = "    def total(self): ...\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".git").mkdir()


def check(files, *arguments):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return CliRunner().invoke(main, ["check", *arguments, "--provider=openai"], catch_exceptions=False)


@pytest.mark.parametrize("way", [["."], ["--only-schemas", "src/app/api/loan.py"]])
@pytest.mark.parametrize(
    ("line", "base"),
    [
        ("from ..common import Base", "Base"),
        ("from app.common import Base as Ours", "Ours"),
        ("from .. import common", "common.Base"),
        ("import app.common", "app.common.Base"),
        ("import app.common as c", "c.Base"),
        ("from app import Base", "Base"),
        ("from ..common import *", "Base"),
        ("from .middle import Middle", "Middle[int]"),
    ],
)
def test_a_model_with_the_projects_own_base_is_judged(line, base, way):
    files = {
        "src/app/__init__.py": "from .common import Base\n",
        "src/app/common.py": BASE,
        "src/app/api/middle.py": "from app import Base\nclass Middle(Base, Generic[T]): ...\n",
        "src/app/api/loan.py": f"{line}\nclass Scores({base}):\n{BODY}{METHOD}",
    }
    result = check(files, *way)
    assert result.exit_code == 1
    assert "loan.py:3: rejected" in result.stdout


@pytest.mark.parametrize("mention", ["", "import pydantic\n"])
@pytest.mark.parametrize(
    "common",
    [
        "from sqlalchemy.orm import DeclarativeBase\nclass Base(DeclarativeBase): ...\n",
        "from sqlalchemy.orm import declarative_base\nBase = declarative_base()\n",
        "from django.db import models\nclass BaseModel(models.Model): ...\nBase = BaseModel\n",
        "from pydantic_settings import BaseSettings\nclass Base(BaseSettings): ...\n",
        "class Base: ...\n",
    ],
)
def test_tables_settings_and_plain_classes_are_passed_over(common, mention):
    files = {"common.py": common, "row.py": f"{mention}from common import Base\nclass Row(Base):\n{BODY}"}
    result = check(files, "--only-schemas", "row.py")
    assert (result.exit_code, result.output) == (0, "")


@pytest.mark.parametrize("common", ["from .row import Base\n", "class Base(:\n", ""])
def test_a_base_that_cannot_be_found_is_no_sign_of_a_model(common):
    files = {"common.py": common, "row.py": f"from .common import Base\nclass Row(Base):\n{BODY}"}
    result = check(files, "--only-schemas", "row.py")
    assert (result.exit_code, result.output) == (0, "")


def test_text_without_a_file_opens_no_other():
    Path("common.py").write_text(BASE)
    text = f"from common import Base\nclass Scores(Base):\n{BODY}{METHOD}"
    assert (len(read_models(text, "a.py")), len(read_models(text, "a.py", Path("a.py")))) == (0, 1)
