"""What counts as a credential, and what is left as typed."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab.client.secrets import MASK, Keyring, is_secret_header
from schemalab.session.drafts import ServerDraft

KEY = "Zq81mm" + "PlainValue77x"
SHORT = "k9-zz"
SHAPED = "sk" + "-proj-" + "Ab1" * 12


def ring(*keys):
    keyring = Keyring()
    keyring.add(keys)
    return keyring


PLACES = [
    "curl x -H 'X-Custom-Auth: @@' -d '{}'",
    "curl x -H 'X-Passphrase: open @@ now' -d '{}'",
    "curl x -H 'Authorization: Bearer '\"@@\" \\\n -d '{}'",
    "curl x -H Authorization:@@ -d '{}'",
    "curl x -u 'me:a @@'",
    "curl x -sume:@@",
    "curl x -b 'a=1; session=@@'",
    "curl x -H \"Helicone-Auth: @@ \\\n -d '{",
    'curl ^"x^" ^\n -H ^"api-key: @@^"',
    "curl x --user me:@@ -d '{",
    "curl x -d '{}'\ncurl y -u me:@@",
    "export MY_KEY=@@\ncurl x",
    "KEY=@@\ncurl x",
    "KEY=@@ curl x",
    '$key = "@@"\ncurl x',
    '$env:TOKEN="@@"\ncurl.exe x',
    'set "KEY=@@"\ncurl x',
    "K='@@'\ncurl x -H \"Authorization: Bearer ${K}\"",
    '$headers = @{ "Authorization" = "Bearer @@" }',
    "GET https://h.test/v1?alt=sse&key=@@ failed",
    "h.test/api?code=@@",
    "proxy http://me:@@@h.test refused",
    '{"model": "m", "api_key": "@@"}',
    '{"model": "m", "api_key": "@@',
    "{model: 'm', apiKey: '@@'}",
    '{"data_sources": [{"parameters": {"authentication": {"type": "api_key", "key": "@@"}}}]}',
    '[{"type": "mcp", "headers": {"Authorization": "Bearer @@"}}]',
    '[{"type": "mcp", "headers": {"X-Pin": "@@"}, "server_url": "https://h.test/mcp?token=@@"}]',
    '{"mcp_servers": [{"authorization_token": "@@"}]}',
    "- type: mcp\n  headers:\n    Authorization: Bearer @@\n",
    'curl x -d "{\\"input\\": \\"a\\", \\"api_key\\": \\"@@\\"}"',
    "DEBUG headers={'x-api-key': '@@'}",
    'log "{\\"apiKey\\":\\"@@\\"}"',
    "OpenAI(api_key='@@')",
    "Cookie: a=1; b=@@\r\nHost: h",
    "model: m\napi_key: @@\n",
]


@pytest.mark.parametrize("template", PLACES)
@pytest.mark.parametrize("key", [KEY, SHORT])
def test_a_credential_is_found_by_its_place(template, key):
    text = template.replace("@@", key)
    hidden = Keyring().hide(text)
    assert key not in hidden
    assert MASK in hidden
    assert hidden.count("\n") == text.count("\n")
    assert Keyring().hide(hidden) == hidden


@pytest.mark.parametrize(
    "template", ["Use @@.", "line\\n@@", "Authorization: Bearer KEY", "OPENAI_API_KEY=KEY", "postgres://me:KEY@db"]
)
def test_a_real_key_is_found_by_its_shape_even_in_a_prompt(template):
    prompt = template.replace("@@", SHAPED).replace("KEY@", f"{KEY}@").removesuffix("KEY")
    prompt += KEY if template.endswith("KEY") else ""
    assert Keyring().hide({"prompt": prompt}) == {"prompt": prompt.replace(SHAPED, MASK).replace(KEY, MASK)}


PROSE = [
    "PRIMARY_KEY = id",
    "PRIMARY_KEY = customer_order_id_2024",
    "Explain the Authorization: Bearer header",
    "The bearer of this task-force-report-of-the-year runs git checkout -b main. Authorization: pending",
    "Run sort -u a:b, then curl -H 'Authorization: Bearer abc' https://h.test/?code=404",
    'Return {"password": "hunter2", "api_key": "demo-1"}',
    "Use sk-learn-pipeline-configuration, or sk-xxxxxxxxxxxxxxxxxxxxxxxx",
    f"Replace names with {MASK}.",
]


@pytest.mark.parametrize("prompt", PROSE)
def test_prose_about_keys_stays_as_typed(prompt):
    body = {"messages": [{"role": "user", "content": prompt}]}
    text = json.dumps(body, indent=1)
    escaped = json.dumps(json.dumps(body))
    for value in (body, {"prompt": prompt}, text, text[:-9], f"curl x -d '{text}'", f"curl x -d {escaped}"):
        assert Keyring().hide(value) == value


def test_a_schema_or_a_setting_that_is_only_named_like_a_key_stays():
    schema = {"properties": {"api_key": {"type": "string", "default": "k-1"}}, "examples": [{"password": "hunter2"}]}
    call = {"type": "tool_use", "input": {"api_key": "k-1"}}
    image = {"image_url": {"url": f"https://h.test/a.png?c={KEY}"}}
    body = {"tools": [{"parameters": schema}], "messages": [{"content": [call, image]}], "max_tokens": 5}
    body |= {"prompt_cache_key": KEY, "eos_token": "</s>", "signature": "Eq-sk-" + "a1" * 30}
    assert Keyring().hide(body) is body
    assert Keyring().hide(json.dumps(body)) == json.dumps(body)


def test_an_attachment_is_left_whole():
    image = "data:image/png;base64," + ("AKIA" + "0123456789ABCDEF+") * 1000
    assert Keyring().hide({"api_key": KEY, "image": image}) == {"api_key": MASK, "image": image}


def test_a_command_keeps_its_variables_and_other_settings():
    text = 'MODEL=gpt-4o\nMAX_TOKENS=100\nKEY=$(cat k)\ncurl "h/v1?api-version=2024-10-01-preview" -H "api-key: $KEY"'
    assert Keyring().hide(text) == text


@pytest.mark.parametrize(
    "word",
    ["anything", "lm-studio", "EMPTY", "not-needed", "sk-no-key-required", "YOUR_API_KEY", "everything", "12345678"],
)
def test_a_placeholder_key_is_not_a_secret(word):
    draft = ServerDraft(model=f"{word}-community/qwen")
    assert ring(word).hide([draft, f"Do not invent {word}."]) == [draft, f"Do not invent {word}."]


@pytest.mark.parametrize(
    "key",
    [
        *("test-key-0123456789", "my-secret-key", "secret-key-0123", "my-secret-key-123", "correct horse battery"),
        *("my-api-key", "test-key", "sk-local-server", "supersecret"),
    ],
)
def test_a_weak_key_is_still_a_key(key):
    assert ring(key).hide(f"It is {key}") == f"It is {MASK}"


def test_a_word_is_masked_when_it_is_the_hosts_key():
    assert Keyring().including("swordfish").hide("It is swordfish") == f"It is {MASK}"


@pytest.mark.parametrize(
    "spelling",
    ["pass/phrase+7", r"pass\/phrase+7", r"pass\\\/phrase\\u002B7", "pass%2Fphrase%2b7", r"\u0070ass/phrase+7"],
)
def test_a_key_in_use_is_found_however_it_is_escaped(spelling):
    assert ring("Bearer pass/phrase+7").hide({"prompt": f"50% <{spelling}>"}) == {"prompt": f"50% <{MASK}>"}


def test_a_credential_with_a_place_is_masked_where_it_is_repeated():
    assert Keyring().hide({"prompt": f"Try {KEY}", "api_key": KEY}) == {"prompt": f"Try {MASK}", "api_key": MASK}


def test_json_bytes_stay_json_and_are_untouched_without_a_key():
    assert json.loads(ring('a"b\\c-1234').hide(json.dumps({'a"b\\c-1234': 1}).encode())) == {MASK: 1}
    assert ring(KEY).hide(b'{ "a": 1.0 }') == b'{ "a": 1.0 }'


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("X-Passphrase", "open sesame", True),
        ("X-Gate", KEY, True),
        ("X-Project-Key", SHORT, True),
        ("X-Gate", "Bearer abc", True),
        ("X-Author", "Ada", False),
        ("anthropic-beta", "context-1m-2025-08-07", False),
        ("OpenAI-Organization", f"org-{KEY}", False),
        ("x-ratelimit-remaining-tokens", "5", False),
    ],
)
def test_headers(name, value, is_secret):
    assert is_secret_header(name, value) == is_secret


FRAGMENTS = ["curl ", "-H ", "-u ", "'", '"', "\\", "^", "\n", "{", "}", "api_key", ":", "=", "a1", " ", "\ud800", "İ"]


@pytest.mark.slow
@given(st.lists(st.sampled_from([*FRAGMENTS, KEY]), max_size=14).map("".join))
def test_any_text_keeps_its_lines_and_loses_the_key(text):
    hidden = ring(KEY).hide(text)
    assert (hidden.count("\n"), KEY in hidden) == (text.count("\n"), False)


@pytest.mark.parametrize("setting", ["A=@@\nK=$A", "set -gx K @@", 'setx K "@@"'])
def test_a_variable_that_a_header_uses_is_followed_to_its_value(setting):
    command = f'{setting}\ncurl h/v1 -H "api-key: $K"'
    assert Keyring().hide(command.replace("@@", "k7-29fq")) == command.replace("@@", MASK)
