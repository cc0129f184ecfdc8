"""Marks a class of 200, with an empty build cache. Each submission is different."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import avrkit

CLASS_SIZE = 200
ASSIGNMENT = """\
contract = "mul"
bits = 192
seed = 7
marks = { correct = 5, convention = 2, constant_time = 1 }
cycles = [{ at_most = 4000, marks = 2 }]
"""
# Most pass, which takes longest. The rest are wrong, endless, or do not build.
CHANGES = [("", "")] * 7 + [("adc ", "add "), ("  ret", "1: rjmp 1b"), ("mul ", "mull ")]
METHODS = ("product_scanning", "karatsuba", "operand_caching")

with tempfile.TemporaryDirectory() as temporary:
    home = Path(temporary)
    (home / "task.toml").write_text(ASSIGNMENT)
    (home / "in").mkdir()
    sources = [avrkit.load(name, 192).assembly for name in METHODS]
    for n in range(CLASS_SIZE):
        text = sources[n % len(sources)].replace(*CHANGES[n % len(CHANGES)], 1)
        (home / f"in/student{n}.S").write_text(f"{text}\n.equ student, {n}\n")
    command = [sys.executable, "-m", "avrkit", "grade", "task.toml", "in", "-o", "marks.csv"]
    start = perf_counter()
    subprocess.run(command, cwd=home, env=os.environ | {"AVRKIT_CACHE": temporary}, check=True)
    print(f"{CLASS_SIZE} submissions of 192 bits: {perf_counter() - start:.0f} s")
