from support import load

import avrkit
from avrkit.widgets.picker import Picker


def test_the_picker_follows_its_controls():
    picker = avrkit.picker("product_scanning", 160)
    controls, status, picture = picker.children
    method, bits, view = controls.children
    assert picture.value == avrkit.rhombus(load("product_scanning", 160)).to_svg()
    assert "Published: 3,805" in status.value

    method.value = "p192_mul"  # Has no 160, so the nearest size is taken.
    assert (bits.options, bits.value) == ((192,), 192)
    method.value = "karatsuba"
    bits.value, view.value = 96, "Registers"
    assert picture.value == avrkit.register_usage(load("karatsuba", 96)).to_svg()
    assert f"{load('karatsuba', 96).run(1, 1).cycles} cycles" in status.value


def test_an_error_is_shown_in_the_picker():
    picker = Picker({"karatsuba": (96, 100)}, avrkit.load, load("karatsuba", 96))
    controls, status, picture = picker.children
    controls.children[1].value = 100
    assert ("Choose bits from" in status.value, picture.value) == (True, "")
