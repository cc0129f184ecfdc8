"""On each kind of AVR, an export is right or does not build."""

import re

import pytest
from exports import binutil, complaints, gcc, status_of_main
from support import load

import avrkit

SP_IN_C = """
void f(char *z) { asm volatile("in r24, __SP_L__\\n\\tout __SP_L__, r24" ::: "r24"); *z = 0; }
"""
FRAME_IN_C = "void f(char *z) { volatile char t[40]; t[9] = 0; *z = t[9]; }"


def stack_pointer_writes(folder):
    """The I/O addresses that the kernel writes, in order, without the start-up code's."""
    listing = binutil(folder, "objdump", "-d", "kernel.o")
    return re.findall(r"\tout\t(0x\w+)", listing)


@pytest.mark.parametrize(
    ("name", "bits", "chip", "message"),
    [
        ("karatsuba", 64, "attiny85", "karatsuba needs the instruction mul"),
        ("c_schoolbook", 64, "attiny85", "needs the instruction mul"),
        ("p192_add", 192, "at90s8515", "needs the instruction movw"),
        ("p192_add", 192, "attiny40", "needs all 32 registers"),
        ("operand_scanning", 256, "atmega8", r"needs \d{5} bytes of flash"),
        ("p192_window", 192, "atmega168", r"needs \d{4} bytes of RAM \(\d+ of stack.* has 1024"),
    ],
)
def test_a_chip_that_lacks_something_stops_the_build(name, bits, chip, message, tmp_path):
    load(name, bits).export(tmp_path)
    assert re.search(f"#error .*{message}", complaints(tmp_path, chip, "-E", "-P"))


def test_a_kernel_without_products_needs_no_mul(tmp_path):
    load("p192_add").export(tmp_path)
    assert complaints(tmp_path, "attiny85") == ""


def test_external_ram_lifts_the_limit(tmp_path):
    load("rps", 2048).export(tmp_path)
    assert "has 512" in complaints(tmp_path, "atmega8515")
    assert complaints(tmp_path, "atmega8515", "-DAVRKIT_EXTERNAL_RAM") == ""


def test_the_deepest_stack_of_all_is_right_on_an_uno(tmp_path):
    load("p192_window").export(tmp_path)
    assert status_of_main(tmp_path, chip="atmega328p") == 0


@pytest.mark.parametrize("name", ["mont_kcm", "mont_sos"])
def test_our_kernels_set_sp_in_the_order_of_each_chip(name, tmp_path):
    source = load(name, 192).export(tmp_path)[0]
    for chip, order in ("atxmega128a1", ["0x3d", "0x3e"]), ("atmega32", ["0x3e", "0x3f", "0x3d"]):
        gcc(tmp_path, "-c", source, "-o", "kernel.o", chip=chip)
        assert stack_pointer_writes(tmp_path) == 2 * order
    # simavr has no XMEGA, but without interrupts its order is right on any AVR.
    assert status_of_main(tmp_path, "-D__AVR_XMEGA__") == 0


def test_only_code_that_sets_sp_by_hand_is_kept_off_an_xmega(tmp_path):
    by_hand = {load("mont_sos").assembly: True, "ret": False}
    for number, (text, is_refused) in enumerate(
        (by_hand | {SP_IN_C: True, FRAME_IN_C: False}).items()
    ):
        avrkit.build(text, "montgomery", 192).export(folder := tmp_path / str(number))
        assert ("need SPL first" in complaints(folder, "atxmega128a1")) == is_refused


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", avrkit.sizes())
def test_every_export_on_every_kind_of_chip(name, tmp_path):
    load(name).export(tmp_path, name="fe")
    for chip in ("atmega328p", "atmega2560"):
        assert status_of_main(tmp_path, chip=chip) == 0
    assert complaints(tmp_path, "atxmega128a1") == ""
    for source in tmp_path.glob("*.S"):
        gcc(tmp_path, "-c", source, "-o", "kernel.o", chip="atxmega128a1")
        assert re.fullmatch("(0x3d0x3e)*", "".join(stack_pointer_writes(tmp_path)))
    for chip in ("attiny85", "attiny40", "atmega8"):
        printed = complaints(tmp_path, chip)
        assert not printed or re.search('#error "fe needs|will not fit in region', printed)
