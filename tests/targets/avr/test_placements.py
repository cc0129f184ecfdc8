"""Routines that are not called with pointers as C passes them: `at` and `by_value`."""

import json

import pytest
from support import edited, failed

import avrkit
from avrkit.cli.main import main
from avrkit.course.magic import run_cell

# r5:r4:r3:r2 := r17:r16 * r23:r22, in the manner of an application note.
IN_REGISTERS = """\
clr r6
mul r17, r23
movw r4, r0
mul r16, r22
movw r2, r0
mul r17, r22
add r3, r0
adc r4, r1
adc r5, r6
mul r16, r23
add r3, r0
adc r4, r1
adc r5, r6 ; last
ret
"""
REGISTERS = {"a": "r17:r16", "b": "r23:r22", "z": "r5:r4:r3:r2"}
AT_ADDRESSES = """\
.section .bss
first: .skip 2
second: .skip 2
product: .skip 4
.text
lds r16, first $ lds r17, first + 1 $ lds r22, second $ lds r23, second + 1
""" + IN_REGISTERS.replace(
    "ret", "sts product, r2 $ sts product + 1, r3 $ sts product + 2, r4 $ sts product + 3, r5 $ ret"
)
ADDRESSES = {"a": "first", "b": "second", "z": "product"}
ATMEL = """\
.equ Factor = $0300
.equ Other = $0301
.equ Answer = $0310
lds r16, factor
lds r17, other
mul r16, r17
sts answer, r0
sts answer + 1, r1
ret
"""
THROUGH_XYZ = "ld r16, X+ $ ld r17, X $ ld r22, Y+ $ ld r23, Y\n" + IN_REGISTERS.replace(
    "ret", "st Z+, r2 $ st Z+, r3 $ st Z+, r4 $ st Z, r5 $ ret"
)
BY_VALUE = "unsigned long times(unsigned a, unsigned b) { return (unsigned long)a * b; }"
WITH_LENGTH = """
void add(unsigned char *z, const unsigned char *a, const unsigned char *b, LENGTH n) {
    for (unsigned carry = 0; n--; carry >>= 8) *z++ = carry += *a++ + *b++;
}"""


def build(source, at=None, contract="mul", bits=16, **options):
    return avrkit.build(source, contract, bits, at=at, **options)


def add32(a, b):
    return (a + b) % 2**32


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (IN_REGISTERS, {"at": REGISTERS}),
        (IN_REGISTERS, {"at": "a = R17:R16, b=r23:r22 z=r5-r2"}),
        (AT_ADDRESSES, {"at": ADDRESSES}),
        (AT_ADDRESSES, {"at": ["a=0x100", "b=first+2", "z=$104"]}),
        (ATMEL, {"at": "a=factor b=OTHER z=Answer", "bits": 8}),
        (THROUGH_XYZ, {"at": "a=X b=[y] z=[r31:r30]"}),
        (BY_VALUE, {"by_value": True}),
        ("mul r24, r22 $ movw r24, r0 $ clr r1 $ ret", {"by_value": True, "bits": 8}),
        (
            "mul r16, r17 $ mov r16, r1 $ mov r17, r0 $ ret",
            {"at": "a=r16 b=r17 z=r16:r17", "bits": 8},
        ),
        (
            "mul r16, r17 $ movw r30, r24 $ st Z+, r0 $ st Z, r1 $ ret",
            {"at": "a=r16 b=r17", "bits": 8},
        ),
    ],
)
def test_it_passes_and_is_proved_where_it_is_placed(source, options):
    kernel = build(source, **options)
    assert kernel.run(0xFE, 0xFD).result == 0xFE * 0xFD
    assert "proved for all" in str(kernel.check())


def test_z_may_replace_an_operand_in_memory_and_no_other_may_be_written():
    text = "lds r0, 0x200 $ lds r16, 0x201 $ add r0, r16 $ sts 0x200, r0 $ ret"
    how = {"contract": lambda a, b: (a + b) % 256, "bits": 8}
    assert build(text, "a=0x200 b=0x201 z=0x200", **how).check().passed
    assert "read-only" in str(build(text, "a=0x200 b=0x201 z=0x202", **how).check(raises=False))


def test_the_report_lists_the_registers_that_change():
    report = build(IN_REGISTERS, REGISTERS).check()
    assert "C's is not required. It changes r0, r1, r2, r3, r4, r5, r6\n" in str(report)
    kept = build("push r6\n" + IN_REGISTERS.replace("ret", "pop r6\nret"), REGISTERS)
    assert "r4, r5\n" in str(kept.check())
    assert "registers restored" not in str(kept.prove())


@pytest.mark.parametrize(
    ("old", "new", "topics", "words"),
    [
        ("adc r5, r6 ; last", "", {"result"}, "z[3], in r5: `adc r5, r6` at cell:9"),
        ("clr r6", "", {"result", "unset"}, "reads r6, which the kernel has not set"),
        ("ret", "sbrc r16, 0\nnop\nret", {"constant_time"}, "depends on a"),
        ("ret", "sei\nret", {"convention"}, "enables interrupts"),
    ],
)
def test_all_else_is_still_required(old, new, topics, words):
    kernel = build(IN_REGISTERS.replace(old, new), REGISTERS)
    report = kernel.check(raises=False)
    assert (failed(report), words in str(report)) == (topics, True), str(report)
    assert not kernel.prove()


def test_registers_in_the_wrong_order_are_recognised():
    report = build(IN_REGISTERS, REGISTERS | {"z": "r2:r3:r4:r5"}).check(raises=False)
    assert "list the most significant register first" in str(report)


def test_by_value_keeps_the_convention_of_c():
    kernel = build("mul r24, r22 $ movw r24, r0 $ ret", by_value=True, bits=8)
    assert failed(kernel.check(raises=False)) == {"convention"}


def test_an_operand_by_value_is_widened_to_its_type():
    source = "unsigned long half(unsigned long a) { return a >> 1; }"
    assert build(source, contract=lambda a: a >> 1, bits=24, by_value=True).check().passed


def test_a_result_in_static_data_may_not_rely_on_its_being_zero():
    lazy = AT_ADDRESSES.replace("clr r6", "lds r6, product + 3")
    assert "a byte of z" in str(build(lazy, ADDRESSES).check(raises=False))


def test_what_is_left_in_z_is_no_waste():
    assert build(IN_REGISTERS, REGISTERS).waste().cycles == 0


@pytest.mark.parametrize(
    ("source", "how", "options"),
    [
        (IN_REGISTERS, {}, "--at a=r17:r16 --at b=r23:r22 --at z=r5:r4:r3:r2"),
        (IN_REGISTERS, {"bits": 192}, "--bits 16 --at a=r17:r16 --at b=r23:r22 --at z=r5:r4:r3:r2"),
        (AT_ADDRESSES, {}, "--at a=first --at b=second --at z=product"),
        (ATMEL, {"bits": 8}, "--at a=Factor --at b=Other --at z=Answer"),
        (THROUGH_XYZ, {}, "--at z=Z --at a=Y --at b=X"),
        (BY_VALUE, {}, "--by-value"),
        (
            edited("r30, r22", "r30, r24", "movw r30, r20", "movw r26, r20\nmovw r30, r22")
            .replace("ldd r22, Z+0\nldd r23, Z+1", "ld r18, Z+\nld r19, Z")
            .replace("movw r30, r24\nmul", "movw r22, r18\nmovw r30, r26\nmul"),
            {},
            "--at z=[r21:r20] --at a=[r25:r24] --at b=[r23:r22]",
        ),
        (WITH_LENGTH.replace("LENGTH", "char"), {"contract": add32, "bits": 32}, "--at r18=4"),
        (WITH_LENGTH.replace("LENGTH", "int"), {"contract": add32, "bits": 32}, "--at r19:r18=4"),
    ],
)
def test_another_convention_is_recognised(source, how, options):
    assert f"It is right with `{options}`." in str(build(source, **how).check(raises=False))


def test_a_wrong_routine_in_registers_gets_advice_but_no_promise():
    text = str(build(IN_REGISTERS.replace("adc r4", "add r4")).check(raises=False))
    assert "never reads its buffers" in text
    assert "It is right with" not in text


@pytest.mark.parametrize(
    "source",
    ["ret", edited("clr r27", "mov r27, r18", "movw r18, r0", "movw r26, r0\nmov r19, r27")],
)
def test_an_unfinished_kernel_is_not_sent_to_another_convention(source):
    assert "--at" not in str(build(source).check(raises=False))


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"at": "a"}, "no NAME=PLACE"),
        ({"at": "a=r17:r16 a=r3:r2"}, "placed twice"),
        ({"at": "c=r16"}, "no argument to place 'c'"),
        ({"at": "a=r32:r31"}, "r0 to r31"),
        ({"at": "a=r16:r16"}, "a register twice"),
        ({"at": "a=r16"}, "2 bytes at 16 bits, but is given 1 register"),
        ({"at": "a=r25:r24"}, "r24 cannot hold both the address of z and a"),
        ({"at": REGISTERS | {"r16": 1}}, "cannot hold both a preset value and a"),
        ({"at": "r18=256"}, "only 8 fit"),
        ({"at": "a=[r16]"}, "no pointer"),
        ({"at": "a=frist"}, "Did you mean 'first'"),
        ({"at": "a=0x20"}, "must lie in the ATmega128's RAM"),
        ({"at": "a=0x200 b=0x201"}, "b overlaps a"),
        ({"at": 7}, "as a table"),
        ({"by_value": True, "bits": 64}, "longest integer has 64"),
    ],
)
def test_a_place_that_makes_no_sense_is_refused(how, message):
    with pytest.raises(avrkit.InputError, match=message):
        build(AT_ADDRESSES, **how)


def test_the_commands_take_the_same_options(tmp_path, capsys):
    (file := tmp_path / "times.S").write_text(IN_REGISTERS)
    options = [str(file), "--as", "mul", "--bits", "16", "--json"]
    options += [word for pair in REGISTERS.items() for word in ("--at", "=".join(pair))]
    assert main(["check", *options]) == 0
    assert json.loads(capsys.readouterr().out)["changed"] == [f"r{n}" for n in range(7)]
    assert main(["prove", *options]) == 0
    assert main(["prove", "karatsuba", "--by-value"]) == 2


def test_the_magic_takes_them_too():
    names = {}
    line = "mine --as mul --bits 16 --at a=r17:r16 --at b=r23:r22 --at z=r5:r4:r3:r2"
    assert run_cell(line, IN_REGISTERS, names).passed
    assert run_cell("mine --bits 16 --by-value", BY_VALUE, names).passed
    assert names["mine"].run(300, 300).result == 90_000
