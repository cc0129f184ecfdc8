"""Memory traffic that repeats itself: a load of what a register holds, a store that is overwritten.

If no input steers a branch, one run is the only path, and a repeat may span all of it. Otherwise
it must lie within straight code and go through one pointer, so that it is there on every path.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from avrkit.analysis.costs.paths import Paths
from avrkit.analysis.values.dataflow import Dataflow
from avrkit.machine.actions import TRANSFERS, Action, Kind

_ON_STACK = (Kind.PUSH, Kind.POP, Kind.CALL, Kind.RETURN)


class _Cell(NamedTuple):
    """Cells with one base lie the same distance apart in every call."""

    base: object
    address: int
    is_exact: bool  # Whether it is the same limb of the same buffer in every call.

    def may_be(self, other: "_Cell") -> bool:
        """Of two cells of which one is written. Only operands may overlap, and none is written."""
        is_unrelated = self.base != other.base and not (self.is_exact and other.is_exact)
        return is_unrelated or self.address == other.address


class Repeats(NamedTuple):
    reloads: dict[int, set[int]]  # By pc: the registers that have the limb every time.
    overwritten: set[int]  # The pcs of stores whose limb is replaced unread every time.


def repeats(flows: Iterable[Dataflow], graph: Paths, doomed: Collection[int]) -> Repeats:
    """`doomed` are instructions that may be deleted, so what they write cannot be relied on."""
    walk = _Walk(graph, doomed)
    for flow in flows:
        walk.follow(flow)
    return Repeats(
        {pc: holders for pc, holders in walk.holders.items() if holders},
        {pc for pc, count in walk.stores.items() if walk.overwrites[pc] == count},
    )


class _Walk:
    def __init__(self, graph: Paths, doomed: Collection[int]) -> None:
        self.graph, self.doomed = graph, doomed
        self.holders: dict[int, set[int]] = {}
        self.stores: Counter[int] = Counter()
        self.overwrites: Counter[int] = Counter()
        self.copies: dict[int, set[_Cell]] = {}  # The cells that each register is known to equal.
        self.unread: dict[_Cell, int] = {}  # The pc that stored each.

    def follow(self, flow: Dataflow) -> None:
        events = flow.events
        is_only_path = all(steering.what != "branch" for steering in flow.steering)
        steered_by = {steering.step: steering.sources for steering in flow.steering}
        set_at = dict.fromkeys(range(events.chip.n_registers), -1)  # The step that set each.
        self.copies, self.unread = {}, {}
        steps = zip(events.pc.tolist(), events.actions, events.cell.tolist(), strict=True)
        for step, (pc, action, address) in enumerate(steps):
            kind = action.kind
            if not is_only_path and (pc in self.graph.joins or pc not in self.graph.code):
                self.copies, self.unread = {}, {}
            if kind in _ON_STACK:
                self._disturb(range(address, address + events.chip.return_cells), is_only_path)
            if kind in TRANSFERS and not is_only_path:
                self.unread = {}

            if kind in (Kind.LOAD, Kind.STORE):
                sources = steered_by.get(step, frozenset())
                is_exact = is_only_path and len(sources) <= 1 and all(s[0] == "&" for s in sources)
                pointer = [(register, set_at[register]) for register in action.pointer]
                cell = _Cell(sources if is_exact else tuple(pointer), address, is_exact)
                (self._load if kind is Kind.LOAD else self._store)(pc, action, cell)
            else:
                self._compute(pc, action)
            if action.pointer_step:
                self._forget(action.pointer)
            if kind not in (Kind.ADD_TO_PAIR, Kind.SUBTRACT_FROM_PAIR):  # These keep its base.
                set_at |= dict.fromkeys(action.writes, step)

    def _forget(self, registers: Iterable[int]) -> None:
        for register in registers:
            self.copies.pop(register, None)

    def _disturb(self, addresses: range, is_exact: bool) -> None:
        """The stack pointer is used to read or write up to a return address."""
        for at in addresses:
            cell = _Cell("SP", at, is_exact)
            self._read(cell)
            self._write(cell)

    def _read(self, cell: _Cell) -> None:
        self.unread = {other: pc for other, pc in self.unread.items() if not cell.may_be(other)}

    def _write(self, cell: _Cell) -> None:
        for register, cells in self.copies.items():
            self.copies[register] = {other for other in cells if not cell.may_be(other)}

    def _load(self, pc: int, action: Action, cell: _Cell) -> None:
        holders = {register for register, cells in self.copies.items() if cell in cells}
        self.holders[pc] = self.holders.get(pc, holders) & holders
        self._read(cell)
        self._forget(action.writes)
        if pc not in self.doomed:
            self.copies[action.writes[0]] = {cell}

    def _store(self, pc: int, action: Action, cell: _Cell) -> None:
        self.stores[pc] += 1
        if cell in self.unread:
            self.overwrites[self.unread[cell]] += 1
        self.unread[cell] = pc
        self._write(cell)
        self.copies.setdefault(action.reads[0], set()).add(cell)

    def _compute(self, pc: int, action: Action) -> None:
        moved = {}
        if action.kind is Kind.COPY and pc not in self.doomed:
            pairs = zip(action.writes, action.reads, strict=True)
            moved = {new: set(self.copies.get(old, ())) for new, old in pairs}
        self._forget(action.writes)
        self.copies |= moved
