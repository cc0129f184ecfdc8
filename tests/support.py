"""Small kernels and shortcuts that many tests use."""

from functools import cache
from pathlib import Path

import pytest

import avrkit
from avrkit.analysis.arithmetic.products import products
from avrkit.analysis.secrets.leakage import leaks
from avrkit.machine.routine import MAX_CYCLES
from avrkit.machine.taint import follow_secrets
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.toolchain.build import build
from avrkit.verify.check.survey import WORK, survey
from avrkit.verify.check.trials import CALL_CYCLES, trials
from avrkit.verify.check.verdicts import examine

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


def case(*values, is_quick):
    """One case of a sweep. Unless it is among the quick ones, only `./run test-all` runs it."""
    return pytest.param(*values, marks=() if is_quick else pytest.mark.exhaustive)


def breaches(name, bits, effort=0.05, **parameters):
    """What the check finds wrong with a kernel. An effort of 1 takes about two seconds."""
    kernel = avrkit.load(name, bits, **parameters)
    rounds = max(4, round(effort * WORK / (kernel.internals.sample.cycles + CALL_CYCLES)))
    return contract_breaches(kernel.internals.routine, rounds, kernel.internals.entry.constant_time)


def _effort(routine, rounds):
    """Enough for this many calls of each of the four endless kinds."""
    cycles = next(trials(routine, 0)).on(routine, MAX_CYCLES).cycles
    return 4 * rounds * (cycles + CALL_CYCLES) / WORK


def contract_breaches(routine, rounds, constant_time=True):
    problems = examine(routine, effort=_effort(routine, rounds)).problems
    if not constant_time:
        del problems["constant_time"]
    return [sentence for sentences in problems.values() for sentence in sentences or ()]


def is_ever_wrong(routine, rounds):
    try:
        found = survey(routine, 0, _effort(routine, rounds), MAX_CYCLES, is_brief=True)
    except avrkit.KernelFault:
        return True
    return bool(found.wrong or found.fault)


def assemble(text, bits=16, name="k.S"):
    """A routine that starts at the first line of `text`, which keeps its line numbers."""
    source = text if name.endswith(".c") else f".global k $ k: {text}\n"
    return AvrRoutine(build({name: source}), "k", make_contract("mul", bits))


def edited(*changes):
    """SMALL_MUL, with each old text replaced by the new one after it."""
    source = SMALL_MUL
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


def altered(old, new):
    return assemble(edited(old, new))


def report_on(*changes, **options):
    return avrkit.build(edited(*changes), "mul", 16).check(raises=False, **options)


def failed(report):
    return {topic for topic, holds in report.verdicts.items() if holds is False}


def problems(source, contract="mul", bits=16, effort=0.1):
    """Each failed topic's sentences as one text, from a check that is shorter than a user's."""
    found = examine(avrkit.build(source, contract, bits).internals.routine, effort=effort).problems
    return {topic: " ".join(sentences) for topic, sentences in found.items() if sentences}


def generate(generator, bits=16):
    contract = make_contract("mul", bits)
    asm = Asm(contract)
    generator(asm, bits // 8)
    return AvrRoutine(build({"k.s": asm.function("k", generator)[1]}), "k", contract)


def products_of(call):
    return products(call.events, call.routine.random_runs())


def leaks_of(call):
    return leaks(follow_secrets(call))
