"""Reassigning the registers of straight-line code, to make its copies cheaper.

`movw` copies two bytes in one cycle, if they lie in an aligned pair on both sides. The pool chooses
each register without knowing what comes next, so when few are free they are seldom a pair. Here
the whole kernel is known. annealing.c searches for other numbers for the same values, and nothing
else changes: the instructions keep their order, their phases and their generator lines.
"""

import ctypes
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

from avrkit.host.cache import SEAL_BYTES, cached
from avrkit.host.native import load_native
from avrkit.targets.listing import Line

from .timetable import PAGE_BYTES, Timetable
from .values import Code, Step, is_straight, rewritten

# The search gets this many trials for each copy that is not yet a `movw`, up to a limit.
TRIALS_PER_COPY, MOST_TRIALS = 60_000, 2_000_000
_SOURCE = Path(__file__).with_name("annealing.c")


def reassigned(lines: Sequence[Line], registers: Collection[int]) -> list[Line]:
    """The same computation within `registers`, in no more cycles. Code that branches is kept."""
    if not is_straight(lines):
        return list(lines)
    code = Code(lines)
    groups = list(_grouped(code.steps))
    n_split = sum(len(group) == 2 and not _is_aligned(group) for group in groups)
    if trials := min(TRIALS_PER_COPY * n_split, MOST_TRIALS):
        timetable = Timetable(code, groups)
        usable = sum(1 << register for register in registers)
        timetable.assign(_annealed(timetable.pages(), usable, trials))
    return [line for group in groups for line in _lines(group)]


def _grouped(steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
    """Each step alone, except that two `mov`s that could be one `movw` come together."""
    t = 0
    while t < len(steps):
        is_pair = (
            [step.mnemonic for step in steps[t : t + 2]] == ["mov", "mov"]
            and steps[t].operands[0] is not steps[t + 1].operands[1]
            and not any(step.is_high_half for step in steps[t + 2 : t + 3])  # Of a later `movw`.
        )
        yield steps[t : t + 1 + is_pair]
        t += 1 + is_pair


def _is_aligned(copies: Sequence[Step]) -> bool:
    low, high = sorted([value.register for value in step.operands] for step in copies)
    return all(x % 2 == 0 and y == x + 1 for x, y in zip(low, high, strict=True))


def _lines(group: Sequence[Step]) -> list[Line]:
    if group[0].mnemonic != "mov":
        return [rewritten(group[0])]
    copies = [step for step in group if step.operands[0].register != step.operands[1].register]
    if len(copies) == 2 and _is_aligned(copies):
        low = min(copies, key=lambda step: step.operands[0].register)
        return [rewritten(low._replace(mnemonic="movw"))]
    return [rewritten(step) for step in copies]


def _annealed(pages: bytes, usable: int, trials: int) -> bytes:
    def search(work: Path) -> Path:
        best, copy = (ctypes.create_string_buffer(pages, len(pages)) for _ in range(2))
        n_pages = len(pages) // PAGE_BYTES
        _native().avrkit_anneal(best, copy, n_pages, ctypes.c_uint32(usable), trials)
        (work / "pages").write_bytes(best.raw)
        return work / "pages"

    ingredients = pages, usable, trials, _SOURCE.read_bytes()
    return cached(ingredients, ".registers", search).read_bytes()[:-SEAL_BYTES]


@cache
def _native() -> ctypes.CDLL:
    return load_native(_SOURCE)
