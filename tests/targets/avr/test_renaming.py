"""`export(name=...)`: renamed exports link together, and still compute what they did."""

import re

import pytest
from exports import binutil, gcc, sources, status_of_main
from support import load

import avrkit

MUL8 = "movw r30, r22\nld r18, Z\nmovw r30, r20\nld r19, Z\nmul r18, r19\n"
STORE = "movw r30, r24\nst Z+, r0\nst Z, r1\nclr r1\nret\n"
OWN = {
    "no label": [MUL8 + STORE],
    "an instruction's name": [f".global mul\nmul: {MUL8}{STORE}"],
    "the new name as a label": [f".global f\nf: {MUL8}rjmp one\none: {STORE}"],
    "made by a macro": [
        f".macro start n\n.global f\\n\nf\\n:\n.endm\nstart 8\n{MUL8}{STORE}",
    ],
    "C with globals": [
        "unsigned last; unsigned helper(unsigned char a, unsigned char b) {\n"
        '  asm("mul %1, %2\\n\\tmovw %0, r0\\n\\tclr r1"\n'
        '      : "=r"(last) : "r"(a), "r"(b)); return last; }\n'
        "void mul(unsigned *z, char *a, char *b) { *z = helper(*a, *b); }"
    ],
    "several files": [f".global mul\nmul: {MUL8}jmp FINISH\n", f".global FINISH\nFINISH: {STORE}"],
}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


def both_pass(folder, one, two):
    """Whether the examples of both exports pass, in one program."""
    for name, kernel in {"one": one, "two": two}.items():
        paths = kernel.export(folder, name=name)
        assert all(re.match(rf"{name}[._]", path.name) for path in paths)
        paths[-1].write_text(paths[-1].read_text().replace("int main(", f"int {name}_test("))
    gcc(folder, *sources(folder), "-nostdlib", "-r", "-Wl,-d", "-o", "all.o")
    defined = binutil(folder, "nm", "-g", "--defined-only", "all.o").split()[2::3]
    assert {symbol.partition("_")[0] for symbol in defined if symbol[:2] != "__"} == {"one", "two"}
    (folder / "main.cpp").write_text(
        '#include "one.h"\n#include "two.h"\nextern "C" int one_test(), two_test();\n'
        "int main() { (void)one; (void)two; return one_test() | two_test(); }\n"
    )
    return status_of_main(folder, "main.cpp") == 0


@pytest.mark.parametrize(
    ("one", "two"),
    [
        (("karatsuba", 64, {}), ("karatsuba", 96, {})),
        slow(("opf_add", 160, {}), ("opf_add", 160, {"u": 40000})),
        (
            ("ladder_point_add", 160, {"field": "rolled"}),
            ("glv_point_add", 160, {"field": "rolled"}),
        ),
        slow(("opf_ladder", 160, {}), ("opf_glv", 160, {})),
        slow(("opf_ladder", 160, {}), ("opf_ladder", 192, {})),
    ],
)
def test_two_sizes_primes_or_curves_link_together(one, two, tmp_path):
    assert both_pass(tmp_path, *(load(name, bits, **more) for name, bits, more in (one, two)))


@pytest.mark.parametrize("kind", [*list(OWN)[3:], *(slow(kind) for kind in list(OWN)[:3])])
def test_ones_own_kernel_links_with_itself(kind, tmp_path):
    define = ["FINISH=finish"] * (len(OWN[kind]) > 1)
    kernel = avrkit.build(OWN[kind], "mul", 8, define=define)
    assert kernel.run(200, 200).correct
    assert both_pass(tmp_path, kernel, kernel)


@pytest.mark.parametrize(
    ("kernel", "name"),
    [("karatsuba_rps", "product"), ("rps", "mul"), slow("glv_point_add", "point_add")],
)
def test_a_name_that_the_source_uses_for_something_else(kernel, name, tmp_path):
    load(kernel).export(tmp_path, name=name)
    assert status_of_main(tmp_path) == 0


def test_a_symbol_that_cannot_be_followed_is_refused(tmp_path):
    start = ".macro start n\n.global f\\n\nf\\n:\n.endm\nstart 8\n"
    kernel = avrkit.build([f"{start}{MUL8}jmp g", f".global g\ng: {STORE}"], "mul", 8, entry="f8")
    with pytest.raises(avrkit.InputError, match="f8 cannot be renamed to one"):
        kernel.export(tmp_path, name="one")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["int", "class", "xor"], "keyword"),
        (["r0", "R31", "X", "zl"], "register"),
        (["../up", "a/b", "a\\b", "mul.S"], "path"),
        (["", "2x", "a b", "a-b", "é", "_start", "mul\n"], "no plain symbol"),
        (["x" * 65], "too long"),
        (["main", "memcpy", "PORTB", "uint8_t"], "already has a meaning"),
        (["a"], "variable"),
        ([5], "as text"),
    ],
)
def test_a_bad_name_writes_nothing(names, message, tmp_path):
    for name in names:
        with pytest.raises(avrkit.InputError, match=message):
            load("karatsuba", 64).export(tmp_path, name=name)
    assert not any(tmp_path.iterdir())
