"""A preset whose address is the user's own, and the grid with every provider."""

from playwright.sync_api import expect

from tests.browser import driver as do
from tests.servers import serve


def test_azure_asks_for_its_address_and_a_model_brings_its_endpoint(app, page):
    do.visit(page, app.url)
    do.choose(page, "Connection", "Azure OpenAI")
    expect(page.get_by_label("Base URL")).to_have_attribute(
        "placeholder", "https://RESOURCE.openai.azure.com/openai/v1"
    )
    with serve(lambda handler: handler.reply({"data": [{"id": "gpt-4.1"}, {"id": "gpt-6-sol"}]})) as server:
        do.fill(page, "Base URL", server.url)
        do.choose(page, "Model", "gpt-6-sol")
    expect(page.get_by_test_id("stSidebar").get_by_role("radio", name="responses")).to_be_checked()


def test_the_grid_folds_the_other_providers(app, page):
    do.visit(page, app.url)
    do.click(page, "Lost rules")
    do.go_to(page, "Doctor")
    do.click(page, "Portability")
    grid = page.get_by_test_id("stDataFrame").locator("table")
    folded = grid.get_attribute("aria-rowcount")
    page.get_by_text("All providers").click()
    expect(grid).to_have_attribute("aria-rowcount", str(int(folded) + 11))
