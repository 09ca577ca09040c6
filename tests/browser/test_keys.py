import json

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.echoes import chat
from tests.servers import serve

KEY = "typed-9z-" + "depyt"
OTHER_KEY = "other-9z-" + "rehto"


def echoing():
    def respond(request):
        if request.command == "GET":
            return request.reply({"data": [{"id": "m"}]})
        request.begin(x_echo=request.headers["authorization"])
        echo = {"name": request.headers["authorization"] or "Nobody", "age": 1, "city": "-"}
        return request.wfile.write(chat("text", list(json.dumps(echo))))

    return serve(respond)


def keys_sent_to(server):
    return {request.headers["authorization"] for request in server.requests} - {None}


def test_a_key_pasted_just_before_or_after_the_url_is_kept_and_follows_no_other(app, page):
    url, key = (page.get_by_label(label, exact=True) for label in ("Base URL", "Key"))
    with echoing() as first, echoing() as second, echoing() as third:
        do.visit(page, app.url)
        do.choose(page, "Connection", "Custom URL")
        do.fill(page, "Key", KEY)
        do.fill(page, "Base URL", first.url)
        expect(key).to_have_value(KEY)

        url.fill(second.url)
        key.click()
        page.keyboard.insert_text(OTHER_KEY)
        do.settle(page)
        expect(key).to_have_value(OTHER_KEY)
        expect(key).to_be_focused()
        key.press("Enter")
        do.settle(page)
        do.send(page)
        expect(do.verdict(page)).to_contain_text("Valid")

        url.fill(third.url)
        do.send(page)
        expect(do.main_text(page)).to_contain_text("Nobody")
        do.settle(page)
        expect(key).to_have_value("")
        assert [keys_sent_to(each) for each in (first, second, third)] == [
            {f"Bearer {KEY}"},
            {f"Bearer {OTHER_KEY}"},
            set(),
        ]
        do.click(page, "Use the last address's key here")
        expect(key).to_have_value(OTHER_KEY)


def test_no_page_shows_an_echoed_key_and_a_reload_does_not_send_its_mask(app, page):
    with echoing() as server:
        do.visit(page, app.url)
        do.connect(page, server.url, KEY)
        do.fill(page, "User prompt", f"Pasted by mistake: {KEY}")
        do.send(page)
        expect(do.verdict(page)).to_contain_text("Valid")
        expect(do.main_text(page)).to_contain_text("Bearer [hidden]")
        do.unfold(page, "Inspect this exchange")
        seen = []
        for view in ("Stream", "Request", "Raw reply", "Headers"):
            page.get_by_text(view, exact=True).last.click()
            do.settle(page)
            seen += page.locator(".sl").all_text_contents()
        for title in ("Tools", "Doctor", "Compare", "Models", "Learn", "History"):
            do.go_to(page, title)
            seen.append(do.main_text(page).text_content())
        assert KEY not in "".join(seen)
        assert "Pasted by mistake: [hidden]" in "".join(seen)

        do.visit(page, app.url)
        do.send(page)
        expect(do.main_text(page)).to_contain_text("A key was left out of this draft")
    assert [request.command for request in server.requests].count("POST") == 1
    assert not any(KEY.encode() in path.read_bytes() for path in app.home.iterdir())
