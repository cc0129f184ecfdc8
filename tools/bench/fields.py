"""Times the field generator from an empty cache, and tries the prover on its kernels."""

import os
import tempfile
from collections import Counter
from pathlib import Path
from runpy import run_path
from time import perf_counter

from field_table import KERNELS, NAMED

import avrkit

SEEDS = range(100, 108)
shapes = run_path(str(Path(__file__).parents[2] / "tests" / "prime_shapes.py"))
drawn = [shapes["random_prime"](shape, seed) for seed in SEEDS for shape in shapes["SHAPES"]]

with tempfile.TemporaryDirectory() as cache:
    os.environ["AVRKIT_CACHE"] = cache
    seconds, statuses = [], Counter[str]()
    for p in (*NAMED.values(), *drawn):
        for name in KERNELS:
            start = perf_counter()
            kernel = avrkit.load(name, modulus=p)
            seconds.append(perf_counter() - start)
            statuses[status := kernel.prove().status] += 1
            if status != "proved":
                print(f"{name} modulo {p:#x}: {status}", flush=True)
print(f"{len(NAMED) + len(drawn)} primes: {dict(statuses)}")
print(f"The slowest kernel took {max(seconds):.1f} s to plan, generate and build.")
