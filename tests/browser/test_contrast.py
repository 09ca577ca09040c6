"""Text that we colour reaches the contrast of WCAG's level AA in both themes."""

import pytest
from playwright.sync_api import expect

from tests.browser import driver as do

COLOURED = (
    ".stButtonGroup button[data-selected] p",
    'button[kind="primary"] p',
    ".verdict .headline",
    ".verdict .tag",
    ".verdict .quiet",
    ".tag.info",
    ".tree .string",
    ".tree .scalar",
    ".tree .fault",
)
# A canvas reads any notation of a colour, and lays the translucent ones over each other as the page does.
LEAST_CONTRAST = """elements => Math.min(...elements.map(element => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const paint = colour => { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); };
  const luminance = () => [0.2126, 0.7152, 0.0722].reduce((sum, weight, channel) => {
    const value = canvas.getImageData(0, 0, 1, 1).data[channel] / 255;
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  }, 0);
  const layers = [];
  for (let each = element; each; each = each.parentElement) layers.unshift(getComputedStyle(each));
  layers.forEach(layer => paint(layer.backgroundColor));
  const behind = luminance() + 0.05;
  canvas.globalAlpha = layers.reduce((opacity, layer) => opacity * layer.opacity, 1);
  paint(layers.at(-1).color);
  const text = luminance() + 0.05;
  return Math.max(text / behind, behind / text);
}))"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_pills_buttons_and_verdicts_can_be_read(app, new_page, theme):
    page = new_page(color_scheme=theme)
    do.visit(page, app.url)
    do.click(page, "Lost rules")
    page.get_by_label("User prompt").press("Control+Enter")
    for selector in COLOURED:
        expect(page.locator(selector).first).to_be_visible()
    do.click(page, "Attach")  # a popover lies outside the element that has the theme
    expect(page.get_by_role("dialog").get_by_role("radio", checked=True)).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_css("opacity", "1")
    ratios = {selector: page.locator(selector).evaluate_all(LEAST_CONTRAST) for selector in COLOURED}
    assert {selector: ratio for selector, ratio in ratios.items() if ratio < 4.5} == {}
