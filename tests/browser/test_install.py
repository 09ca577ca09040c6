"""The app as others install it: outside the checkout, in a folder that has a pages/ of its own."""

import json
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import driver as do
from tests.browser.app_server import run_app

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    return subprocess.run(
        [str(part) for part in command], cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that a git URL installs what is being tested."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("schemalab", "components", "pages", ".streamlit"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("app.py", "pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Test", cwd=folder)
    return folder


def install(folder, source):
    """Into an environment of its own, which borrows this one's libraries but not its link to the checkout."""
    run(sys.executable, "-m", "venv", folder)
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "-q", "--no-deps", source)
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])").strip())
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    return folder / "bin" / "schemalab"


def build_wheel(repository, folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_claims_one_top_level_name_and_carries_its_licence(repository, tmp_path):
    names = zipfile.ZipFile(build_wheel(repository, tmp_path)).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"schemalab"}
    assert any(name.endswith("licenses/LICENSE") for name in names)


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_it_starts_with_its_theme_examples_and_lessons(repository, page, tmp_path, kind):
    source = build_wheel(repository, tmp_path) if kind == "wheel" else f"git+{repository.as_uri()}"
    command, folder = install(tmp_path / "environment", source), tmp_path / "project"
    for name in ("pages", "components"):
        (folder / name).mkdir(parents=True)
        (folder / name / "__init__.py").write_text("raise SystemExit('the wrong package')")
    (folder / "pages" / "learn.py").write_text("raise SystemExit('the wrong page')")
    with run_app(tmp_path / "home", command=[command], cwd=folder) as app:
        do.visit(page, app.url, "/learn")
        expect(do.main_text(page)).to_contain_text("Hint")
        do.go_to(page, "Structured output")
        expect(do.button(page, "Lost rules")).to_be_visible()
        expect(page.locator(".st-key-primary-output button")).to_have_css("background-color", "rgb(79, 70, 229)")
        do.send(page)
        expect(do.verdict(page)).to_contain_text("✓ Valid")


def test_the_real_pre_commit_installs_the_hook_and_stops_a_bad_schema(repository, tmp_path, monkeypatch):
    """Its environment holds only what the package declares."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_COMPILE", "false")  # most of the time would go into libraries that `check` never loads
    monkeypatch.delenv("PYTHONPATH", raising=False)
    project, revision = tmp_path / "project", run("git", "rev-parse", "HEAD", cwd=repository).strip()
    hook = {"id": "schemalab-check", "args": ["--provider", "openai", "--fail-on", "ignored"]}
    config = {"repos": [{"repo": str(repository), "rev": revision, "hooks": [hook]}]}
    project.mkdir()
    (project / ".pre-commit-config.yaml").write_text(json.dumps(config))
    (project / "package.json").write_text('{"name": "shop", "type": "module"}')
    run("git", "init", "-q", cwd=project)

    def commit(field):
        model = f"from pydantic import BaseModel\nclass Invoice(BaseModel):\n    {field}\n"
        (project / "models.py").write_text(model)
        run("git", "add", ".", cwd=project)
        return subprocess.run([sys.executable, "-m", "pre_commit", "run"], cwd=project, capture_output=True, text=True)

    refused = commit("taxes: dict[str, float]")
    assert (refused.returncode, "models.py:3: rejected" in refused.stdout) == (1, True), refused.stdout
    passed = commit("tax: float")
    assert (passed.returncode, "Passed" in passed.stdout) == (0, True), passed.stdout
