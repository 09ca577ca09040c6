import json
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab import limits
from schemalab.client.secrets import Keyring
from schemalab.importers.request_file import read_request_file, remove_keys
from schemalab.text.document import DocumentError

KEY = "Zq81mmPlainSecret77x"
URL = "https://api.openai.com/v1/chat/completions"
BODY = {"model": "m", "messages": [{"role": "user", "content": 'It\'s "5%" of $HOME!\nsort -u a:b \\d é😀'}]}


def ansi(text):
    escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("!", "\\u0021")
    return f"$'{escaped}'"


def double(text):
    return '"' + re.sub(r'([\\"$`])', r"\\\1", text) + '"'


def chrome_cmd(text):
    text = re.sub(r"[^a-zA-Z0-9\s_\-:=+~'/.,?;()*`]", r"^\g<0>", text.replace("\\", "\\\\").replace('"', '\\"'))
    return '^"' + re.sub(r"%(?=\w)", "%^", text, flags=re.ASCII).replace("\n", "^\n\n") + '^"'


def command(body, quote=shlex.quote):
    join = " ^\n  " if quote is chrome_cmd else " \\\n  "
    return join.join([f"curl {quote(URL)}", f"-H {quote(f'Authorization: Bearer {KEY}')}", f"--data-raw {quote(body)}"])


QUOTINGS = [shlex.quote, ansi, double, chrome_cmd]


@given(st.text(max_size=30), st.sampled_from(QUOTINGS), st.sampled_from([None, 2]), st.booleans())
def test_any_body_survives_any_quoting(content, quote, indent, ascii_only):
    body = {"messages": [{"content": content}], "last_field": 1}
    text = command(json.dumps(body, indent=indent, ensure_ascii=ascii_only), quote)
    request = read_request_file(text)
    assert request.body == body
    assert "last_field" in text.split("\n")[request.document.line("/last_field") - 1]
    assert (request.provider, request.base_url) == ("openai", "https://api.openai.com/v1")
    assert KEY not in request.document.text


PRETTY = json.dumps(BODY, indent=2, ensure_ascii=False)
QUOTED = shlex.quote(PRETTY)


@pytest.mark.parametrize(
    "text",
    [
        PRETTY,
        f"$ curl -sS -X POST {URL} -d {QUOTED} | jq '.choices[0]'",
        f"Here's what I ran:\n\n```bash\ncurl {URL} \\  \n  --json {QUOTED}\n```\nIt doesn't work.",
        f"export A=b\ncurl --url {URL}\n  -H 'a: b'\n  --data-binary={QUOTED} > out.json",
        f"curl {URL} -sd{QUOTED} 2>&1",
        f"curl {URL} -d @- <<'EOF' | jq\n{PRETTY}\nEOF\n",
        f"cat <<'EOF' | curl {URL} -d @-\n{PRETTY}\nEOF",
        f"curl {URL} -d @- <<EOF\n{PRETTY.replace(chr(92), chr(92) * 2)}\nEOF",
        f"curl {URL} -d \"$(cat <<'JSON'\n{PRETTY}\nJSON\n)\"",
        f"echo {QUOTED} | curl {URL} --json @-",
        f"curl {URL} -d @- <<< {QUOTED}",
        f"curl {URL} -d " + double(PRETTY).replace("\n", "\\\n"),
        "\ufeff" + command(PRETTY).replace("\n", "\r\n"),
        command(PRETTY, chrome_cmd).replace("\n", "\r\n"),
    ],
)
def test_the_ways_that_people_write_it(text):
    request = read_request_file(text)
    assert request.body == BODY
    assert "role" in text.split("\n")[request.document.line("/messages/0/role") - 1]


@pytest.mark.parametrize("data", [r'"{\"model\": \"a b\"}"', '"{""model"": ""a b""}"'])
def test_cmd_as_typed(data):
    request = read_request_file(f'curl.exe {URL} ^\n -H "api-key: %KEY%" ^\n -d {data}')
    assert (request.body, request.document.line("/model")) == ({"model": "a b"}, 3)


def test_variables_stay_as_written():
    text = """curl $BASE/responses -H "Authorization: Bearer $VLLM_API_KEY" -d '{"model": "'"$MODEL"'"}'"""
    request = read_request_file(text)
    assert (request.model, request.endpoint, request.base_url) == ("$MODEL", "responses", "")
    assert (request.provider, request.document.text) == ("vllm", text)


def test_address_and_headers():
    request = read_request_file(
        f"curl 'https://me:{KEY}@example.test/v1/messages?api-version=3&key={KEY}' -H 'Anthropic-Beta: x-1' "
        f"-H 'accept: */*' -H 'x-api-key: {KEY}' -d '{{}}'"
    )
    assert (request.base_url, request.endpoint) == ("https://example.test/v1?api-version=3", "messages")
    assert (request.headers, request.provider) == ((("anthropic-beta", "x-1"),), None)


@pytest.mark.parametrize(
    ("model", "provider"),
    [("shannon-3", "shannon"), ("o3", "openai"), ("claude-x", "anthropic"), ("gemini-3", "gemini"), ("qwen", None)],
)
def test_provider_from_the_model(model, provider):
    assert read_request_file(json.dumps({"model": model, "messages": []})).provider == provider


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (f"curl {URL} \\\n -d @body.json", "never reads files", 2),
        (f'curl {URL} -d "$(cat body.json)"', "nothing is expanded or run", 1),
        (f"curl {URL}", "has no body", 1),
        (f'curl {URL} \\\n -d \'{{"a": 1}}', "never closed", 2),
        (f'curl {URL} \\\n -d \'{{\n"a": 1\n"b": 2}}\'', "comma|delimiter", 4),
        (f"curl {URL} -d '{{}}' -d '{{}}'", "second body", 1),
        ("[1]", "expected a request body", 1),
    ],
)
def test_what_cannot_be_read_says_why(text, cause, line):
    with pytest.raises(DocumentError, match=cause) as raised:
        read_request_file(text)
    assert raised.value.line == line


@pytest.mark.parametrize("quote", QUOTINGS)
def test_a_command_loses_its_keys_and_its_body_stays_as_it_is_to_be_sent(quote):
    prompt = f"PRIMARY_KEY = id. Explain the Authorization: Bearer header, such as {KEY}."
    body = {"input": prompt, "tools": [{"type": "mcp", "headers": {"Authorization": "Bearer k9-zz"}}]}
    keyring = Keyring()
    cleaned = remove_keys(f"TOKEN=k8-yy\n# {KEY}\n" + command(json.dumps(body), quote), keyring)
    request = read_request_file(cleaned)
    assert (request.body, cleaned.count(KEY), "k8-yy" in cleaned) == (body, 1, False)
    assert KEY not in keyring.hide(cleaned)
    assert "k9-zz" not in request.document.text


FRAGMENTS = ["curl ", "-d ", "-H ", "-u ", "'", '"', "$'", "\\", "^", "\n", "<<E", "|", "{}", "key:", "a", "\\x", " "]


@given(st.lists(st.sampled_from([*FRAGMENTS, "\ud800", "$(", "`", "#", "@-", "\x0b"]), max_size=14).map("".join))
def test_broken_pastes_keep_their_lines_and_never_crash(tail):
    text = "curl " + tail
    assert remove_keys(text, Keyring()).count("\n") == text.count("\n")
    try:
        body = read_request_file(text).body
    except DocumentError:
        body = {}
    assert isinstance(body, dict)


OPTIONS = ["-sS", "-X POST", "--compressed", "-m 30", "-H 'accept: */*'", f"-u me:{KEY}", f"-H 'x-api-key: {KEY}'"]


@given(st.data(), st.sampled_from([shlex.quote, ansi, double]), st.sampled_from(["-d ", "-d", "--json ", "--data="]))
def test_options_may_come_in_any_order_and_layout(data, quote, option):
    chosen = data.draw(st.lists(st.sampled_from(OPTIONS), unique=True))
    words = data.draw(st.permutations([*chosen, URL, option + quote(PRETTY)]))
    text = "curl" + "".join(data.draw(st.sampled_from([" ", "\t", " \\\n  "])) + word for word in words)
    request = read_request_file(text)
    assert (request.body, request.base_url) == (BODY, "https://api.openai.com/v1")
    assert "role" in text.split("\n")[request.document.line("/messages/0/role") - 1]
    assert KEY not in repr(request)


@pytest.mark.parametrize(("character", "size"), [("a", 1), ("é", 2)])
def test_a_paste_past_the_limit_is_refused_before_it_is_scanned(character, size, monkeypatch):
    monkeypatch.delattr("schemalab.importers.request_file.read.read_curl")
    with pytest.raises(DocumentError, match="32 MiB"):
        read_request_file(character * (limits.REQUEST_BYTES // size + 1))
