"""Both widgets among JupyterLab's own doings: shortcuts, saving, reopening and restarting."""

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")
VARY = """\
def draw(bits, word):
    if word == "slow":
        hold()
    return avrkit.rhombus(avrkit.load("product_scanning", bits))
avrkit.vary(draw, bits=[32, 64], word="quick")
"""
STATE = "application/vnd.jupyter.widget-state+json"


def both(lab):
    varied = lab.run(VARY).locator(".ax-vary")
    expect(varied).to_have_attribute("aria-busy", "false")
    return varied, lab.explore("avrkit.load('product_scanning', 32).run(3, 5)")


def saved(lab, act):
    """The notebook's file, once `act` has saved it."""
    lab.page.evaluate(
        """() => {
            window.saving = null;
            const note = (_, { id, result }) => id === "docmanager:save" && (saving = { result });
            jupyterapp.commands.commandExecuted.connect(note);
        }"""
    )
    act()
    lab.page.wait_for_function("saving")
    lab.page.evaluate("saving.result.then(() => {})")
    return nbformat.read(lab.folder / lab.notebook(), as_version=4)


def test_shortcuts_work_from_within_a_widget(lab):
    varied, explorer = both(lab)
    operand, word = explorer.get_by_label("a", exact=True), varied.locator("input")
    for focused in (explorer, operand, word):
        focused.focus()
        assert saved(lab, lambda: lab.press("Control+s")).cells[-2].source == VARY
        expect(focused).to_be_focused()

    operand.focus()
    lab.press("Control+a", "7", "Control+z")  # These three are the text box's.
    expect(operand).to_have_value("0x3")
    lab.press("Control+Shift+C")
    expect(lab.page.locator(".lm-CommandPalette-input")).to_be_focused()
    lab.press("Escape")

    last = lab.cells.count() - 1
    for focused, keys, cell, then_active in (
        (word, "Shift+Enter", last - 1, last),
        (operand, "Control+Enter", last, last),
        (explorer, "Shift+Enter", last, last + 1),
    ):
        prompt = lab.cells.nth(cell).locator(".jp-OutputPrompt")
        before = prompt.text_content()
        focused.focus()
        lab.press(keys)
        expect(prompt).not_to_have_text(before)
        assert lab.active_cell() == then_active

    # Each cell has now run again, and only its latest widget is saved.
    expect(explorer).to_have_attribute("aria-busy", "false")
    notebook = saved(lab, lambda: lab.command("docmanager:save"))
    assert len(notebook.metadata.widgets[STATE]["state"]) == 2
    lab.command("notebook:clear-all-cell-outputs")
    assert "widgets" not in saved(lab, lambda: lab.command("docmanager:save")).metadata


def test_widgets_outlive_a_reload_and_say_what_to_run_once_python_has_gone(lab):
    varied, explorer = both(lab)
    saved(lab, lambda: lab.command("docmanager:save"))
    lab.open(lab.notebook())
    varied.locator(".widget-readout").wait_for()
    expect(varied).to_have_attribute("aria-busy", "false")
    varied.locator(".widget-readout").fill("64")
    explorer.get_by_label("b", exact=True).fill("7")
    lab.press("Enter")
    expect(varied.locator("svg")).to_contain_text("product_scanning, 64 bits")
    expect(explorer.get_by_label("b", exact=True)).to_have_value("0x7")

    # Python is restarted while both wait for it.
    varied.locator("input").fill("slow")
    lab.press("Enter")
    lab.wait_until_held()
    explorer.get_by_label("Bits").select_option("64")
    expect(explorer).to_have_attribute("aria-busy", "true")
    lab.session("restartKernel()")
    for widget in (varied, explorer):
        expect(widget).to_contain_text("Python has stopped or restarted")
        expect(widget).to_have_attribute("aria-busy", "false")
        expect(widget.locator("input").first).to_be_disabled()
    expect(varied).to_contain_text("This result is out of date")
    expect(explorer.get_by_label("Bits")).to_have_value("32")
    explorer.get_by_label("End").click()
    expect(explorer.locator(".ax-verdict")).to_contain_text("the result is right")

    notebook = saved(lab, lambda: lab.command("docmanager:save"))
    assert len(str(notebook.metadata)) < 30_000
    lab.switch_to(lab.notebook())
    picture, line = lab.page.locator(".ax-stand-in").first, lab.page.locator(".ax-stand-in").last
    expect(picture).to_contain_text("bits = 64, word = quick. Run this cell")
    expect(picture.locator("svg")).to_contain_text("product_scanning, 64 bits")
    expect(line).to_contain_text("at 32 bits, on a = 0x3 and b = 0x7. Run this cell")
    expect(lab.page.locator(".jp-Notebook")).not_to_contain_text("model not found")


def test_a_student_sees_line_numbers_and_assembly_and_no_tool_of_ours(lab):
    cell = lab.run("%%avr\nldi r16, 1 ; it's one", wait=False)
    expect(cell.locator(".cm-line span")).to_have_text(["%%avr", "ldi", "r16", "1", "; it's one"])
    expect(cell.locator(".cm-lineNumbers")).to_contain_text("2")
    assert "Nbgrader" not in lab.page.locator("#jp-MainMenu").inner_text()
    assert ".py" not in lab.page.locator(".jp-DirListing-content").inner_text()
