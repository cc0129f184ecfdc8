"""The tour in a real JupyterLab. It comes first, since the page opens on it."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")


def test_the_tour_runs_and_its_explorer_plays_and_answers(tour):
    tour.command("notebook:run-all-cells")
    outputs = "jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap(c => c.outputs ?? [])"
    assert tour.page.evaluate(f"{outputs}.filter(o => o.output_type === 'error')") == []
    expect(tour.page.locator(".jp-OutputArea .js-plotly-plot").first).to_be_attached()
    expect(tour.page.get_by_text("stores by rows: 20")).to_be_visible()  # It was folded away.
    explorer = tour.page.locator(".ax-explorer").first
    explorer.get_by_label("Bits").select_option("32")
    expect(explorer.locator(".ax-rhombus .ax-aside")).to_have_text("0 of 16")
    explorer.get_by_label("Speed").select_option("30000")
    explorer.get_by_role("button", name="Play").click()
    expect(explorer.locator(".ax-verdict")).to_contain_text("the result is right")
