from playwright.sync_api import expect

from tests.browser import driver as do


def test_a_retry_turns_invalid_into_valid_and_the_conversation_goes_on(app, page, tmp_path):
    do.visit(page, app.url)
    do.click(page, "Lost rules")
    do.send(page)
    expect(do.verdict(page)).to_contain_text("Invalid")
    expect(do.main_text(page)).to_contain_text("Your last answer was not accepted")
    page.screenshot(path=tmp_path / "invalid.png")
    do.click(page, "Retry with the errors")
    expect(do.main_text(page)).to_contain_text("The retry worked: Invalid → Valid.")
    expect(page.locator(".transcript .user").last).to_contain_text("- /quantity:")
    page.screenshot(path=tmp_path / "retried.png")

    do.fill(page, "Follow up", "Now 20 crates, version 2.")
    page.reload()
    do.click(page, "Send follow-up")
    expect(page.locator(".transcript .assistant").last).to_contain_text('"quantity": 20')
    expect(do.main_text(page)).not_to_contain_text("The retry worked")


def test_an_earlier_call_is_edited_into_a_branch_and_a_new_prompt_starts_another(app, page, tmp_path):
    transcript = page.locator(".transcript")
    do.visit(page, app.url, "/tools")
    do.click(page, "Run to the end")
    expect(do.main_text(page)).to_contain_text("Ran to the end.")
    do.click(page, "Edit the call of get_weather in round 1")
    do.fill(page, "Arguments of get_weather", '{"city": "Lima"}')
    page.reload()
    expect(page.get_by_label("Arguments of get_weather")).to_have_value('{"city": "Lima"}')
    page.screenshot(path=tmp_path / "editing.png")
    do.click(page, "Save as a branch")
    expect(do.main_text(page)).to_contain_text("You edited this reply.")
    expect(do.main_text(page)).not_to_contain_text("Ran to the end.")
    page.screenshot(path=tmp_path / "edited.png")
    do.click(page, "Send round 2")
    expect(transcript.locator(".assistant").last).to_contain_text("for Lima")

    do.fill(page, "User prompt", "What is the weather in Tokyo?")
    do.click(page, "Send the new prompt")
    expect(page.locator(".tree").first).to_contain_text("Tokyo")
    do.choose(page, "Branch", "Branch 1 (2 rounds): What is the weather in Paris?")
    expect(transcript.locator(".assistant").last).to_contain_text("for Paris")
    do.click(page, "New conversation")
    expect(transcript).to_have_count(0)


def test_an_invalid_call_is_sent_back_in_one_click(app, page):
    do.visit(page, app.url, "/tools")
    do.choose(page, "Inject a fault", "Bad arguments")
    do.send(page)
    do.click(page, "Retry with the errors")
    expect(do.main_text(page)).to_contain_text("The retry worked: Invalid call → Tool calls.")
