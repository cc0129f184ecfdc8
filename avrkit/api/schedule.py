"""`schedule`: a kernel from an order of byte products, and the plan of what was placed for it."""

import re
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from avrkit.api.internals import KernelInternals
from avrkit.api.kernel import CompiledKernel, compile_kernel
from avrkit.api.run import Run
from avrkit.errors import InputError
from avrkit.machine.actions import Kind
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.orders import Order, read_order
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.operand_cache import Pair
from avrkit.targets.avr.builder.scheduler import (
    FEWEST_REGISTERS,
    MOST_REGISTERS,
    STACK,
    Strategy,
    fastest,
    frame_names,
    scheduled,
)
from avrkit.targets.avr.kernel import Kernel
from avrkit.targets.chips import find_avr

if TYPE_CHECKING:
    import pandas

SIZES = range(16, 257, 8)  # Up to 64 bytes of z, which one pointer can reach.
_TITLE = "Byte products in a given order"
_ABOUT = """z := a * b, with the byte products in a given order and at most {registers} registers.
{strategy}

Requires  a, b: any {n}-byte values, least significant byte first.
Ensures   z is the whole product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only."""


class ScheduledKernel(CompiledKernel):
    """What `avrkit.schedule` returns."""

    def __init__(
        self, internals: KernelInternals, carries: dict[Pair, list[str]], strategy: Strategy
    ) -> None:
        super().__init__(internals)
        self._carries, self._strategy = (
            carries,
            strategy,
        )  # `carries` is in the order of the products.

    @property
    def plan(self) -> "pandas.DataFrame":
        """A row for each product, and for the code before and after. Cycles add up to a run's."""
        import pandas

        call = self.internals.sample
        events, products = call.events, iter(self._carries.items())
        frame = dict(enumerate(frame_names(self.bits // 8), call.outcome.lowest_sp + 1))
        rows = {}
        for phase, group in groupby(range(len(events)), events.phase):
            steps, label, carries = list(group), phase[0], list[str]()
            if label == "multiply":
                (i, j), carries = next(products)
                label = f"a[{i}] * b[{j}]"
            moved: dict[Kind, list[str]] = {Kind.LOAD: [], Kind.STORE: []}
            for step in steps:
                if (kind := events.actions[step].kind) in moved:
                    at = int(events.cell[step])
                    moved[kind].append(
                        frame[at] if at in call.layout.stack else call.layout.describe(at)
                    )
            traffic = (" ".join(names) for names in moved.values())
            rows[label] = (*traffic, "; ".join(carries), int(events.cycles[steps].sum()))
        columns = ["loads", "stores", "carries", "cycles"]
        return pandas.DataFrame.from_dict(rows, orient="index", columns=columns)

    def _measured_facts(self) -> dict[str, str]:
        facts = super()._measured_facts()
        facts.pop("after", None)
        run = Run(self, self.internals.sample)
        traffic = f"{run.loads():,} loads and {run.stores():,} stores"
        return facts | {"placed": f"{traffic}. {_describe(self._strategy)}"}


def schedule(
    order: Order,
    bits: Number = 192,
    *,
    registers: Number = MOST_REGISTERS,
    name: str = "schedule",
    chip: str | None = None,
) -> ScheduledKernel:
    """Compile z := a * b, with each a[i] * b[j] taken in the order given.

    `order` is a series of (i, j), or a function that makes one from the size in bytes. `registers`
    is how many the kernel may use, beside r0, r1 and the three pointers.
    """
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII)):
        raise InputError(
            "name becomes the function's symbol. Give a letter, and then at most 63 letters, "
            "digits or underscores."
        )
    budget, target = _read_budget(registers), find_avr(chip, "`schedule`")
    carries: dict[Pair, list[str]] = {}

    def generator(asm: Asm, n: int) -> None:
        carries.update(zip(products, scheduled(asm, products, n, budget, strategy), strict=True))

    kernel = Kernel(name, _TITLE, "", "mul", SIZES, generator)
    contract, _ = kernel.configure(bits)
    products = read_order(order, contract.n_bytes)
    strategy = fastest(contract, products, budget)
    about = _ABOUT.format(registers=budget, strategy=_describe(strategy), n=contract.n_bytes)
    built = compile_kernel(replace(kernel, about=about), contract, {}, target)
    return ScheduledKernel(replace(built, options={"registers": budget}), carries, strategy)


def _read_budget(registers: Number) -> int:
    budget = read_number(registers, "registers", 32)
    if not FEWEST_REGISTERS <= budget <= MOST_REGISTERS:
        reason = (
            "too few: a product needs its two factors, two bytes of the sum, a carry and zero"
            if budget < FEWEST_REGISTERS
            else "too many: r0, r1 and the three pointers take 8 of the chip's 32"
        )
        raise InputError(
            f"registers={budget} is {reason}. Choose from {FEWEST_REGISTERS} to {MOST_REGISTERS}."
        )
    return budget


def _describe(strategy: Strategy) -> str:
    pointers = f"X points at {strategy.behind_x}"
    if strategy.behind_x == STACK:
        pointers = "The stack holds a copy of a and b, and tallies of carries"
    return (
        f"{pointers}; a full register's carry is {'caught' if strategy.catching else 'passed on'}."
    )
