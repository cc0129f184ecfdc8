"""Small MSP430 kernels, written as a student would. A test breaks one by replacing a line."""

from functools import cache

import numpy as np

import avrkit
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

# For operands of four words, in C.
IN_C = """\
#include <msp430.h>
#include <stdint.h>

static __attribute__((noinline)) uint32_t times(uint16_t x, uint16_t y)
{
    MPY = x, OP2 = y;
    uint16_t low = RESLO;
    return (uint32_t)RESHI << 16 | low;
}

void mul(uint16_t *z, const uint16_t *a, const uint16_t *b)
{
    for (int i = 0; i < 4; i++) {
        uint32_t sum = 0;
        for (int j = 0; j < 4; j++) {
            sum += times(a[i], b[j]) + (i ? z[i + j] : 0);
            z[i + j] = sum, sum >>= 16;
        }
        z[i + 4] = sum;
    }
}
"""


def own(text, contract="mul", chip=F1611, **parameters):
    """As a user builds it. The first line of `text` is line 2 of the cell."""
    return avrkit.build(f".global f\nf: {text}", contract, 32, chip=chip, **parameters)


@cache
def assemble(text, chip=MSP430F1611, bits=32):
    """As a routine that should multiply. The first line of `text` is line 2 of f.S."""
    program = build({"f.S": f".global f\nf: {text}\n"}, chip)
    return Msp430Routine(program, "f", make_contract("mul", bits))


def of_words(words, chip=MSP430F1611, bits=32):
    """The same from machine code, which needs no assembler."""
    base = assemble("ret", chip, bits)
    flash = bytes(chip.flash.start) + np.array(words, "<u2").tobytes()
    return Msp430Routine(base.program.with_flash(flash), "f", base.contract)
