"""Small kernels and shortcuts that many tests use."""

from functools import cache
from pathlib import Path

import avrkit
from avrkit.arith.signatures import make_contract
from avrkit.asm.builder import Asm
from avrkit.check.contract import contract_breaches
from avrkit.machine.build import build
from avrkit.machine.routine import Routine

CHECKOUT = Path(__file__).resolve().parents[1]

# z := a * b for two-byte operands. A test breaks it by replacing a line.
SMALL_MUL = """\
movw r30, r22
ldd r22, Z+0
ldd r23, Z+1
movw r30, r20
ldd r20, Z+0
ldd r21, Z+1
movw r30, r24
mul r22, r20
movw r18, r0
mul r23, r21
movw r24, r0
clr r27
mul r23, r20
add r19, r0
adc r24, r1
adc r25, r27 ; first
mul r22, r21
add r19, r0
adc r24, r1
adc r25, r27 ; second
st Z+, r18
st Z+, r19
st Z+, r24
st Z+, r25
clr r1
ret
"""

load = cache(avrkit.load)


def breaches(name, bits, effort=0.05, **parameters):
    """What the contract test finds wrong with a kernel. An effort of 1 takes about two seconds."""
    kernel = avrkit.load(name, bits, **parameters)
    trials = max(8, round(effort * 40_000_000 / (kernel._sample.cycles + 6000)))
    constant_time = kernel._kernel.constant_time
    return list(contract_breaches(kernel._routine, trials, constant_time=constant_time))


def assemble(text, bits=16, name="k.S"):
    """A routine that starts at the first line of `text`, which keeps its line numbers."""
    source = text if name.endswith(".c") else f".global k $ k: {text}\n"
    return Routine(build({name: source}), "k", make_contract("mul", bits))


def altered(old, new):
    assert SMALL_MUL.count(old) == 1
    return assemble(SMALL_MUL.replace(old, new))


def generate(generator, bits=16):
    contract = make_contract("mul", bits)
    asm = Asm(contract)
    generator(asm, bits // 8)
    return Routine(build({"k.s": asm.function("k", generator)[1]}), "k", contract)
