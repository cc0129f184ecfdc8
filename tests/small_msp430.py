"""Small MSP430 kernels, written as a student would. A test breaks one by replacing a line."""

from functools import cache

import numpy as np

from avrkit.spec.named_contracts import make_contract
from avrkit.targets.msp430.chips import MSP430F1611
from avrkit.targets.msp430.routine import Msp430Routine
from avrkit.targets.msp430.toolchain.build import build

F1611, F5529 = "msp430f1611", "msp430f5529"

# z := a * b for operands of two words, by columns.
COLUMNS = """\
mov @r13, &MPY
mov @r14, &OP2
mov &RESLO, 0(r12)
mov &RESHI, &RESLO
clr &RESHI
mov @r13+, &MAC
mov 2(r14), &OP2
mov @r13, &MAC
mov @r14+, &OP2
mov &SUMEXT, r15
mov &RESLO, 2(r12)
mov &RESHI, &RESLO
mov r15, &RESHI
mov @r14, &OP2
mov &RESLO, 4(r12)
mov &RESHI, 6(r12)
ret
"""

# The same, by rows.
ROWS = """\
push r10
mov @r13+, &MPY
mov @r14, &OP2
mov &RESLO, 0(r12)
mov &RESHI, r10
mov 2(r14), &OP2
add &RESLO, r10
mov &RESHI, r11
adc r11 ; first
mov @r13, &MPY
mov @r14+, &OP2
add &RESLO, r10
addc &RESHI, r11
mov @r14, &OP2
mov &RESHI, r15
adc r15 ; second
add &RESLO, r11
adc r15 ; third
mov r10, 2(r12)
mov r11, 4(r12)
mov r15, 6(r12)
pop r10
ret
"""

# The same, by one product of the MSP430F5529's multiplier.
WIDE = """\
mov @r13+, &MPY32L
mov @r13, &MPY32H
mov @r14+, &OP2L
mov @r14, &OP2H
mov &RES0, 0(r12)
mov &RES1, 2(r12)
mov &RES2, 4(r12)
mov &RES3, 6(r12)
ret
"""


@cache
def assemble(text, chip=MSP430F1611, bits=32):
    """As a routine that should multiply. The first line of `text` is line 2 of f.S."""
    program = build({"f.S": f".global f\n{'f: ' + text}\n"}, chip)
    return Msp430Routine(program, "f", make_contract("mul", bits))


def of_words(words, chip=MSP430F1611, bits=32):
    """The same from machine code, which needs no assembler."""
    base = assemble("ret", chip, bits)
    flash = bytes(chip.flash.start) + np.array(words, "<u2").tobytes()
    return Msp430Routine(base.program.with_flash(flash), "f", base.contract)
