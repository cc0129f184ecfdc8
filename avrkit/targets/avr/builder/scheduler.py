"""The schedule compiler: z := a * b, with the byte products in a given order.

Bytes of a, b and z share one budget of registers. When it runs out, the byte whose next use is
furthest off is evicted (Belady 1966). For a byte of z that distance is halved, because evicting it
costs a store as well as a load. There are a few strategies for pointers and carries: `fastest`
tries them all.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product, starmap
from math import inf
from typing import NamedTuple

from avrkit.errors import BuildError
from avrkit.spec.contracts import Contract
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    Pointer,
    close_frame,
    in_register,
    move_to,
    open_frame,
    point,
    split,
    store_byte,
)
from avrkit.targets.avr.builder.operand_cache import OperandCache, Pair
from avrkit.targets.avr.builder.spilling_sum import SpillingSum
from avrkit.targets.avr.convention import CALLEE_SAVED
from avrkit.targets.avr.instructions import OPS

FEWEST_REGISTERS = 6  # Zero, two factors, two bytes of the sum and a carry.
MOST_REGISTERS = 24  # r2-r31, less three pointers.
STACK = "stack"

_CYCLES = {op.mnemonic: op.cycles for op in OPS}
_PRODUCT_CYCLES = _CYCLES["mul"] + _CYCLES["add"] + _CYCLES["adc"]
_SAVE_CYCLES = _CYCLES["push"] + _CYCLES["pop"]


class Strategy(NamedTuple):
    # X has no displacement, so it suits a buffer that is used in order: "z", "a" or "b". With
    # STACK, a and b are copied to the stack and X reads both, which frees Z for the tallies.
    behind_x: str
    catching: bool  # See `SpillingSum`.


def scheduled(
    asm: Asm, order: Sequence[Pair], n: int, registers: int, strategy: Strategy
) -> Iterator[list[str]]:
    """Write the kernel. After each product, yields where its carries went."""
    if strategy.behind_x == STACK:
        z, a, b, frame = _with_frame(asm, n)
    else:
        z, a, b, frame = *_in_place(asm, n, strategy.behind_x), []
    tallies = Pointer("Z", frame[0].pointer.registers, "tally").cells(2 * n) if frame else []
    with asm.phase("set up"):
        _limit(asm, registers)
        asm.keep_zero()

    total = SpillingSum(asm, z, strategy.catching, tallies)
    placer = _Placer(asm, order, OperandCache(asm, a, b), total)
    for time in range(len(order)):
        with asm.phase("multiply"), asm.phase("product", time):
            placer.place(time)
        yield total.carries
        total.carries = []
    if frame:
        with asm.phase("add tallies"):
            total.add_tallies()
            close_frame(asm, frame)


def _in_place(asm: Asm, n: int, behind_x: str) -> tuple[list[Cell], list[Cell], list[Cell]]:
    """The cells of z, a and b."""
    names = sorted("zab", key=lambda name: name != behind_x)
    with asm.phase("entry"):
        to = {name: point(asm, letter, name) for letter, name in zip("XYZ", names, strict=True)}
    return to["z"].cells(2 * n), to["a"].cells(n), to["b"].cells(n)


def _with_frame(asm: Asm, n: int) -> tuple[list[Cell], list[Cell], list[Cell], list[Cell]]:
    """The cells of z, of the copies of a and b, and of the stack frame that holds the copies.

    | a: n bytes | b: n bytes | tallies: 2n bytes |
    ^ X                       ^ Z
    """
    with asm.phase("entry"):
        z = point(asm, "Y", "z").cells(2 * n)
    with asm.phase("copy operands"):
        frame = open_frame(asm, "Z", 4 * n)
        copies, tallies = split(frame, 2 * n)
        move_to(asm, frame[0])
        for name, copy in zip("ab", split(copies, n), strict=True):
            source = point(asm, "X", name)
            for cell, place in zip(source.cells(n), copy, strict=True):
                store_byte(asm, place, in_register(asm, cell))
            asm.release(*source.registers)
        address = asm.take_pair("&copy")
        asm.movw(address[0], frame[0].pointer.registers[0])
        a, b = split(point(asm, "X", "copy", address).cells(2 * n), n)
        move_to(asm, tallies[0])
    return z, a, b, frame


def frame_names(n: int) -> list[str]:
    """What each byte of that frame holds."""
    parts = (("a", n), ("b", n), ("tally", 2 * n))
    return [f"{name}[{i}]" for name, count in parts for i in range(count)]


def _limit(asm: Asm, registers: int) -> None:
    """Leave only so many registers free. The rest are never touched, so need no saving."""
    touched = set(asm.pool.ever_taken)
    asm.release(*asm.take("beyond the budget", asm.pool.free_registers)[:registers])
    asm.pool.ever_taken = touched


class _Placer:
    """Places the loads and stores around each product."""

    def __init__(
        self, asm: Asm, order: Sequence[Pair], cache: OperandCache, total: SpillingSum
    ) -> None:
        self._asm, self._order, self._cache, self._total = asm, order, cache, total
        cache.plan(order)
        self._columns = [i + j for i, j in order]
        self._times: dict[int, deque[int]] = {}  # When each column's remaining products come.
        for time, k in enumerate(self._columns):
            self._times.setdefault(k, deque()).append(time)

    def place(self, time: int) -> None:
        """One product, with the loads before it and the stores that it allows."""
        cache, total = self._cache, self._total
        i, j = self._order[time]
        x, y, k = cache.a[i], cache.b[j], i + j
        following = self._columns[time + 1] if time + 1 < len(self._columns) else None
        while self._shortfall((x, y), k) > 0:
            self._evict(time)
        cache.fetch(x).name = f"a[{i}]"
        cache.fetch(y).name = f"b[{j}]"
        total.prepare(k)
        cache.multiply(i, j)
        total.add_product(k, following)

        self._times[k].popleft()
        if not self._times[k]:
            del self._times[k]
        if following != k:
            total.gather(k)
        lowest_open = min(self._times, default=inf)
        while total.held and (lowest := min(total.held)) < lowest_open:
            total.store(lowest)

    def _shortfall(self, factors: Sequence[Byte], k: int) -> int:
        unloaded = sum(byte not in self._cache.held for byte in factors)
        return unloaded + self._total.registers_needed(k) - self._asm.pool.free_registers

    def _evict(self, time: int) -> None:
        cache, total = self._cache, self._total
        byte = max(cache.held, key=cache.next_use, default=None)
        k = max(total.held, key=self._next_use, default=None)
        wait = -1 if byte is None else cache.next_use(byte) - time
        if k is not None and (self._next_use(k) - time) / 2 >= wait:
            total.store(k, must_free=True)
        elif byte is not None:
            cache.drop(byte)

    def _next_use(self, k: int) -> float:
        """When a product next lands on column k, or sends it a carry that it can catch."""
        feeding = range(k - 2 if self._total.catches(k) else k - 1, k + 1)
        return min((self._times[c][0] for c in feeding if c in self._times), default=inf)


class _Stopwatch(Asm):
    """A builder that only counts the cycles of what is emitted."""

    cycles = 0

    def emit(self, text: str, comment: str = "") -> None:
        self.cycles += _CYCLES.get(text.split()[0], 1)  # clr, lsl and rol are not listed.


def fastest(contract: Contract, order: Sequence[Pair], registers: int) -> Strategy:
    # STACK is never very slow, so trying it first gives a limit that ends bad trials early.
    best = Strategy(STACK, catching=False)
    limit = _time(contract, order, registers, best, inf)
    for strategy in starmap(Strategy, product("zab", (False, True))):
        if (cycles := _time(contract, order, registers, strategy, limit)) < limit:
            best, limit = strategy, cycles
    return best


def _time(
    contract: Contract, order: Sequence[Pair], registers: int, strategy: Strategy, limit: float
) -> float:
    """A strategy's cycles, less those that all share; or infinity, if they will pass `limit`."""
    asm = _Stopwatch(contract)
    try:
        steps = scheduled(asm, order, contract.n_bytes, registers, strategy)
        for done, _ in enumerate(steps, 1):
            if asm.cycles + _PRODUCT_CYCLES * (len(order) - done) > limit:
                return inf
    except BuildError:
        if strategy.behind_x != "z":
            raise
        return inf  # The order does not finish z from the bottom up, as X needs.
    return asm.cycles + _SAVE_CYCLES * len(asm.pool.ever_taken.intersection(CALLEE_SAVED))
