"""Exports with real start-up code, on simavr's own model of each chip, against our bare core."""

import ctypes
from functools import cache
from pathlib import Path

import pytest
from support import case

import avrkit
from avrkit.host import programs, toolchain
from avrkit.host.native import load_native
from avrkit.host.toolchain import simavr
from avrkit.machine.elf import Elf
from avrkit.targets.avr.chips import CHIPS
from avrkit.targets.avr.toolchain.build import CODE_FLAGS

OTHERS = ("atmega328p", "atmega2560")
# A call and a jump through a pointer, which are `eicall` and `eijmp` on the ATmega2560.
THROUGH_POINTERS = """
#include <stdint.h>
static uint16_t product(uint8_t a, uint8_t b) { return a * b; }
static uint16_t (*volatile inner)(uint8_t, uint8_t) = product;
static uint16_t swapped(uint8_t a, uint8_t b) { return inner(b, a); }
static uint16_t (*volatile outer)(uint8_t, uint8_t) = swapped;
void mul8(uint8_t *z, const uint8_t *a, const uint8_t *b) { *(uint16_t *)z = outer(*a, *b); }
"""


class Measured(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_uint64) for name in ("cycles", "stack_bytes", "returned")),
        *((name, ctypes.c_uint64) for name in ("ram_start", "ram_end", "flash_bytes")),
        ("z", ctypes.c_uint8 * 512),
        ("on_entry", ctypes.c_uint8 * 0x2200),
    )


@cache
def model():
    return load_native(Path(__file__).with_name("whole_chip.c"), simavr())


def on_the_whole_chip(kernel, chip, folder):
    sources = [path for path in kernel.export(folder) if path.suffix in (".S", ".c")]
    gcc = toolchain.avr_gcc()
    for command in (
        [gcc.path, f"-mmcu={chip}", *CODE_FLAGS, *sources, "-o", "p.elf"],
        [gcc.path.with_name("avr-objcopy"), "-O", "binary", "p.elf", "p.bin"],
    ):
        done = programs.run(command, cwd=folder, env=gcc.env)
        assert done.returncode == 0, done.stderr
    flash, symbols = (folder / "p.bin").read_bytes(), Elf((folder / "p.elf").read_bytes()).symbols
    places, found = (symbols[kernel.name], symbols["_exit"]), Measured()
    z_bytes = kernel.internals.contract.result.n_bytes
    assert model().measure(chip.encode(), flash, len(flash), *places, z_bytes, ctypes.byref(found))
    return found.cycles, found.stack_bytes, int.from_bytes(found.z[:z_bytes], "little"), found


def operands_passed(routine, data):
    for operand, low in zip(routine.contract.operands, range(22, 8, -2), strict=False):
        address = int.from_bytes(data[low : low + 2], "little")
        yield int.from_bytes(data[address : address + operand.n_bytes], "little")


def require_agreement(kernel, folder):
    *figures, found = on_the_whole_chip(kernel, kernel.chip, folder)
    routine, chip = kernel.internals.routine, CHIPS[kernel.chip]
    ours = routine.call(list(operands_passed(routine, found.on_entry)))
    assert ours.is_right
    assert figures == [ours.cycles, ours.stack_bytes, ours.result]
    assert found.returned == 0
    assert range(found.ram_start, found.ram_end + 1) == chip.ram
    assert found.flash_bytes == chip.flash_bytes


@pytest.mark.parametrize("chip", OTHERS)
def test_a_recursive_kernel_takes_the_same_cycles_and_stack(chip, tmp_path):
    require_agreement(avrkit.load("karatsuba_rps", 1024, chip=chip), tmp_path)


@pytest.mark.parametrize("chip", [case(chip, is_quick=chip == "atmega2560") for chip in CHIPS])
def test_so_does_c_with_function_pointers(chip, tmp_path):
    kernel = avrkit.build(THROUGH_POINTERS, "mul", 8, chip=chip)
    indirect = {"eicall", "eijmp"} if chip == "atmega2560" else {"icall", "ijmp"}
    assert indirect <= kernel.run(3, 5).instructions.keys()
    require_agreement(kernel, tmp_path)


def test_the_wrong_chip_is_noticed(tmp_path):
    kernel = avrkit.load("karatsuba_rps", 1024, chip="atmega328p")
    cycles, stack_bytes, _, _ = on_the_whole_chip(kernel, "atmega2560", tmp_path)
    assert cycles > kernel.internals.sample.cycles
    assert stack_bytes > kernel.internals.sample.stack_bytes


@pytest.mark.exhaustive
@pytest.mark.parametrize("chip", OTHERS)
@pytest.mark.parametrize("name", avrkit.sizes())
def test_every_kernel_at_the_largest_size_that_fits(name, chip, tmp_path):
    if name not in (fitting := avrkit.sizes(chip=chip)):
        pytest.skip("no size fits")
    require_agreement(avrkit.load(name, fitting[name][-1], chip=chip), tmp_path)


@pytest.mark.exhaustive
def test_the_sizes_listed_are_those_that_load():
    fitting = avrkit.sizes(chip="atmega328p")
    for name, sizes in avrkit.sizes().items():
        for bits in sizes:
            if bits in fitting.get(name, ()):
                assert avrkit.load(name, bits, chip="atmega328p").internals.sample.is_right
            else:
                with pytest.raises(avrkit.BuildError, match="but the ATmega328P has"):
                    avrkit.load(name, bits, chip="atmega328p")
