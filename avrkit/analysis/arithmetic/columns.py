"""Which column of the result each computed limb belongs to.

A product's limbs have the columns of its place in the rhombus, and a sum has that of its terms.
Where the terms disagree, as when Karatsuba uses a half twice, the place in z where it ends decides.
"""

from avrkit.analysis.arithmetic.products import Products
from avrkit.analysis.values.replay import Replay
from avrkit.machine.actions import COMPUTING, Group, Kind

MIXED = -1  # Made of products, but of no one column.


def columns(replay: Replay, products: Products) -> dict[int, int]:
    """The column, or MIXED, of each origin that is made of products."""
    found = _forward(replay, products)
    if replay.flow.events.contract.modulus is None:
        _backward(replay, found)
    return found


def _forward(replay: Replay, products: Products) -> dict[int, int]:
    placed = {x.step: sum(x.place) if x.has_column else MIXED for x in products.labelled}
    placed |= dict.fromkeys([*products.by_constant, *products.unlabelled], MIXED)
    made = {write.step: index for index, write in enumerate(replay.writes) if write.origin == index}
    found: dict[int, int] = {}
    carry: int | None = None
    for step, action in enumerate(replay.flow.events.actions):
        column = None
        if step in placed:
            high = made[step]
            found[high - 1], found[high] = placed[step], _next(placed[step])
        elif action.kind is Kind.GATHER:
            lowest = found.get(replay.inputs[step][0], MIXED)
            found[made[step]] = MIXED if lowest == MIXED else lowest + action.constant
        elif action.kind in COMPUTING and action.kind not in (Kind.PRODUCT, Kind.COPY):
            terms = {found[origin] for origin in replay.inputs[step] if origin in found}
            if terms:
                column = terms.pop() if len(terms) == 1 else MIXED
            elif action.takes_carry and action.kind is Kind.ADD:
                column = carry
            if column is not None and step in made:
                found[made[step]] = column if len(action.writes) == 1 else MIXED
        if "C" in action.flags_written:
            is_upward = action.group is Group.ADD
            carry = None if column is None else _next(column) if is_upward else MIXED
    return found


def _next(column: int) -> int:
    return MIXED if column == MIXED else column + 1


def _backward(replay: Replay, found: dict[int, int]) -> None:
    events = replay.flow.events
    z = {cell: k for k, cell in enumerate(events.layout.cells(events.contract.result.name))}
    final = {write.cell: write.origin for write in replay.writes if write.cell in z}
    wanted = {origin: z[cell] for cell, origin in final.items()}
    for origin in reversed(found):
        if found[origin] == MIXED and (column := wanted.get(origin, MIXED)) != MIXED:
            found[origin] = column
            step = replay.writes[origin].step
            if events.actions[step].group is Group.ADD:
                for term in replay.inputs[step]:
                    wanted[term] = column if wanted.get(term, column) == column else MIXED
