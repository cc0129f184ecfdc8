"""`fold`: a sum of numbers, reduced modulo a prime of special form. fold_plan.py has the method."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import carry_mask, cleared, double
from avrkit.targets.avr.builder.column_sum import ColumnSum
from avrkit.targets.avr.builder.fold_plan import (
    TopFirst,
    TwoFolds,
    cheapest_digits,
    constants,
    plan_fold,
    signed_digits,
    spread,
)
from avrkit.targets.avr.builder.memory import Byte, Cell, Pushed, buffer_of, bytes_of, release
from avrkit.targets.avr.builder.misuse import misuse, shown
from avrkit.targets.avr.builder.registers import R0, R1, Reg, listed
from avrkit.targets.avr.builder.value_cache import ValueCache
from avrkit.targets.avr.builder.words import Bounds, Entry, Value, byte_length

_FEWEST_REGISTERS = 7


@dataclass(frozen=True)
class Term:
    """times * number * 256^at, for `fold`. Either of `times` and `at` may be negative.

    `cells`, if given, has a cell for each byte, where a register may wait if others run short.
    """

    number: Sequence[Byte]
    times: int = 1
    at: int = 0
    cells: Sequence[Cell] = ()


def fold(asm: Asm, z: Sequence[Cell], modulus: int, *terms: Sequence[Byte] | Term) -> None:
    """z := the sum of the terms (mod modulus), for any values of their bytes. Changes C, r0 and r1.

    z is congruent, but may be the modulus or more. A term is a number of any length, in cells or
    registers, or a `Term`. Its registers are used up.

    256^len(z) mod modulus must be well below 256^len(z), as it is for 2^k - c and for NIST's
    primes. It needs `asm.zero` and 7 or more free registers, and moves the pointers as it needs.
    """
    cells = buffer_of("z", z)
    if not isinstance(modulus, Integral) or modulus % 2 == 0 or not 1 < modulus < 256 ** len(z):
        given = "that one" if isinstance(modulus, Integral) else shown(modulus)
        raise misuse(
            f"fold needs an odd modulus that fits z's {len(z)} bytes, not {given}; "
            "write fold(asm, z, modulus, number)."
        )
    places = _places(asm, terms)
    n, p = len(cells), int(modulus)
    weights: dict[Byte, int] = defaultdict(int)  # A byte with several places is added only once.
    for byte, times, at in places:
        weights[byte] += times * (256**at if 0 <= at < n else pow(256, at, p))
    digits = {byte: cheapest_digits(weight, n, p) for byte, weight in weights.items()}
    release(asm, [byte for byte in digits if not digits[byte]])
    homes = _homes(terms)
    if (free := asm.pool.free_registers) < (1 if homes else _FEWEST_REGISTERS):
        raise misuse(
            f"fold needs {_FEWEST_REGISTERS} free registers, but has {free}. Store a part of a "
            "term, or give karatsuba or square a smaller `keep`. Taken are: "
            f"{listed(asm.pool.held())}."
        )

    cache = ValueCache(asm, cells[0])
    entries: list[Entry] = []
    for byte in filter(digits.get, digits):
        entries += spread(cache.value(byte, homes.get(byte)), digits[byte])
    match plan_fold(entries, n, p):
        case TopFirst() as plan:
            _fold_top_first(cache, cells, entries, plan)
        case TwoFolds() as folds:
            _fold_twice(cache, cells, entries, folds)
        case None:
            raise misuse(
                f"fold needs 2^{8 * n} mod p to be small, but it has {(256**n % p).bit_length()} "
                "bits, which leaves no room for the carry. For such a modulus, use Montgomery's "
                "reduction."
            )
    cache.close()


def _places(asm: Asm, terms: Sequence[Sequence[Byte] | Term]) -> list[tuple[Byte, int, int]]:
    """Each byte of the terms, with its multiple and its column."""
    if not terms:
        raise misuse("fold has nothing to add up; write fold(asm, z, modulus, number).")
    places: list[tuple[Byte, int, int]] = []
    for given in terms:
        term = given if isinstance(given, Term) else Term(given)
        if not (isinstance(term.times, Integral) and isinstance(term.at, Integral)):
            raise misuse("A Term's `times` and `at` are whole numbers; give the bytes first.")
        for at, byte in enumerate(bytes_of("A term", term.number), int(term.at)):
            if isinstance(byte, Pushed) or byte in (R0, R1):
                raise misuse(f"fold cannot read {byte.name} from the stack, r0 or r1; load it.")
            if isinstance(byte, Reg):
                asm.pool.check(byte)
            if byte is not asm.zero:
                places.append((byte, int(term.times), at))
    return places


def _homes(terms: Sequence[Sequence[Byte] | Term]) -> dict[Byte, Cell]:
    """The cell in which each register may wait."""
    homes: dict[Byte, Cell] = {}
    for term in terms:
        if isinstance(term, Term) and term.cells:
            if len(cells := buffer_of("A Term's cells", term.cells)) != len(term.number):
                raise misuse("A Term's `cells` has one for each of its bytes; make them equal.")
            homes |= {x: y for x, y in zip(term.number, cells, strict=True) if isinstance(x, Reg)}
    return homes


def _fold_top_first(cache: ValueCache, z: list[Cell], entries: list[Entry], plan: TopFirst) -> None:
    asm, n = cache.asm, len(z)
    result = ColumnSum(cache, 0, n, Bounds(0, 0), is_kept=False)  # The plan shows that it fits.
    result.include(entry for entry in entries if entry.column < plan.start)
    with asm.phase("top first"):
        top = ColumnSum(cache, plan.start, n, Bounds(0, plan.most).above(n - plan.start))
        top.include(entry for entry in entries if entry.column >= plan.start)
        top.include(constants(plan.offset, plan.start))
        rest, m = _split(cache, top.next_word([n]) + top.carry, plan)
    for i, value in enumerate(_values(cache, rest, 2**plan.split - 1)):
        result.include([Entry(plan.start + i, 1, value)])
    for i, value in enumerate(_values(cache, m, plan.most >> plan.split)):
        result.include(spread(value, signed_digits(plan.e), i))
    result.include(constants(plan.correction))
    with asm.phase("sum words"):
        result.words_into(z)


def _split(cache: ValueCache, u: list[Reg], plan: TopFirst) -> tuple[list[Reg], list[Reg]]:
    """u mod 2^split, and u div 2^split."""
    asm, n_rest = cache.asm, -(-plan.split // 8)
    n_m = byte_length(plan.most >> plan.split)
    n_new = max(0, n_rest + n_m - len(u))
    cache.make_room(n_new, 0)
    u = u + cleared(asm, "m", n_new)
    for _ in range(-plan.split % 8):
        double(asm, u[n_rest - 1 :])
    for _ in range(-plan.split % 8):
        asm.lsr(u[n_rest - 1])
    asm.release(*u[n_rest + n_m :])
    return u[:n_rest], u[n_rest : n_rest + n_m]


def _fold_twice(cache: ValueCache, z: list[Cell], entries: list[Entry], plan: TwoFolds) -> None:
    asm, n = cache.asm, len(z)
    with asm.phase("sum words"):
        total = ColumnSum(cache, 0, n, plan.c)
        total.include(entries + plan.offset)
        r = total.words_into(z)
    if total.carry:
        # After an overflow, r is less than what was added. So adding D stops within these bytes.
        n_low = min(n, byte_length(plan.most_added + plan.d))
        signed_d = -plan.d if plan.c.least else plan.d
        with asm.phase("first fold"):
            if plan.c.most <= 1:
                (mask,) = total.carry
                if plan.c.most:
                    asm.neg(mask)
                cache.add_masked(r, signed_d, mask, z, n_held=n_low)
                asm.release(mask)
                overflow = carry_mask(asm, "overflow")
            else:
                r, overflow = _add_multiple_of_d(cache, z, r, total.carry, plan)
        with asm.phase("second fold"):
            cache.add_masked(r[:n_low], signed_d, overflow, z)
            asm.release(overflow)
    with asm.phase("store"):
        for value in r:
            cache.evict(value)


def _add_multiple_of_d(
    cache: ValueCache, z: list[Cell], r: list[Value], c: list[Reg], plan: TwoFolds
) -> tuple[list[Value], Reg]:
    """r + c D, and a mask for its overflow."""
    total = ColumnSum(cache, 0, len(z), Bounds(0, 1))
    total.include(Entry(i, 1, value) for i, value in enumerate(r))
    for i, value in enumerate(_values(cache, c, plan.c.most)):
        total.include(spread(value, signed_digits(plan.d), i))
    folded = total.words_into(z)
    cache.asm.neg(total.carry[0])
    return folded, total.carry[0]


def _values(cache: ValueCache, number: list[Reg], most: int) -> list[Value]:
    return [cache.value(byte, most=min(255, most >> 8 * i)) for i, byte in enumerate(number)]
