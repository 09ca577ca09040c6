import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.shared.views.code import code
from schemalab import export

LANGUAGES = sorted({"json", "text", *(kind.language for kind in export.FORMATS.values())})
PIECES = ["<b>", "&amp;", '"', "'", "`", "\\", "\\u", "{", "}", ":", "/*", "//", "#", "$(", "<<E", "1e", "tru", "é"]
texts = st.lists(st.sampled_from([*PIECES, " ", "\t", "\n", "\r"]), max_size=12).map("".join)


def shown(block):
    inside = re.search("<pre[^>]*>(.*)</pre>", str(block))[1]
    return html.unescape(bare) if "<" not in (bare := re.sub("</?span[^>]*>", "", inside)) else None


@pytest.mark.parametrize("language", LANGUAGES)
@given(texts)
def test_any_text_is_shown_whole_and_as_text(language, text):
    assert shown(code(text, language)) == text


def test_a_short_text_is_coloured_and_a_long_one_is_not():
    assert '<span class="scalar">1</span>' in code("[1]")
    long = f'["<b>", {"1, " * 3000}1]'
    assert (shown(code(long)), "scalar" in code(long)) == (long, False)
