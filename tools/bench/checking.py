"""Times a first verdict, and counts the broken kernels that the check catches."""

import os
import tempfile
from time import perf_counter

from mutation import carry_mutants, is_caught

import avrkit
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.verify.check.verdicts import prove

NAMES = ("product_scanning", "karatsuba", "p192_rsr_mul")
SEEDS = 10

with tempfile.TemporaryDirectory() as cache:
    os.environ["AVRKIT_CACHE"] = cache
    avrkit.build("ret", "mul", 8).check(raises=False)  # Imports, and what is compiled only once.
    for name, bits in (("product_scanning", 32), ("product_scanning", 192), ("karatsuba", 192)):
        source = avrkit.load(name, bits).assembly
        start = perf_counter()
        avrkit.build(source, "mul", bits).check()
        print(f"build and check {name} at {bits} bits, from text: {perf_counter() - start:.2f} s")

    for name in NAMES:
        routine = avrkit.load(name, 192).internals.routine
        assert isinstance(routine, AvrRoutine)
        mutants = dict(carry_mutants(routine))
        catches = {
            pc: sum(is_caught(m, seed) for seed in range(SEEDS)) for pc, m in mutants.items()
        }
        always = sum(count == SEEDS for count in catches.values())
        print(f"{name}: {always} of {len(mutants)} mutants caught with each of {SEEDS} seeds")
        for pc in (pc for pc, count in catches.items() if count < SEEDS):
            status = prove(mutants[pc], 120).status
            place = f"`{routine.program.instruction(pc)}` in {', '.join(routine.program.phase(pc))}"
            print(f"  without {place}: caught with {catches[pc]} seeds; {status}")
