"""Choosing a field's shift, and its way of reducing a product, from the shape of the modulus.

Each *way*, a method at a shift, gives an outlook: a rough cost, or why it cannot be used. Those
near the lowest cost are generated, and the one with the fewest cycles is chosen. The code has no
branches, so its cycles are counted without running it.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

from avrkit.builder import Asm
from avrkit.spec.contracts import Contract
from avrkit.spec.fields import any_field
from avrkit.spec.named_contracts import make_contract
from avrkit.spec.numbers import Number
from avrkit.spec.primes import default_modulus
from avrkit.targets.avr.instructions import OPS

from . import by_blocks, by_digits, by_folding, tuned
from .job import Job, Outlook

Given = TypeVar("Given")
_CYCLES = {op.mnemonic: op.cycles for op in OPS}  # An alias, such as `clr`, takes one.


class Method(NamedTuple):
    name: str
    generate: Callable[[Asm, Job], None]
    outlook: Callable[[Job], Outlook]
    is_separate: bool = True  # Whether the whole product is formed first.


FOLD = Method("fold", by_folding.generate, by_folding.outlook)
BY_DIGITS = Method("Montgomery by digits", by_digits.generate, by_digits.outlook)
BY_BLOCKS = Method("Montgomery by blocks", by_blocks.generate, by_blocks.outlook)
MERGED = Method("fold merged into Karatsuba", tuned.merged_rsr, tuned.merged_rsr_outlook, False)
OPF = Method("Montgomery for an OPF", tuned.opf, tuned.opf_outlook, False)


class Way(NamedTuple):
    method: Method
    job: Job
    outlook: Outlook


def settle(bits: int, given: Mapping[str, Number]) -> dict[str, Number]:
    """The modulus and the shift. By default a prime with no shape, and the fastest shift."""
    modulus = given.get("modulus")
    shift = given.get("shift")
    field = any_field(bits, default_modulus(bits) if modulus is None else modulus, shift or 0)
    if shift is None:
        shifts = {each.job.shift for each in contenders(bits // 8, field.modulus, None)}
        shift = min(shifts) if len(shifts) == 1 else choose(bits // 8, field.modulus).job.shift
    return {"modulus": field.modulus, "shift": shift}


@lru_cache(maxsize=256)
def ways(n: int, p: int, shift: int | None = None) -> list[Way]:
    """All that are weighed, at that shift or at any."""
    if shift is not None:
        methods = FOLD, MERGED, BY_DIGITS, BY_BLOCKS, OPF
        return [_way(method, Job(n, p, shift)) for method in methods]
    half = 8 * (n // 2)
    pairs = [(FOLD, each) for each in sorted({0, half, by_folding.best_shift(n, p)})]
    pairs += [(MERGED, half), (BY_DIGITS, 8 * n), (BY_BLOCKS, 8 * n), (OPF, 8 * n)]
    return [_way(method, Job(n, p, each)) for method, each in pairs]


def _way(method: Method, job: Job) -> Way:
    return Way(method, job, method.outlook(job))


def choose(n: int, p: int, shift: int | None = None) -> Way:
    """The fastest for a multiplication. Of equals, the first."""
    close = contenders(n, p, shift)
    return close[0] if len(close) == 1 else min(close, key=cycles)


def contenders(n: int, p: int, shift: int | None) -> list[Way]:
    """Those whose estimates are so near the best that only their code can tell them apart."""
    estimates = {each: each.outlook.estimate for each in ways(n, p, shift)}
    possible = {each: cost for each, cost in estimates.items() if cost is not None}
    limit = 1.3 * min(filter(None, possible.values()), default=0) + 100
    return [each for each, cost in possible.items() if cost <= limit]


@lru_cache(maxsize=1024)
def cycles(way: Way, is_draft: bool = True) -> int:
    """Those of `field_mul` on the ATmega128, if it is made this way."""
    n, p, shift = way.job
    contract = make_contract("field_mul", 8 * n, modulus=p, shift=shift)
    return count_cycles(contract, way.method.generate, way.job, is_draft)


def count_cycles(
    contract: Contract, generate: Callable[[Asm, Given], None], given: Given, is_draft: bool = True
) -> int:
    """Those of a generator's kernel. A draft skips the slow search for better registers."""
    generate(asm := Asm(contract), given)
    if is_draft:
        asm.reassign_registers(False)
    listing, _ = asm.function(contract.name, lambda: None)
    lines = (line.split() for line in listing.splitlines() if line.startswith(" "))
    return sum(_CYCLES.get(words[0], 1) for words in lines if words[0][0] not in ".;")
