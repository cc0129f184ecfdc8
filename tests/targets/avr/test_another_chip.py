"""The toolchain takes every fact about the chip from its argument."""

from dataclasses import replace

import pytest

from avrkit.errors import BuildError
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.toolchain.build import build
from avrkit.targets.own.user_kernel import build_text

ATMEGA1280 = replace(ATMEGA128, name="atmega1280", label="ATmega1280", ram=range(0x200, 0x2200))


@pytest.mark.parametrize("chip", [ATMEGA128, ATMEGA1280], ids=lambda chip: chip.name)
def test_the_same_text_is_built_for_each_chip(chip):
    def words(program):
        assert program.chip is chip
        return memoryview(program.flash).cast("H").tolist()

    gnu = "#include <avr/io.h>\n.word RAMEND\n"
    assert words(build({"k.S": gnu}, chip)) == [chip.ram[-1]]
    assert words(build_text(f"nop\n{gnu}", "k.S", chip).program) == [0, chip.ram[-1]]
    atmel = ".dseg\nv: .byte 1\n.cseg\nnop\n.dw v, v >> 1, SRAM_SIZE, RAMEND"
    expected = [0, chip.ram.start, chip.ram.start // 2, len(chip.ram), chip.ram[-1]]
    assert words(build_text(atmel, "k.asm", chip).program) == expected


def test_advice_names_the_chip():
    with pytest.raises(BuildError, match="The atmega1280 does not have eijmp"):
        build_text("eijmp", "k.S", ATMEGA1280)
