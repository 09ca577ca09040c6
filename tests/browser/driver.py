"""What a user does in the app, as short steps."""

from playwright.sync_api import expect

_ACE = "element => element.env.editor"


def visit(page, url, path="/"):
    page.goto(url + path)
    expect(page.get_by_test_id("stSidebarUserContent")).to_contain_text("Workspace")
    settle(page)


def settle(page):
    """Until the script has run to its end and stayed there."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for(state="attached")


def button(page, name):
    return (
        page.get_by_role("button", name=name, exact=True)
        .or_(page.locator("button", has=page.get_by_text(name, exact=True)))
        .filter(visible=True)
        .first
    )


def click(page, name):
    button(page, name).click()
    settle(page)


def send(page):
    page.locator('[class*="st-key-primary-"] button').click()


def go_to(page, title):
    page.get_by_test_id("stHeader").get_by_role("link", name=title).first.click()


def unfold(page, title):
    page.get_by_test_id("stExpander").locator("summary", has_text=title).first.click()
    settle(page)


def fill(page, label, text):
    field = page.get_by_label(label, exact=True).and_(page.locator("input, textarea")).first
    field.fill(text)
    field.blur()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.keyboard.press("Control+A")
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def connect(page, url, key=""):
    choose(page, "Connection", "Custom URL")
    fill(page, "Base URL", url)
    if key:
        fill(page, "Key", key)


def editor(page):
    return page.frame_locator('iframe[title*="streamlit_ace"]').first.locator(".ace_editor")


def editor_text(page):
    return editor(page).evaluate(f"element => ({_ACE})(element).getValue()")


def paste(page, text):
    editor(page).click()
    page.keyboard.press("Control+A")
    editor(page).evaluate(f"(element, text) => ({_ACE})(element).onPaste(text)", text)
    page.wait_for_timeout(300)
    settle(page)


def verdict(page):
    return page.locator(".verdict").first


def main_text(page):
    return page.get_by_test_id("stMain")


def runs(page):
    return page.locator(".runs tr[data-run]")


def open_run(page, row=0):
    runs(page).nth(row).locator(".prompt").click()
    expect(button(page, "Open in the Doctor")).to_be_visible()
    settle(page)


def click_cell(page, row, column, grid=0):
    """A table is a canvas, so its cell is reached with the keyboard. Both count from 0."""
    page.get_by_test_id("stDataFrame").nth(grid).click(position={"x": 60, "y": 48})
    for key, times in (("ArrowDown", row), ("ArrowRight", column)):
        for _ in range(times):
            page.wait_for_timeout(60)
            page.keyboard.press(key)
    settle(page)
