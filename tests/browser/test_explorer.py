"""The explorer in a real JupyterLab, driven by mouse and keyboard."""

import re

import pytest
from machine.toy_target import ToyRoutine, product_scanning
from playwright.sync_api import expect
from support import SMALL_MUL, load
from user_kernels import IN_PLACE, IN_REGISTERS

from avrkit.api.explorer.stories import story_of
from avrkit.machine.actions import Group
from avrkit.show.widgets.recording import pack

pytestmark = pytest.mark.xdist_group("browser")
A, B = 0xDEADBEEF, 0x01234567
# Makes each later change of kernel wait for the test, as if it took long to compile.
SLOWLY = "_._load_named = lambda *a, **k: hold() or avrkit.load(*a, **k)"


def own(text):
    return f"avrkit.build({'.global f $ f: ' + text!r}, bits=16)"


def box(explorer, name):
    return explorer.get_by_label(name, exact=True)


def part(explorer, name):
    return explorer.locator(f".ax-{name}")


def register(explorer, number):
    cell = part(explorer, "register").nth(number)
    return int(part(cell, "value").text_content(), 16), part(cell, "label").text_content()


def buffer(explorer, name):
    groups = explorer.locator(f".ax-region[data-name={name}] .ax-group").all_text_contents()
    return "".join(reversed(groups))


def test_everything_moves_together(lab):
    run = load("product_scanning", 32).run(A, B)
    explorer = lab.explore(f"avrkit.load('product_scanning', 32).run({A}, {B})")
    cell = lab.active_cell()
    explorer.focus()
    lab.press(*["Shift+ArrowRight"] * 5)  # The fifth product is a[1] * b[1].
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

    lab.press("ArrowDown")
    expect(explorer.locator(".ax-source [aria-current]")).to_contain_text("asm.add(low, R0)")
    assert register(explorer, run.trace.instruction(step + 1).writes[0])[1] == "column 2"
    assert part(explorer, "flag").last.text_content() == f"C{run.trace.sreg[step + 1] & 1}"
    lab.press("ArrowLeft")
    expect(part(explorer, "instruction")).to_have_text(str(instruction))
    lab.press("PageDown")
    expect(part(explorer, "where")).to_have_text("column 3")

    lab.press("End")
    expect(part(explorer, "verdict")).to_contain_text(f"after {run.cycles} cycles")
    assert int(buffer(explorer, "z"), 16) == A * B
    for group in (Group.MULTIPLY, Group.LOAD):
        count = explorer.locator(f".ax-key[data-name='{group}'] b")
        expect(count).to_have_text(str(run.internals.breakdown.cycles[group]))

    # JupyterLab would take these to mean another cell, a new one, and deleting this one.
    lab.press("ArrowUp", "b", "d", "d")
    assert lab.active_cell() == cell
    expect(lab.page.locator(".jp-Cell").last.locator(".ax-explorer")).to_be_visible()
    lab.press("Escape", "ArrowUp")
    assert lab.active_cell() == cell - 1

    # As in the static figure, a[3] * b[0] is the top corner and a[0] * b[0] the right one.
    for across, down, factors in ((0.5, 0.125, ["a[3]", "b[0]"]), (0.875, 0.5, ["a[0]", "b[0]"])):
        explorer.locator("polygon").scroll_into_view_if_needed()
        at = explorer.locator("polygon").bounding_box()
        lab.page.mouse.click(at["x"] + across * at["width"], at["y"] + down * at["height"])
        expect(part(explorer, "values")).to_contain_text("lo {}·{}".format(*factors))


def test_the_form_changes_the_run_and_a_second_kernel_races_the_first(lab):
    explorer = lab.explore("'product_scanning', bits=32")
    explorer.get_by_label("Bits").select_option("64")
    expect(explorer.get_by_label("a", exact=True)).to_have_value(re.compile(r"0x\w{12,16}"))
    for text, error in (("dead", "write 0xdead"), (str(2**64 - 1), "^$")):
        explorer.get_by_label("a", exact=True).fill(text)
        lab.press("Enter")
        expect(part(explorer, "error")).to_have_text(re.compile(error))
    box(explorer, "a").fill("")
    lab.press("Enter")
    expect(part(explorer, "error")).to_contain_text("not a whole number")
    lab.press("Escape")
    expect(box(explorer, "a")).to_have_value(hex(2**64 - 1))
    expect(part(explorer, "error")).to_be_empty()
    explorer.get_by_label("Compare").click()
    explorer.get_by_label("Method").nth(1).select_option("karatsuba")
    expect(explorer.locator(".ax-rhombus .ax-aside")).to_have_text(["0 of 64", "0 of 48"])

    slow, fast = part(explorer, "side").all()
    explorer.get_by_label("Cycle", exact=True).fill(
        str(load("karatsuba", 64).internals.sample.cycles)
    )
    expect(part(fast, "verdict")).to_contain_text("the result is right")
    expect(part(slow, "verdict")).to_have_count(0)
    b = int(explorer.get_by_label("b", exact=True).last.input_value(), 16)
    assert int(buffer(fast, "z"), 16) == (2**64 - 1) * b
    assert explorer.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_typing_is_neither_cut_short_nor_lost_while_a_size_compiles(lab):
    explorer = lab.explore("avrkit.load('product_scanning', 32).run(3, 5)")
    lab.run(SLOWLY)
    box(explorer, "Bits").select_option("64")
    lab.wait_until_held()
    box(explorer, "a").select_text()
    lab.page.keyboard.type("0x1234")
    lab.release()
    expect(explorer.locator(".ax-rhombus .ax-aside")).to_have_text("0 of 64")
    expect(explorer).to_have_attribute("aria-busy", "false")
    assert (int(buffer(explorer, "a"), 16), int(buffer(explorer, "b"), 16)) == (3, 5)
    lab.page.keyboard.type("56789a\n")
    expect(explorer.locator(".ax-region[data-name=a] .ax-group")).to_have_text("000000123456789a")

    # An interrupt drops the change and those behind it.
    for bits in ("96", "128"):
        box(explorer, "Bits").select_option(bits)
    lab.wait_until_held()
    lab.session("session.kernel.interrupt()")
    expect(part(explorer, "error")).to_contain_text("Interrupted")
    expect(box(explorer, "Bits")).to_have_value("64")
    expect(explorer).to_have_attribute("aria-busy", "false")


def test_typed_operands_go_with_a_new_size_or_method_and_show_their_digits(lab):
    explorer = lab.explore("'rps', bits=64")
    a, b = box(explorer, "a"), box(explorer, "b")
    b.fill("5")
    a.fill(hex(2**70))
    lab.press("Enter")
    expect(part(explorer, "error")).to_contain_text("only 64 fit")
    for bits in ("96", "128", "160"):  # In quick succession.
        box(explorer, "Bits").select_option(bits)
    box(explorer, "Method").select_option("p192_add")
    expect(box(explorer, "Bits")).to_have_value("192")
    assert (a.input_value(), b.input_value()) == (hex(2**70), "0x5")
    assert (int(buffer(explorer, "a"), 16), part(explorer, "error").text_content()) == (2**70, "")
    explorer.get_by_label("Random").click()
    expect(b).not_to_have_value("0x5")
    assert a.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_the_link_is_ticked_only_while_it_is_true(lab):
    explorer = lab.explore("'product_scanning', 'p192_add'")
    linked = box(explorer, "Linked")
    expect(linked).to_be_checked()
    box(explorer, "Bits").first.select_option("32")
    expect(linked).not_to_be_checked()
    expect(explorer).to_contain_text("p192_add does not come in 32 bits")
    box(explorer, "Close").first.click()
    expect(box(explorer, "Method")).to_have_value("p192_add")

    explorer = lab.explore(f"{own(SMALL_MUL)}, 'p192_add'")
    box(explorer, "Linked").click()
    expect(part(explorer, "error").first).to_contain_text("does not come in 16 bits")
    expect(box(explorer, "Linked")).not_to_be_checked()


def test_the_faulting_instruction_is_shown_in_either_theme(lab):
    explorer = lab.explore(own(SMALL_MUL.replace("st Z+, r25", "st Z+, r25\nst Z, r25")))
    expect(part(explorer, "problem")).to_contain_text("would store to z[4]")
    for _ in range(2):
        expect(part(explorer, "instruction")).to_have_text("st Z, r25")
        expect(part(explorer, "verdict")).to_have_text("The guard stopped it here.")
        for panel in ("listing", "source"):
            expect(explorer.locator(f".ax-{panel} [aria-current]")).to_contain_text("st Z, r25")
        explorer.focus()
        lab.press("ArrowLeft")
        expect(part(explorer, "instruction")).to_have_text("st Z+, r25")
        explorer.get_by_text("Go to the fault").click()
    expect(explorer).to_have_css("background-color", "rgb(255, 255, 255)")
    lab.page.emulate_media(color_scheme="dark")
    expect(explorer).to_have_css("color", "rgb(255, 255, 255)")
    expect(explorer).not_to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_wrong_result_names_the_right_one_and_marks_the_byte(lab):
    explorer = lab.explore(own(SMALL_MUL.replace("st Z+, r19", "st Z+, r18")) + ".run(3, 5)")
    expect(part(explorer, "problem")).to_contain_text("should be 0x0000000f")
    expect(part(explorer, "problem")).to_contain_text("first wrong byte is z[1]")
    explorer.get_by_text("Go to the store of z[1]").click()
    expect(part(explorer, "values")).to_contain_text("z[1] = 0f")
    expect(explorer.locator(".ax-cell.ax-wrong")).to_have_attribute("data-look", "written")


def test_a_wrong_result_in_registers_is_marked_there(lab):
    source, at = IN_REGISTERS.replace("adc r26", "add r26"), "a=r19:r18 b=r21:r20 z=r27:r26:r25:r24"
    kernel = f"avrkit.build({source!r}, bits=16, entry='times', at={at!r})"
    explorer = lab.explore(f"{kernel}.run(0xFFFF, 0xFFFF)")
    assert register(explorer, 19) == (0xFF, "a[1]")
    expect(explorer.locator(".ax-register.ax-wrong .ax-name")).to_have_text("r26z[2]")
    explorer.get_by_text("Go to the last write of r26").click()
    expect(explorer.locator(".ax-register.ax-wrong")).to_have_attribute("data-look", "written")


@pytest.mark.exhaustive
def test_a_result_over_its_operand_shows_in_both(lab):
    kernel = f"avrkit.build({IN_PLACE!r}, bits=8, at='a=left b=right z=left')"
    explorer = lab.explore(f"{kernel}.run(0x12, 0x34)")
    assert (buffer(explorer, "a"), buffer(explorer, "z")) == ("12", "··12")
    explorer.get_by_label("End").click()
    expect(part(explorer, "verdict")).to_contain_text("the result is right")
    assert (buffer(explorer, "a"), buffer(explorer, "z")) == ("a8", "03a8")


def test_neither_a_broken_convention_nor_a_kernel_that_loads_nothing_reads_as_right(lab):
    loads_nothing = SMALL_MUL[SMALL_MUL.index("movw r30, r24") :]
    for new, old in (("r2", "r22"), ("r3", "r23"), ("r6", "r20"), ("r7", "r21")):
        loads_nothing = loads_nothing.replace(old, new)
    explorer = lab.explore(f"{own(SMALL_MUL.replace('clr r1', 'clr r17'))}, {own(loads_nothing)}")
    explorer.get_by_label("End").click()
    verdicts = [re.compile("it BREAKS the calling convention"), re.compile("the result is WRONG")]
    expect(part(explorer, "verdict")).to_have_text(verdicts)
    expect(part(explorer, "problem").first).to_contain_text("r17 belongs to the caller")
    expect(explorer).not_to_contain_text("the result is right")


def test_it_takes_its_registers_flags_and_limbs_from_the_chip(lab):
    recording = pack(story_of(ToyRoutine(product_scanning(2), 32).call((A, B))), {}, {})
    explorer = lab.explore("'product_scanning', bits=32")
    side = f"_._state['sides'][0] | {{'recording': bytes.fromhex('{recording.hex()}')}}"
    lab.run(f"_._state = _._state | {{'version': 1, 'sides': [{side}]}}")
    expect(part(explorer, "register")).to_have_count(16)
    explorer.focus()
    lab.press("Shift+ArrowRight")
    expect(part(explorer, "instruction")).to_have_text("times 5 6 3 4")
    assert register(explorer, 6) == (0xBEEF * 0x4567 >> 16, "hi a[0]·b[0]")
    assert register(explorer, 13)[1] == "→ a[0]"
    assert [flag[0] for flag in part(explorer, "flag").all_text_contents()] == ["C", "Z", "I"]
    assert (buffer(explorer, "a"), buffer(explorer, "z")) == ("deadbeef", "·" * 16)


def test_an_msp430_steps_by_instruction_beside_an_avr(lab):
    run = load("product_scanning", 32, chip="msp430f1611").run(A, B)
    explorer = lab.explore(
        f"avrkit.load('product_scanning', 32, chip='msp430f1611').run({A}, {B}), "
        "avrkit.load('product_scanning', 32)"
    )
    expect(part(explorer, "chip")).to_have_text(["MSP430F1611", "ATmega128"])
    menus = [each.locator("option").all_text_contents() for each in box(explorer, "Method").all()]
    assert ["p192_mul" in each for each in menus] == [False, True]
    side = part(explorer, "side").first
    explorer.focus()
    lab.press("Shift+ArrowRight")
    expect(part(side, "gloss")).to_contain_text("starting a product")
    expect(part(side, "values")).to_contain_text(
        f"RESHI = {0xBEEF * 0x4567 >> 16:04x} hi a[0]·b[0]"
    )
    assert part(side, "values").evaluate("box => box.scrollHeight <= box.clientHeight")
    lab.press("End")
    expect(part(side, "verdict")).to_contain_text(f"after {run.cycles} cycles")
    assert int(buffer(side, "z"), 16) == A * B
    for group in (Group.MULTIPLY, Group.LOAD):
        count = side.locator(f".ax-key[data-name='{group}'] b")
        expect(count).to_have_text(str(run.internals.breakdown.cycles[group]))
