"""A user's kernel, however it comes, gets all that ours get."""

import subprocess

import pytest
from IPython.core.interactiveshell import InteractiveShell
from support import SMALL_MUL

import avrkit
from avrkit.builder import R0, R1, add, load, point, store
from avrkit.host import toolchain

IN_C = """\
#include <stdint.h>
void mul16(uint32_t *z, const uint16_t *a, const uint16_t *b) { *z = (uint32_t)*a * *b; }
"""
ADD16 = """\
movw r30, r22
movw r26, r20
ld r18, Z+
ld r0, X+
add r18, r0
ld r19, Z+
ld r0, X+
adc r19, r0
movw r30, r24
st Z+, r18
st Z+, r19
ret
"""


def byte_product(asm, n, *, padding=0):
    a, b, z = (point(asm, *each) for each in ("Xa", "Yb", "Zz"))
    asm.mul(*load(asm, "a", a.cells(n)), *load(asm, "b", b.cells(n)))
    for _ in range(padding):
        asm.clc()
    store(asm, z.cells(2), [R0, R1], keep=True)


def test_text_files_and_c_all_build(tmp_path):
    (tmp_path / "mine.S").write_text(f".global mine\nmine:\n{SMALL_MUL}")
    for source in (SMALL_MUL, tmp_path / "mine.S", str(tmp_path / "mine.S"), IN_C):
        kernel = avrkit.build(source, "mul", 16)
        assert kernel.run(300, 500).result == 150_000
        assert kernel.check().passed


def test_a_prebuilt_elf_runs_but_cannot_be_exported(tmp_path):
    (tmp_path / "k.c").write_text(IN_C + "int main(void) { return 0; }")
    gcc = toolchain.avr_gcc()
    command = [gcc.path, "-mmcu=atmega128", "-Os", "k.c", "-o", "k.elf"]
    subprocess.run(command, cwd=tmp_path, env=gcc.env or None, check=True)
    kernel = avrkit.build(tmp_path / "k.elf", "mul", 16, entry="mul16")
    assert kernel.check().passed
    assert "mul16:" in kernel.assembly
    with pytest.raises(avrkit.InputError, match="came as an ELF"):
        kernel.export(tmp_path / "out")


def test_a_copy_of_our_kernel_gets_the_same_figures(tmp_path):
    ours = avrkit.load("karatsuba", 96)
    copy = avrkit.build(ours.assembly, "mul", 96)
    assert copy.run(3, 5).cycles == ours.run(3, 5).cycles
    assert avrkit.rhombus(copy).to_svg().count("<circle") == avrkit.rhombus(ours).to_svg().count(
        "<circle"
    )
    for view in (avrkit.register_usage, avrkit.cycle_breakdown):
        assert "karatsuba, 96 bits" in view(copy).to_svg()
    exported = copy.export(tmp_path)[0]
    assert avrkit.build(exported, "mul", 96).run(3, 5).result == 15


def test_a_generator_with_options():
    plain, padded = (avrkit.build(byte_product, "mul", 8, padding=n) for n in (0, 3))
    assert padded.check().cycles == plain.check().cycles + 3


def test_a_model_is_the_contract():
    kernel = avrkit.build(ADD16, lambda x, y: (x + y) % 2**16, 16)
    assert kernel.check().passed
    assert kernel.run(0xFFFF, 3).result == 2
    # With no reduction the sum has three bytes, and this kernel stores two.
    report = avrkit.build(ADD16, lambda x, y: x + y, 16).check(raises=False)
    assert "z[2], which the kernel never stores" in str(report)


def test_a_generator_against_a_model():
    def double(asm, n):
        a, z = point(asm, "X", "a").cells(n), point(asm, "Z", "z").cells(n)
        total = load(asm, "a", a)
        add(asm, total, total)
        store(asm, z, total)

    assert avrkit.build(double, lambda a: 2 * a % 2**32, 32).check().passed


def test_a_kernel_that_never_returns_still_displays():
    kernel = avrkit.build("nop", "mul", 16)
    assert "does not return" in repr(kernel)
    assert "ran off the end" in kernel._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "options", "complaint"),
    [
        ((5,), {}, "Cannot build a int"),
        (("nowhere.S",), {}, "nowhere.S"),
        ((SMALL_MUL, "mult", 16), {}, "Did you mean 'mul'"),
        ((SMALL_MUL, "mul", 12), {}, "8, 16, 24, ..., 2048"),
        ((SMALL_MUL, "rsr_mul", 16), {}, "Choose bits from: 192"),
        ((SMALL_MUL, "mul", 16), {"u": 3}, "no mul parameter 'u'"),
        ((SMALL_MUL, lambda: 1, 16), {}, "takes 1 to 3 numbers"),
        ((SMALL_MUL, lambda a, b: a - b, 16), {}, "Reduce it with %"),
        ((SMALL_MUL, lambda a, b: a // b, 16), {}, "ZeroDivisionError"),
        ((SMALL_MUL, lambda a, b: a / 2, 16), {}, "is a float"),
        ((SMALL_MUL, lambda a, b: a, 16), {"result_bits": 12}, "multiple of 8"),
        ((print, "mul", 16), {}, "def my_kernel(asm, n)"),
    ],
)
def test_mistakes(arguments, options, complaint):
    with pytest.raises(avrkit.InputError) as caught:
        avrkit.build(*arguments, **options)
    assert complaint in str(caught.value)


def test_a_snippet_shows_each_step():
    done = avrkit.snippet(
        "add r16, r17\nadc r18, r1\nst X+, r16\npush r18", r16=200, r17=100, X=0x200
    )
    assert (done.registers[16], done.registers[18], done.memory[0x200]) == (44, 1, 44)
    assert (done.cycles, done.flags["C"]) == (6, 0)
    lines = repr(done).splitlines()
    assert lines[1].split() == [
        "1",
        "add",
        "r16,",
        "r17",
        "1",
        "r16",
        "=",
        "0x2c",
        "(44)",
        "1",
        "0",
    ]
    assert "[0x200] = 0x2c (44), X = 0x201" in lines[3]


def test_a_snippet_loops_loads_and_takes_a_carry():
    loop = "again: ld r0, Z+\nadc r16, r0\ndec r17\nbrne again"
    done = avrkit.snippet(loop, r17=100, Z=0x100, carry=True, memory={0x100: [2] * 100})
    assert (done.registers[16], done.cycles) == (201, 599)
    assert "the first 60 shown" in done._repr_html_()


@pytest.mark.parametrize(
    ("source", "state", "complaint"),
    [
        ("nop", {"r32": 1}, "no register 'r32'"),
        ("nop", {"r16": 256}, "only 8 fit"),
        ("nop", {"memory": {0: [1]}}, "not free RAM"),
        ("nop", {"memory": [1]}, "by their address"),
        ("ld r0, X", {}, "a snippet's RAM is 0x100 to 0xfff"),
        ("1: rjmp 1b", {}, "loop"),
    ],
)
def test_a_bad_snippet(source, state, complaint):
    with pytest.raises(avrkit.AvrkitError, match=complaint):
        avrkit.snippet(source, **state)


@pytest.fixture
def shell(tmp_path):
    shell = InteractiveShell(ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "avrkit")
    return shell


def test_the_magic_checks_and_keeps_the_kernel(shell):
    assert shell.run_cell_magic("avr", "mine --as mul --bits 16", SMALL_MUL).cycles == 41
    assert shell.user_ns["mine"].name == "mine"
    assert shell.run_cell_magic("avr", "--bits=16", IN_C).passed
    assert shell.run_cell_magic("avr", "r16=1 r17=0x10", "add r16, r17").registers[16] == 17
    shell.user_ns["total"] = lambda a, b: (a + b) % 2**16
    assert shell.run_cell_magic("avr", "--as total --bits 16 --max-cycles 30", ADD16).passed


def test_the_magic_raises_with_the_editors_line_numbers(shell):
    with pytest.raises(avrkit.CheckFailed, match="`mul r22, r21` at cell:18"):
        shell.run_cell_magic("avr", "mine --bits 16", SMALL_MUL.replace("clr r1\n", ""))
    assert shell.user_ns["mine"].run(2, 3).result == 6
    with pytest.raises(avrkit.BuildError, match="cell:3"):
        shell.run_cell_magic("avr", "mine --bits 16", "nop\nldi r1, 5\n")
    assert "mine" not in shell.user_ns


@pytest.mark.parametrize("line", ["--bit 16", "a b", "1a", "'", "--bits 16 bits=8", "--bits"])
def test_a_bad_first_line_shows_the_usage(shell, line):
    with pytest.raises(avrkit.InputError, match="%%avr NAME --as CONTRACT"):
        shell.run_cell_magic("avr", line, "ret")


def test_a_generator_in_a_notebook_has_steady_line_names(shell):
    shell.run_cell("def faulty(asm, n):\n    asm.emit('pop r0')\n    asm.emit('pop r0')")
    kernel = avrkit.build(shell.user_ns["faulty"], "mul", 8)
    assert "cell:2: `pop r0`" in str(kernel.check(raises=False))
