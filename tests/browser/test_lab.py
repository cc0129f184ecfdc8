"""The tour in a real JupyterLab, and its widgets driven by mouse and keyboard."""

import re
import shutil

import nbformat
import pytest
from browser.lab import CHROMIUM, open_lab
from playwright.sync_api import expect
from support import CHECKOUT, SMALL_MUL, load

from avrkit.isa.table import Group

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium: apt-get install chromium"),
    pytest.mark.xdist_group("browser"),
]
TOUR = "00_tour.ipynb"
A, B = 0xDEADBEEF, 0x01234567


@pytest.fixture(scope="module")
def toured(tmp_path_factory):
    """JupyterLab, having run the tour from a copy that has no saved outputs."""
    folder = tmp_path_factory.mktemp("lab") / "course"
    shutil.copytree(CHECKOUT / "notebooks", folder)
    notebook = nbformat.read(folder / TOUR, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, folder / TOUR)
    with open_lab(folder) as lab:
        lab.open(TOUR)
        lab.run_all()
        yield lab


@pytest.fixture
def lab(toured):
    yield toured
    assert (toured.errors, toured.outside) == ([], [])


def press(explorer, *keys):
    for key in keys:
        explorer.page.keyboard.press(key)


def part(explorer, name):
    return explorer.locator(f".ax-{name}")


def register(explorer, number):
    cell = part(explorer, "register").nth(number)
    return int(part(cell, "value").text_content(), 16), part(cell, "label").text_content()


def buffer(explorer, name):
    groups = explorer.locator(f".ax-region[data-name={name}] .ax-group").all_text_contents()
    return "".join(reversed(groups))


def test_the_tour_runs_and_its_explorer_plays(lab):
    outputs = "jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap(c => c.outputs ?? [])"
    assert lab.page.evaluate(f"{outputs}.filter(o => o.output_type === 'error')") == []
    expect(lab.page.locator(".jp-OutputArea .js-plotly-plot").first).to_be_attached()
    explorer = lab.page.locator(".ax-explorer").first
    expect(explorer).to_be_visible()
    explorer.get_by_label("Speed").select_option("30000")
    explorer.get_by_role("button", name="Play").click()
    expect(part(explorer, "verdict").first).to_contain_text("the result is right")


def test_everything_moves_together(lab):
    run = load("product_scanning", 32).run(A, B)
    explorer = lab.explore(f"avrkit.load('product_scanning', 32).run({A}, {B})")
    cell = lab.active_cell()
    explorer.focus()
    press(explorer, *["Shift+ArrowRight"] * 5)  # The fifth product is a[1] * b[1].
    step = [k for k in range(len(run.trace)) if run.trace.instruction(k).mnemonic == "mul"][4]
    instruction = run.trace.instruction(step)
    expect(part(explorer, "instruction")).to_have_text(str(instruction))
    expect(explorer.locator(".ax-listing [aria-current]")).to_contain_text(str(instruction))
    expect(explorer.locator(".ax-source [aria-current]")).to_contain_text("asm.mul(a_i, b_j)")
    expect(explorer.locator(".ax-rhombus .ax-aside")).to_have_text("5 of 16")
    expect(part(explorer, "where")).to_have_text("column 2")
    expect(part(explorer, "readout")).to_contain_text(f"cycle {run.trace.clock[step + 1]} of")
    assert [register(explorer, k) for k in instruction.reads] == [(0xBE, "a[1]"), (0x45, "b[1]")]
    assert register(explorer, 1) == (0xBE * 0x45 >> 8, "hi a[1]·b[1]")
    assert buffer(explorer, "z") == "··" * 6 + f"{A * B % 2**16:04x}"

    press(explorer, "ArrowDown")
    expect(explorer.locator(".ax-source [aria-current]")).to_contain_text("asm.add(low, R0)")
    assert register(explorer, run.trace.instruction(step + 1).writes[0])[1] == "column 2"
    assert part(explorer, "flag").last.text_content() == f"C{run.trace.sreg[step + 1] & 1}"
    press(explorer, "ArrowLeft")
    expect(part(explorer, "instruction")).to_have_text(str(instruction))
    press(explorer, "PageDown")
    expect(part(explorer, "where")).to_have_text("column 3")

    press(explorer, "End")
    expect(part(explorer, "verdict")).to_contain_text(f"after {run.cycles} cycles")
    assert int(buffer(explorer, "z"), 16) == A * B
    for group in (Group.MULTIPLY, Group.LOAD):
        count = explorer.locator(f".ax-key[data-name='{group}'] b")
        expect(count).to_have_text(str(run._breakdown.cycles[group]))

    # JupyterLab would take these to mean another cell, a new one, and deleting this one.
    press(explorer, "ArrowUp", "b", "d", "d")
    assert lab.active_cell() == cell
    expect(lab.page.locator(".jp-Cell").last.locator(".ax-explorer")).to_be_visible()
    press(explorer, "Escape", "ArrowUp")
    assert lab.active_cell() == cell - 1

    # As in the static figure, a[3] * b[0] is the top corner and a[0] * b[0] the right one.
    for across, down, factors in ((0.5, 0.125, ["a[3]", "b[0]"]), (0.875, 0.5, ["a[0]", "b[0]"])):
        explorer.locator("polygon").scroll_into_view_if_needed()
        box = explorer.locator("polygon").bounding_box()
        lab.page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
        expect(part(explorer, "values")).to_contain_text("lo {}·{}".format(*factors))


def test_the_form_changes_the_run_and_a_second_kernel_races_the_first(lab):
    explorer = lab.explore("'product_scanning', bits=32")
    explorer.get_by_label("Bits").select_option("64")
    expect(explorer.get_by_label("a", exact=True)).to_have_value(re.compile(r"0x\w{16}"))
    for text, error in (("dead", "write 0xdead"), (str(2**64 - 1), "^$")):
        explorer.get_by_label("a", exact=True).fill(text)
        press(explorer, "Enter")
        expect(part(explorer, "error")).to_have_text(re.compile(error))
    explorer.get_by_label("Compare").click()
    explorer.get_by_label("Method").nth(1).select_option("karatsuba")
    expect(explorer.locator(".ax-rhombus .ax-aside")).to_have_text(["0 of 64", "0 of 48"])

    slow, fast = part(explorer, "side").all()
    explorer.get_by_label("Cycle", exact=True).fill(str(load("karatsuba", 64)._sample.cycles))
    expect(part(fast, "verdict")).to_contain_text("the result is right")
    expect(part(slow, "verdict")).to_have_count(0)
    b = int(explorer.get_by_label("b", exact=True).last.input_value(), 16)
    assert int(buffer(fast, "z"), 16) == (2**64 - 1) * b
    assert explorer.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_a_fault_is_explained_in_either_theme(lab):
    source = ".global f $ f: " + SMALL_MUL.replace("st Z+, r25", "std Z+9, r25")
    explorer = lab.explore(f"avrkit.build({source!r}, bits=16)")
    expect(part(explorer, "problem")).to_contain_text("would store to z[12]")
    explorer.get_by_label("End").click()
    expect(explorer.locator(".ax-source [aria-current]")).to_contain_text("st Z+, r24")
    expect(explorer).to_have_css("background-color", "rgb(255, 255, 255)")
    lab.page.emulate_media(color_scheme="dark")
    expect(explorer).to_have_css("color", "rgb(255, 255, 255)")
    expect(explorer).not_to_have_css("background-color", "rgb(255, 255, 255)")


def test_vary_redraws_as_its_control_moves(lab):
    cell = lab.run("avrkit.vary(lambda n: avrkit.rhombus(avrkit.load('rps', n)), n=64)")
    expect(cell.locator(".widget-html svg")).to_contain_text("rps, 64 bits")
    for text, shown in (("96", "rps, 96 bits"), ("97", "Choose bits from")):
        cell.locator(".widget-text input").fill(text)
        lab.page.keyboard.press("Enter")
        expect(cell.locator(".widget-html")).to_contain_text(shown)
