import pytest

import avrkit


def test_an_excerpt_is_a_phase_a_stretch_of_them_or_a_macro():
    kernel = avrkit.load("product_scanning", 32)
    one, two = (avrkit.excerpt(kernel, f"column {k}") for k in (1, 2))
    assert (one.count(" mul "), two.count(" mul ")) == (2, 3)
    assert avrkit.excerpt(kernel, "column 1", "column 2") == f"{one}\n{two}"
    macro = avrkit.excerpt(avrkit.load("rps"), "add_group")
    assert macro.startswith(".macro add_group ")
    assert macro.index(".endm") == len(macro) - len(".endm")


def test_a_part_that_is_lacking_is_refused_with_the_choices():
    kernel = avrkit.load("operand_scanning", 32)
    with pytest.raises(avrkit.InputError, match=r"no part 'column 1' at 32 bits.*'row 1'"):
        avrkit.excerpt(kernel, "column 1")
    with pytest.raises(avrkit.InputError, match="needs a kernel, not a Run"):
        avrkit.excerpt(kernel.run(1, 1), "row 1")


def test_a_blank_line_does_not_end_a_part():
    kernel = avrkit.build("f:\n; first\n nop\n\n clc\n; second\n ret\n", "mul", 8)
    assert avrkit.excerpt(kernel, "first").split() == [";", "first", "nop", "clc"]
