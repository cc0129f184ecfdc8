"""A user's sources for the MSP430, and short ways to build them."""

import pytest

import avrkit

F1611, F5529 = "msp430f1611", "msp430f5529"
MUL16 = """\
mov @r13, &MPY
mov @r14, &OP2
mov &RESLO, 0(r12)
mov &RESHI, 2(r12)
ret
"""


def build(source, contract="mul", bits=16, chip=F1611, **options):
    return avrkit.build(source, contract, bits, chip=chip, **options)


def multiplies(kernel):
    return kernel.run(0xBEEF, 0xCAFE).result == 0xBEEF * 0xCAFE


def refusal(source, **options):
    with pytest.raises(avrkit.AvrkitError) as caught:
        build(source, **options)
    return str(caught.value)
