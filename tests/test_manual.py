"""The manual is run, page by page.

- A block whose introducing paragraph names a file of its kind, such as `order.json`, is written to that file.
- In a console block, each `$ command` is run by bash, and must print what follows it. `...` stands for anything.
- Then the page's Python is run in one namespace. A pycon block must print what it shows.
- A block after `<!-- not run: why -->` is left out. There, and in sh blocks, our commands are only parsed.
- localhost:8080 is a recorded llama.cpp, localhost:11434 a recorded Ollama, and any other local port the sandbox.
"""

import doctest
import inspect
import re
import shlex

import click
import pytest

import schemalab
from schemalab.cli import main
from tests.manual.pages import PAGES, ROOT, anchors, blocks, relative_links
from tests.manual.python_examples import LENIENCY
from tests.manual.terminal import terminal_for

OUR_COMMAND = re.compile(r"(?:^|&& |\| |run: |uv run )\s*(?:\$ |\w+=\S+ )*(?:\S*/)?schemalab(?: (.*))?$", re.MULTILINE)


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def is_shown(printed, shown):
    """Lines may be rewrapped, and a line of `...` may stand for no line at all."""
    return doctest.OutputChecker().check_output(re.sub(r"(?m)^\.\.\.\n", "...", shown), printed, LENIENCY)


@pytest.mark.slow
@each_of([page for page in PAGES if any(block.is_run for block in blocks(page))])
def test_the_examples_print_what_is_shown(page, tmp_path, sandbox_url):
    with terminal_for(page, tmp_path / "work", sandbox_url) as terminal:
        for block in blocks(page):
            if block.file:
                terminal.write(block.file, block.text)
            elif block.is_run and block.language == "console":
                for command, shown in block.commands:
                    printed = terminal.run(command)
                    assert is_shown(printed, shown), f"{page.name}:{block.line}: `{command}` printed\n{printed}"
        if any(block.is_run and block.language != "console" for block in blocks(page)):
            report = terminal.run(f"python -m tests.manual.python_examples {shlex.quote(str(page))}")
            assert terminal.status == 0, report


def arguments_in(block):
    for line in OUR_COMMAND.findall(block.text.replace("\\\n", " ")):
        words = shlex.split(line, comments=True)
        yield words[: next((at for at, word in enumerate(words) if word in (">", "2>", "<", "|", "&", "&&")), None)]


def parse(arguments):
    command = main.get_command(click.Context(main), arguments[0]) if arguments else None
    try:
        context = command.make_context("", arguments[1:]) if command else main.make_context("", list(arguments))
    except click.BadParameter as error:
        if not isinstance(error.param.type, click.Path):  # the reader's folders are not here
            raise
    else:
        assert command or not arguments or any(context.params.values()), f"no such command: {arguments}"


@each_of(PAGES)
def test_commands_that_are_not_run_are_understood(page):
    for block in blocks(page):
        if block.language in ("sh", "yaml", "console") and not block.is_run:
            for arguments in arguments_in(block):
                parse(arguments)


@pytest.mark.parametrize("mistake", ["chek a.json", "check a.json --provder openai", "check a.json --provider opnai"])
def test_a_mistaken_command_is_noticed(mistake):
    with pytest.raises((click.UsageError, AssertionError)):
        parse(mistake.split())


def test_the_page_on_the_command_line_has_every_command_and_option():
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    commands = {name: main.get_command(None, name) for name in main.list_commands(None)}
    options = [option for command in (main, *commands.values()) for option in command.params]
    names = {f"schemalab {name}" for name in commands} | {
        name for each in options for name in each.opts if "--" in name
    }
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", page)] == []


def test_the_page_on_python_has_every_public_name_and_argument():
    page = (ROOT / "docs" / "notebook.md").read_text(encoding="utf-8")
    public = {name: getattr(schemalab, name) for name in schemalab.__all__}
    for owner in filter(inspect.isclass, list(public.values())):
        members = vars(owner) | inspect.get_annotations(owner)
        public |= {name: member for name, member in members.items() if not name.startswith("_")}
    arguments = {
        name for each in public.values() if inspect.isfunction(each) for name in inspect.signature(each).parameters
    }
    in_code = set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", page))))
    assert (public.keys() | arguments) - in_code == {"self"}


@each_of(PAGES)
def test_links_lead_somewhere(page):
    broken = []
    for link in relative_links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken
