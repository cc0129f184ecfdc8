"""`vary` in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")
SLOW_AT_3 = """\
from IPython.display import HTML
def tell(n):
    print("printed", n)
    display(HTML(f"<i>displayed {n}</i>"))
    if n == 3:
        hold()
    return f"returned {12 // (5 - n)}"
avrkit.vary(tell, n=range(1, 9))
"""


def shown(cell):
    return cell.locator(".widget-html")


def test_it_redraws_as_its_control_moves(lab):
    cell = lab.run("avrkit.vary(lambda n: avrkit.rhombus(avrkit.load('rps', n)), n=64)")
    expect(shown(cell).locator("svg")).to_contain_text("rps, 64 bits")
    for text, result in (("96", "rps, 96 bits"), ("97", "Choose bits from")):
        cell.locator(".widget-text input").fill(text)
        lab.press("Enter")
        expect(shown(cell)).to_contain_text(result)


def test_what_the_function_displays_is_replaced_with_its_result(lab):
    cell = lab.run(
        "from IPython.display import Markdown, Math\n"
        "def draw(bits):\n"
        "    display(Markdown(f'**{bits}** bits'), avrkit.rhombus(avrkit.load('rps', bits)))\n"
        "    return Math(f'2^{{{bits}}}')\n"
        "avrkit.vary(draw, bits=[64, 96])"
    )
    for bits in (64, 96):
        expect(cell.locator(".jp-OutputArea strong")).to_have_text(str(bits))
        expect(cell.locator(".jp-OutputArea svg", has_text="rps")).to_contain_text(f"{bits} bits")
        expect(shown(cell).locator("mjx-container")).to_be_visible()
        cell.locator(".noUi-handle").press("ArrowRight")


def test_an_old_result_is_never_shown_as_current(lab):
    cell = lab.run(SLOW_AT_3)
    output, waiting = cell.locator(".jp-OutputArea"), cell.locator(".ax-waiting")
    expect(cell.locator(".ax-vary")).to_have_attribute("aria-busy", "false")
    cell.locator(".noUi-handle").focus()
    lab.press("ArrowRight")
    expect(shown(cell)).to_have_text("printed 2 displayed 2returned 4")
    expect(output).not_to_contain_text("displayed 1")

    lab.press("ArrowRight")
    lab.wait_until_held()
    expect(waiting).to_contain_text("Waiting for Python")
    expect(shown(cell)).to_have_css("opacity", "0.2")
    lab.press("i", "i")  # JupyterLab's keys for an interrupt.
    expect(shown(cell)).to_contain_text("displayed 3Interrupted")
    expect(output).not_to_contain_text("returned")
    expect(waiting).to_be_empty()

    lab.press("ArrowRight", "ArrowRight")
    expect(shown(cell)).to_contain_text("displayed 5ZeroDivisionError")
    expect(shown(cell)).to_have_css("opacity", "1")

    # While a cell runs, Python does not even hear of the move.
    lab.release()
    lab.run("hold()", wait=False)
    lab.wait_until_held()
    cell.locator(".noUi-handle").focus()
    lab.press("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    expect(shown(cell)).to_have_css("opacity", "0.2")
    lab.release()
    expect(shown(cell)).to_have_text("printed 7 displayed 7returned -6")
    expect(waiting).to_be_empty()


def test_a_number_typed_beside_a_slider_moves_it(lab):
    other = lab.run("avrkit.vary(lambda bits: f'other {bits}', bits=[64, 96])")
    cell = lab.run(
        "avrkit.vary(lambda x, name, bits: f'got {x} {bits}', "
        "x=[0.5, 1.5], name=['mont', 'karatsuba'], bits=range(64, 257, 32))"
    )
    expect(cell.locator(".ax-vary")).to_have_attribute("aria-busy", "false")
    readout = cell.locator(".widget-readout").last
    for typed, key, bits, remark in (
        ("128", "Enter", 128, ""),
        ("0xc0", "Tab", 192, ""),
        ("100", "Enter", 96, "bits cannot be 100, so it is the nearest choice, 96."),
        ("9999", "Enter", 256, "bits cannot be 9999, so it is the nearest choice, 256."),
        ("many", "Enter", 256, '"many" is not a number, so bits stays at 256.'),
    ):
        readout.fill(typed)
        lab.press(key)
        expect(cell.locator(".ax-remark")).to_have_text(remark)
        expect(shown(cell)).to_have_text(f"got 0.5 {bits}")
        expect(readout).to_have_text(str(bits))
    expect(shown(other)).to_have_text("other 64")

    # To JupyterLab, k is the cell above and m turns this one into Markdown.
    cell.locator("select").focus()
    lab.press("m", "k")
    expect(shown(cell)).to_be_visible()
    assert lab.active_cell() == lab.cells.count() - 1
