"""The explorer's Python half, asked as the browser asks it."""

import json
import zlib

import pytest
from support import SMALL_MUL, load

import avrkit
from avrkit import explore
from avrkit.api.curves import sample_run


def ask(explorer, change, to, side=0):
    explorer._handle_custom_msg({"id": 0, "side": side, "change": change, "to": to}, [])
    return explorer._state


def chosen(state):
    return [
        (side["method"], side["bits"], *(int(text, 16) for _, text, _ in side["operands"]))
        for side in state["sides"]
    ]


def header(side):
    data = zlib.decompress(side["recording"])
    return json.loads(data[4 : 4 + int.from_bytes(data[:4], "little")])


def own(text=SMALL_MUL):
    return avrkit.build(f".global mine $ mine: {text}", bits=16)


def test_it_is_saved_as_one_whole_line():
    data, _ = explore(
        "consecutive_operand_caching", "product_scanning", bits=64
    )._repr_mimebundle_()
    assert data["text/plain"] == (
        "<Explorer of consecutive_operand_caching, 64 bits and product_scanning, 64 bits: "
        "run this cell in JupyterLab to use it>"
    )


def test_a_name_takes_the_size_and_operands_of_the_run_beside_it():
    state = explore("sqr_rps", load("rps", 64).run(3, 5))._state
    assert chosen(state) == [("sqr_rps", 64, 3), ("rps", 64, 3, 5)]


def test_a_new_method_keeps_the_operands_or_takes_its_nearest_size():
    explorer = explore(load("product_scanning", 64).run(3, 5))
    assert chosen(ask(explorer, "method", "karatsuba")) == [("karatsuba", 64, 3, 5)]
    assert chosen(ask(explorer, "method", "p192_add"))[0][:2] == ("p192_add", 192)


def test_linked_sides_change_together_and_others_do_not():
    explorer = explore("rps", bits=96)
    ask(explorer, "compare", True)
    ask(explorer, "method", "product_scanning", side=1)
    ask(explorer, "bits", 64)
    state = ask(explorer, "operands", ["7", "0x10"], side=1)
    assert chosen(state) == [("rps", 64, 7, 16), ("product_scanning", 64, 7, 16)]
    ask(explorer, "linked", False)
    first, second = chosen(ask(explorer, "example", "carries"))
    assert (first[2:] != (7, 16), second[2:]) == (True, (7, 16))
    assert chosen(ask(explorer, "compare", False)) == [second]


def test_typed_operands_outlast_a_size_that_they_do_not_fit():
    explorer = explore(load("product_scanning", 64).run(2**40, 5))
    narrow = ask(explorer, "bits", 32)
    assert (chosen(narrow)[0][3], "cannot take your a," in narrow["answer"]["note"]) == (5, True)
    ask(explorer, "method", "sqr_rps")
    ask(explorer, "method", "product_scanning")
    assert chosen(ask(explorer, "bits", 96)) == [("product_scanning", 96, 2**40, 5)]
    ask(explorer, "example", "random")
    assert chosen(ask(explorer, "bits", 128))[0][3] != 5


def test_sides_are_linked_only_while_they_are_alike():
    assert not explore(load("rps", 64).run(1, 2), load("rps", 64).run(1, 3))._state["linked"]
    explorer = explore("rps", "product_scanning", bits=64)
    state = ask(explorer, "method", "p192_add")
    assert state["linked"]
    assert chosen(state)[0][1:] == chosen(state)[1][1:]
    state = ask(explorer, "bits", 32, side=1)
    assert (state["linked"], "not come in 32 bits" in state["answer"]["note"]) == (False, True)
    state = ask(explorer, "linked", True)
    assert (state["linked"], state["sides"][1]["bits"]) == (True, 192)


def test_an_interrupt_changes_nothing(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    explorer = explore("rps", "product_scanning", bits=64)
    before = chosen(explorer._state)
    monkeypatch.setattr("avrkit.api.explorer.side.story_of", interrupted)
    state = ask(explorer, "bits", 96)
    assert (chosen(state), state["answer"]["interrupted"]) == (before, True)


def test_the_registers_start_without_the_default_operands():
    """Or a kernel that loads nothing could look right."""
    kernel = load("product_scanning", 64)
    operands = chosen(explore(kernel)._state)[0][2:]
    registers = kernel.run(*operands).trace.start.data[:32]
    assert not any(x.to_bytes(8, "little")[:4] in registers for x in operands)


def test_parameters_are_shown_and_changed():
    explorer = explore(load("operand_caching", 64, e=3))
    (before,) = explorer._state["sides"]
    (after,) = ask(explorer, "parameters", {"e": "4"})["sides"]
    assert [side["parameters"][0][:2] for side in (before, after)] == [("e", "3"), ("e", "4")]
    assert header(after)["lengths"]["row"] == len(
        load("operand_caching", 64, e=4).internals.sample.trace
    )
    (side,) = explore(load("mont_fips", 64, modulus=2**64 - 1))._state["sides"]
    assert side["parameters"][0][:2] == ("modulus", hex(2**64 - 1))


@pytest.mark.parametrize(
    ("change", "to", "message"),
    [
        ("operands", ["dead", "1"], "write 0xdead"),
        ("operands", ["1", str(2**64)], "only 64 fit"),
        ("parameters", {"e": "99"}, "99"),
    ],
)
def test_a_refused_change_is_explained_and_changes_nothing(change, to, message):
    explorer = explore("operand_caching", bits=64)
    before = explorer._state
    after = ask(explorer, change, to)
    assert message in after["answer"]["error"]
    assert after["sides"] == before["sides"]
    assert "error" not in ask(explorer, "example", "random")["answer"]


def test_ones_own_kernel_has_its_source_and_stays_in_the_menu():
    explorer = explore(own().run(3, 5))
    (side,) = explorer._state["sides"]
    assert any("adc r25, r27 ; first" in text for text in header(side)["sources"].values())
    ask(explorer, "method", "rps")
    assert chosen(ask(explorer, "method", "mine (yours)"))[0][:2] == ("mine (yours)", 16)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("st Z+, r19", "st Z+, r18", "result is wrong"),
        ("st Z+, r25", "std Z+9, r25", "would store to z[12]"),
        ("clr r1", "clr r17", "r17 belongs to the caller"),
        ("ret", "1: rjmp 1b", "loop here that never ends"),
    ],
)
def test_a_broken_kernel_is_explained_and_can_still_be_stepped(old, new, message):
    (side,) = explore(own(SMALL_MUL.replace(old, new)))._state["sides"]
    assert message in side["problems"][0]
    assert header(side)["lengths"]["row"] > 20


def test_a_run_too_long_to_follow_says_so_and_is_not_offered():
    state = explore("opf_ladder", bits=160)._state
    (side,) = state["sides"]
    assert ("follows at most 500,000" in side["problems"][0], "recording" in side) == (True, False)
    assert ("opf_ladder" in state["methods"], "opf_glv" in state["methods"]) == (True, False)


@pytest.mark.parametrize("name", ["glv_point_double", "glv_point_add"])
def test_a_point_operation_can_be_stepped_by_name_or_from_a_run(name):
    explorer = explore(name, bits=160)
    from_a_run = explore(sample_run(load(name, 160)))._state
    for state in (explorer._state, ask(explorer, "example", "random"), from_a_run):
        (side,) = state["sides"]
        assert ("error" in state.get("answer", ()), side["verdict"]) == (
            False,
            "the result is right",
        )
        assert header(side)


def test_bad_arguments_are_refused():
    for kernel, bits, message in [
        ("karatsub", None, "Did you mean"),
        (42, None, "Cannot explore this int"),
        ("rps", 33, "Choose bits from"),
        (load("rps", 64), 32, "already compiled"),
    ]:
        with pytest.raises(avrkit.InputError, match=message):
            explore(kernel, bits=bits)
