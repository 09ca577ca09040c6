import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab.text import folding
from tests.attached import b64, image, pdf


@given(
    st.integers(760, 790),
    st.sampled_from([base64.b64encode, base64.urlsafe_b64encode]),
    st.sampled_from(["", "data:application/pdf;base64,", "x", "\\"]),
    st.sampled_from(["", "=", "A", " "]),
    st.sampled_from([folding.fold, folding.fold_pasted]),
)
def test_unfolding_gives_the_very_text_again(size, encode, before, after, fold):
    text, files = json.dumps(["é", before + encode(pdf(size)).decode() + after]), {}
    folded = fold(text, files)
    assert folding.unfold(folded, files.get) == text
    assert folding.unfolded_size(folded.encode()) == len(text)


def test_a_file_is_folded_once_however_it_is_spelt():
    spellings = [b64(image()), f"data:image/png;base64,{b64(image())}", base64.urlsafe_b64encode(image()).decode()]
    folded = folding.fold(json.dumps(spellings), files := {})
    assert len(folded) < 300
    assert list(files.values()) == [image()]


def test_a_signature_and_base64_inside_a_text_stay():
    text = json.dumps([b64(pdf()[9:]), f'Why is <img src="data:image/png;base64,{b64(image())}"> blank?', "x" * 2000])
    assert folding.fold(text) == text


def test_a_mark_that_understates_its_file_is_refused():
    folded = folding.fold(json.dumps(b64(pdf(3000))), files := {})
    with pytest.raises(folding.MissingFile):
        folding.unfold(folded.replace("3000 bytes", "3 bytes"), files.get)
