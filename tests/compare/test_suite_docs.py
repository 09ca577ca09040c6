import re
from pathlib import Path

from click.testing import CliRunner

from schemalab.cli import main
from tests.servers import completion, serve

PAGE = (Path(__file__).parents[2] / "docs" / "suites.md").read_text(encoding="utf-8")
SUITE, OUTPUT, MISTAKE = re.findall(r"```(?:yaml|text)\n(.*?)```", PAGE, re.DOTALL)[:3]
ANSWERS = {
    b"Bao": '{"customer": "Bao", "quantity": 4, "size": "large"}',
    b"Okafor": '{"customer": "Dr. Okafor", "quantity": 1, "size": "small"}',
    b"Mia": '{"customer": "Mia", "quantity": 2, "size": "medium"}',
}


def run(text, url):
    Path("orders.yaml").write_text(text, encoding="utf-8")
    return CliRunner().invoke(main, ["test", "orders.yaml", "--base-url", url, "--model", "smollm2"])


def test_the_page_shows_what_is_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def respond(handler):
        handler.reply(completion(next(answer for word, answer in ANSWERS.items() if word in handler.body)))

    with serve(respond) as server:
        assert run(SUITE, server.url).stdout.endswith(OUTPUT.partition("llama.cpp\n")[2])
        assert run(SUITE.replace("quantity: 4", "quantitiy: 4"), server.url).stderr == MISTAKE


def test_the_example_runs_on_llama_cpp(tmp_path, monkeypatch, real_server_url):
    monkeypatch.chdir(tmp_path)
    result = run(SUITE, real_server_url)
    assert re.search(r"valid +3 of 3.*\n +right +[123] of 3", result.stdout), result.output
    assert result.exit_code == ("✗" in result.stdout)
