"""What an exercise says of an answer, and how a cell's error opens."""

import pytest
from IPython.core.interactiveshell import InteractiveShell
from msp430_sources import MUL16
from support import SMALL_MUL

import avrkit
from avrkit.course import exercise

CHECK = """\
with avrkit.exercise():
    for n in (3, 2**70):
        assert twice(n) == n + n"""
KERNEL = "%%avr mine --as mul --bits 16 --no-check\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs cells, and gives what the last showed: an exercise's outcome, or an error's lines."""
    shown = []
    monkeypatch.setattr(exercise, "display", lambda outcome: shown.append(repr(outcome)))
    shell = InteractiveShell(ast_node_interactivity="none", ipython_dir=str(tmp_path))
    shell._showtraceback = lambda _, __, lines: shown.append("\n".join(lines))
    avrkit.load_ipython_extension(shell)

    def run_cells(*cells):
        for cell in ("import avrkit", *cells):
            shell.run_cell(cell, store_history=True)
        return shown[-1]

    return run_cells


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("def twice(x): return 2 * x", "Solved."),
        ("def twice(x): return x * x", "twice(3) returned 9."),
        ("def twice(x): return 6", "twice(0x400000000000000000) returned 6."),
        ("def twice(x): return ...", "twice(3) returned the `...` of the stub."),
        ("def twice(x): pass", "twice(3) returned None."),
        ("def twice(x):\n    return x // 0", "in `return x // 0`. This was in twice(3)."),
        ("def twice(x):\n    return 2 * y", "name 'y' is not defined, in `return 2 * y`."),
        ("def double(x): return 2 * x", "There is no twice yet. Run the cell above that sets it"),
        ("def twice(x) return 2 * x", "The cell that sets twice failed (SyntaxError)."),
    ],
)
def test_it_shows_what_the_answer_gave(run, answer, outcome):
    assert outcome in run(answer, CHECK)


def test_it_shows_the_students_values_and_not_the_answer(run):
    check = "with avrkit.exercise():\n    got = L + 1\n    assert got == secret, 'Add again.'"
    assert run("secret = 715", "L = 5", check) == "Not solved yet. Add again. L is 5."


def test_a_result_that_cannot_be_used_is_shown(run):
    check = "with avrkit.exercise():\n    x = fold(7, t=2)\n    assert x % 5 == 2"
    assert run("def fold(x, t): pass", check).endswith("fold(7, t=2) returned None.")


def test_an_old_right_answer_does_not_hide_a_broken_cell(run):
    right = "def twice(x): return 2 * x"
    assert "The cell that sets twice failed" in run(right, "def twice(x): return (", CHECK)
    assert run(right, CHECK) == "Solved."
    assert run(f"{right}\ntwice(None)", CHECK) == "Solved."


@pytest.mark.parametrize("cell", [KERNEL + "ldi r1, 5", KERNEL.replace("--as", "--is") + SMALL_MUL])
def test_it_points_to_a_kernel_that_did_not_build(run, cell):
    check = "with avrkit.exercise():\n    mine.check()"
    assert "There is no mine yet" in run(check)
    assert run(KERNEL + SMALL_MUL, check) == "Solved."
    assert "The cell that sets mine did not build." in run(cell, check)
    assert "Add `clr r1`" in run(f"%%avr mine --bits 16\n{SMALL_MUL.replace('clr r1', '')}", check)


def test_it_points_to_an_answer_that_the_check_reaches_through_a_function(run):
    given = "def twice(n):\n    return sum(once(n) for _ in 'ab')"
    assert "Run the cell above that sets it" in run(given, CHECK)
    assert run("def once(n): return n", CHECK) == "Solved."
    assert "The cell that sets once failed" in run("def once(n): return )", CHECK)


def test_an_interrupt_is_not_swallowed():
    with pytest.raises(KeyboardInterrupt), avrkit.exercise():
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("cell", "opening"),
    [
        (KERNEL + "ldi r1, 5", "BuildError: cell:2: "),
        ("%%avr --bits 8\nst Z, r25\nret", "CheckFailed: kernel, 8 bits: FAILS"),
        ("%%avr X=1\nst X, r25", "KernelFault: cell:2: `st X, r25` would store"),
        ("%%avr --bitz 8\nret", "InputError: %%avr: "),
    ],
)
def test_a_cells_error_opens_with_its_message(run, cell, opening):
    assert run(cell).startswith(opening)


def test_a_kernel_with_no_options_is_told_to_add_them(run):
    assert "add `--as` and `--bits`" in run(f"%%avr mine\n{SMALL_MUL}")
    assert "--as" not in run("%%avr X=1\nst X, r25")


def test_an_msp430_cell_is_an_answer_too(run):
    magic = "%%msp430 mine --as mul --bits 16 --no-check"
    check = "with avrkit.exercise():\n    assert mine.run(300, 400).correct, mine.chip"
    assert run(f"{magic}\n{MUL16}", check) == "Solved."
    assert run(f"{magic} --chip msp430f5529\nret", check) == "Not solved yet. msp430f5529"
    assert "cell:2: The MSP430 has no instruction `mul`" in run(f"{magic}\nmul r4, r5")
    assert "The cell that sets mine did not build" in run(check)
    assert "start the cell with %%avr" in run(f"{magic} --chip atmega128\nret")
    assert "`%%msp430 r4=200 r5=100`" in run("%%msp430 --bitz 3\nret")
