from playwright.sync_api import expect

from tests.browser import driver as do

MODELS = """class Line(BaseModel):
    item: str

class Invoice(BaseModel):
    lines: list[Line]
    total: int = Field(multiple_of=1)

    @field_validator("lines")
    def some(cls, lines): ...
"""


def test_source_stays_in_the_editor_with_its_findings_and_its_schema_a_click_away(app, page):
    do.visit(page, app.url)
    do.paste(page, MODELS)
    expect(do.main_text(page)).to_contain_text("Read Invoice as Pydantic")
    expect(do.main_text(page)).to_contain_text("Line 6")
    expect(do.editor(page).locator(".ace_gutter-cell.ace_warning")).to_have_text("6")
    do.send(page)
    expect(do.verdict(page)).to_contain_text("not checked: the validator")

    do.choose(page, "Root", "Root: Line")
    expect(do.main_text(page)).to_contain_text("Read Line as Pydantic")
    assert do.editor_text(page) == f"{MODELS}\n# schemalab: Line\n"
    do.send(page)
    expect(do.verdict(page)).to_have_text("✓ Valid")

    do.paste(page, "const Pet = z.object({\n  age: z.number().multipleOf(2),\n})")
    expect(do.editor(page).locator(".ace_gutter-cell.ace_warning").last).to_have_text("2")
    do.click(page, "JSON Schema")
    expect(page.get_by_role("dialog")).to_contain_text('"multipleOf": 2')
