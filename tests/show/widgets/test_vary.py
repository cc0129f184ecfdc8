import itertools
import logging

import ipywidgets
import pandas as pd
import pytest
from support import load

import avrkit
from avrkit import vary


def parts(varied):
    row, shown = varied.children
    return *row.children, shown


def test_a_figure_follows_a_slider_and_a_dropdown():
    def draw(name, bits=64):
        return avrkit.rhombus(load(name, bits))

    varied = vary(draw, name=["product_scanning", "operand_scanning"], bits=range(32, 97, 32))
    name, bits, shown = parts(varied)
    assert (type(name), type(bits)) == (ipywidgets.Dropdown, ipywidgets.SelectionSlider)
    assert draw("product_scanning", 64).to_svg() in shown.value
    name.label, bits.label = "operand_scanning", "32"
    assert draw("operand_scanning", 32).to_svg() in shown.value
    assert repr(varied) == "<Vary name, bits: run this cell in JupyterLab to use it>"


def test_a_big_operand_keeps_every_digit_and_a_bad_one_is_refused_in_place():
    a, shown = parts(vary(lambda a: a + 1, a=2**100))
    assert str(2**100 + 1) in shown.value
    a.value = "dead"
    assert "write 0xdead" in shown.value
    a.value = "0xdead"
    assert (">57006<" in shown.value, "alert" in shown.value) == (True, False)


def test_text_flags_and_dicts_reach_the_function():
    varied = vary(lambda **all: all, text="<b>", flag=True, pick={"low": [1], "high": [2]})
    _, flag, pick, shown = parts(varied)
    flag.value, pick.label = False, "high"
    expected = "{'text': '&lt;b&gt;', 'flag': False, 'pick': [2]}"
    assert expected in shown.value.replace("&#x27;", "'")


def test_what_is_printed_and_each_thing_returned_show_in_the_widget_alone(capsys):
    def several(n):
        print("first")
        return load("product_scanning", 32).run(n, n), pd.DataFrame({"second": [n]}), "third"

    html = parts(vary(several, n=[3, 4]))[-1].value
    places = [html.index(text) for text in ("first", "0x0000000000000009", "second</th>", "third")]
    assert places == sorted(places)
    assert capsys.readouterr().out == ""


def test_a_log_set_up_in_the_function_works_in_later_calls_and_outside(capsys):
    log = logging.Logger("lesson")

    def logged(n):
        if not log.handlers:
            log.addHandler(logging.StreamHandler())
        log.warning("logged %d", n)

    n, shown = parts(vary(logged, n=[1, 2]))
    n.label = "2"
    log.warning("outside")
    assert ("logged 2" in shown.value, "logged 1" in shown.value) == (True, False)
    assert capsys.readouterr().err == "outside\n"


def test_a_failure_shows_in_place_and_in_the_saved_text():
    varied = vary(lambda n: 1 // n, n=[0, 1])
    assert "ZeroDivisionError" in parts(varied)[-1].value
    assert repr(varied) == "<Vary n: fails with ZeroDivisionError>"


@pytest.mark.parametrize(
    ("error", "text"), [(KeyboardInterrupt, "Interrupted"), (SystemExit, "Exit")]
)
def test_no_old_result_is_left_when_the_function_is_stopped(error, text):
    def stopping(n):
        if n == 2:
            raise error
        return "first"

    n, shown = parts(vary(stopping, n=[1, 2]))
    n.label = "2"
    assert (text in shown.value, "first" in shown.value, shown.settings) == (True, False, [1])


@pytest.mark.parametrize(
    ("function", "choices", "message"),
    [
        (3, {"n": [1]}, "needs a function"),
        (lambda n: n, {}, "nothing to vary"),
        (lambda n: n, {"m": [1]}, "do not fit"),
        (lambda n: n, {"n": []}, "no choices"),
        (lambda n: n, {"n": itertools.count()}, "too many"),
        (lambda n: n, {"n": 1.5}, "over a float"),
    ],
)
def test_bad_arguments_are_refused(function, choices, message):
    with pytest.raises(avrkit.InputError, match=message):
        vary(function, **choices)
