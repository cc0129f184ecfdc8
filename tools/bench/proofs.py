"""Times the proof of every kernel that is claimed to be proved."""

import json
from importlib.resources import files
from time import perf_counter

import avrkit

PROVED = json.loads(files("avrkit.data").joinpath("proved.json").read_text(encoding="utf-8"))

for name, sizes in PROVED.items():
    for bits in sizes:
        kernel = avrkit.load(name, bits)
        start = perf_counter()
        status = kernel.prove().status
        print(f"{name} at {bits} bits: {status} in {perf_counter() - start:.1f} s")
