"""Times the proof of every kernel that is claimed to be proved, and of some that branch."""

from pathlib import Path
from runpy import run_path
from time import perf_counter

from proved import claims

import avrkit

for claim in claims():
    kernel = claim.load()
    start = perf_counter()
    status = kernel.prove().status
    print(f"{claim}: {status} in {perf_counter() - start:.1f} s")

branching = run_path(str(Path(__file__).parents[2] / "tests" / "branching_karatsuba.py"))
for manner in branching["MANNERS"]:
    own = avrkit.build(branching["branching_karatsuba"](192, manner), "mul", 192)
    start = perf_counter()
    proof = own.prove(variable_time=True)
    seconds = perf_counter() - start
    print(f"{manner} Karatsuba, {proof.branches} branches: {proof.status} in {seconds:.1f} s")
