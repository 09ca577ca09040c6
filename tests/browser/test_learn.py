import re

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.browser.app_server import run_app

OWN = """---
format: 1
title: "Prices ![x](/x.png)"
start: {prompt: Hello}
steps: [{task: Send it., check: {says: "<b>never</b>"}}]
---
It costs $5, or $6 with `$ref`.
"""


def check(page):
    return page.locator(".st-key-lesson-check")


def send_until(page, words):
    do.send(page)
    expect(check(page)).to_contain_text(words)
    do.settle(page)


def press_piece(page, text):
    page.locator(".st-key-pieces button").get_by_text(text, exact=True).click()
    do.settle(page)


def test_a_lesson_by_its_link_is_failed_hinted_passed_and_remembered(page, app):
    do.visit(page, app.url, "/learn?lesson=vanishing-keyword")
    send_until(page, "Step 1 done")
    expect(do.verdict(page)).to_contain_text("7 is not a multiple of 5")
    do.click(page, "responses")
    send_until(page, "Step 2 done")
    do.click(page, "chat")
    send_until(page, "but the one that the model receives allows it")
    do.click(page, "Hint")
    expect(page.get_by_text("How many quantities are legal?")).to_be_visible()
    page.keyboard.press("Escape")

    own = do.editor_text(page).replace('"multipleOf": 5', '"enum": [5, 10, 15, 20]')
    do.paste(page, own)
    do.click(page, "Solution")
    do.click(page, "Put it in place")
    expect(do.editor(page)).not_to_contain_text("const")
    do.click(page, "Back to my own work")
    expect(do.editor(page)).to_contain_text("const")
    assert do.editor_text(page) == own
    do.paste(page, own.replace('"const": "EUR"', '"enum": ["EUR"]'))
    send_until(page, "Lesson passed")

    do.visit(page, app.url, "/learn")
    expect(page).to_have_url(re.compile("lesson=vanishing-keyword"))
    expect(do.main_text(page)).to_contain_text("1 of 13 passed")
    expect(do.editor(page)).to_contain_text('"enum": ["EUR"]')
    page.locator(".st-key-onward button").click()
    expect(page.get_by_role("heading", name="$ref, allOf and recursion")).to_be_in_viewport()
    do.choose(page, "Lesson", "6. Reading a rejection")
    expect(page).to_have_url(re.compile("lesson=reading-a-rejection"))
    send_until(page, "Step 1 done")
    expect(do.verdict(page)).to_contain_text("use json_object")


def test_the_sidebar_of_a_lesson_is_back_after_another_page_and_after_a_reload(page, app):
    do.visit(page, app.url, "/learn?lesson=reading-a-rejection")
    do.choose(page, "Inject a fault", "Rate limit (429)")
    do.go_to(page, "Structured output")
    do.choose(page, "Inject a fault", "None")
    do.click(page, "responses")
    do.go_to(page, "Learn")
    expect(do.main_text(page)).to_contain_text("set for this lesson: endpoint chat, fault “Rate limit (429)”")
    do.visit(page, app.url, "/learn")
    send_until(page, "Step 3 done")


def test_a_tools_lesson_with_a_typed_result(page, app):
    do.visit(page, app.url, "/learn?lesson=tool-loop")
    do.paste(page, do.editor_text(page).replace("Does a lookup.", "Tells the weather."))
    send_until(page, "Step 2 done")
    do.fill(page, "Result of lookup", '{"temperature": 55}')
    send_until(page, "Step 3 done")
    do.click(page, "Reset lesson")
    expect(check(page)).to_contain_text("Your attempts are checked here")
    do.go_to(page, "Tools")
    expect(page.get_by_label("User prompt")).to_have_value("What is the weather in Paris?")


def test_an_answer_is_built_under_the_mask(page, app):
    do.visit(page, app.url, "/learn?lesson=constrained-decoding")
    expect(do.main_text(page)).to_contain_text("not the provider's own engine")
    do.fill(page, "Answer so far", "<b>Sure!")
    expect(page.locator(".box .piece.bad")).to_have_text("<b>Sure!")
    do.fill(page, "Answer so far", '{"size":"small"')
    expect(do.main_text(page)).to_contain_text("Only the spacing is masked")
    do.click(page, "Space it that way")
    expect(page.get_by_label("Answer so far")).to_have_value('{"size": "small"')
    do.click(page, "Clear")
    for piece in "l4":
        do.click(page, "Take the forced text")
        press_piece(page, piece)
    press_piece(page, "}")
    expect(check(page)).to_contain_text("Step 2 done")
    do.click(page, "Back")
    do.click(page, "Back")
    expect(page.locator(".st-key-pieces button")).to_have_text(list("2468"))
    do.click(page, "As received")
    expect(page.locator(".chips.warn .piece")).to_have_text(list("357"))
    press_piece(page, "3")
    press_piece(page, "}")
    expect(do.verdict(page)).to_contain_text("3 is not a multiple of 2")
    expect(check(page)).to_contain_text("Lesson passed")
    do.paste(page, '{"type": "strng"}')
    expect(do.main_text(page)).to_contain_text("This engine cannot follow")


def test_a_class_on_a_shared_app_with_the_teachers_own_lessons(new_page, tmp_path):
    (folder := tmp_path / "lessons").mkdir()
    (folder / "prices.md").write_text(OWN)
    (folder / "broken.md").write_text(OWN.replace("start", "strat"))
    with run_app(tmp_path / "home", "--shared", "--lessons", str(folder)) as app:
        first, second = new_page(), new_page()
        do.visit(first, app.url, "/learn?lesson=prices")
        expect(first.get_by_role("heading", name="Prices ![x](/x.png)")).to_be_visible()
        expect(first.locator(".st-key-lesson-text")).to_have_text("It costs $5, or $6 with $ref.")
        expect(do.main_text(first)).to_contain_text("broken.md is left out: line 4")
        send_until(first, 'does not say "<b>never</b>"')

        do.visit(first, app.url, "/learn?lesson=constrained-decoding")
        do.fill(first, "Answer so far", "Sure!")
        do.unfold(first, "Real tokens")
        expect(do.main_text(first)).to_contain_text("downloads nothing for a visitor")
        expect(first.get_by_text("Download its tokenizer")).to_have_count(0)
        do.visit(first, app.url, "/learn?lesson=gone")
        expect(do.main_text(first)).to_contain_text("There is no lesson named gone here")
        expect(check(first)).to_contain_text("Step 1 done")

        do.visit(second, app.url, "/learn?lesson=constrained-decoding")
        expect(check(second)).to_contain_text("Your attempts are checked here")
