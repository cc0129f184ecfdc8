"""`Run`: one call of a kernel on its chip's simulator."""

from typing import TYPE_CHECKING

from avrkit.analysis.costs.traffic import accesses
from avrkit.api.internals import HidesInternals, RunInternals
from avrkit.machine.actions import Group, Kind
from avrkit.machine.events import Trace
from avrkit.machine.routine import Call
from avrkit.show.reports.display import Displayed

if TYPE_CHECKING:
    from avrkit.api.kernel import CompiledKernel


class Run(Displayed, HidesInternals):
    """What `kernel.run(a, b)` returns."""

    def __init__(self, kernel: "CompiledKernel", call: Call) -> None:
        self.internals = RunInternals(kernel, call)

    @property
    def operands(self) -> tuple[int, ...]:
        return self.internals.call.operands

    @property
    def result(self) -> int:
        """The number that the kernel left in z. A modular result may be p or more."""
        return self.internals.call.result

    @property
    def correct(self) -> bool:
        """Whether the result is what the kernel's contract asks for, according to gmpy2."""
        return self.internals.call.is_right

    @property
    def cycles(self) -> int:
        """From the first instruction through `ret`, with the whole calling convention."""
        return self.internals.call.cycles

    @property
    def body(self) -> int:
        """`cycles` less the entry and exit code, as some papers count."""
        return self.internals.call.body

    @property
    def stack_bytes(self) -> int:
        """The most stack in use at once, not counting the return address."""
        return self.internals.call.stack_bytes

    @property
    def instructions(self) -> dict[str, int]:
        """How often each instruction ran, most frequent first."""
        return dict(self.internals.breakdown.mnemonics.most_common())

    @property
    def trace(self) -> Trace:
        """Every step, as numpy columns."""
        return self.internals.call.trace

    def loads(self, of: str | None = None) -> int:
        """How many loads ran: all, or those of "a", "b", "z" or "stack". A pop is not a load."""
        if of is None:
            return self.internals.breakdown.counts[Group.LOAD]
        return accesses(self.trace.events, Kind.LOAD, of)

    def stores(self, to: str | None = None) -> int:
        """How many stores ran: all, or those to "z" or "stack". A push is not a store."""
        if to is None:
            return self.internals.breakdown.counts[Group.STORE]
        return accesses(self.trace.events, Kind.STORE, to)

    def __repr__(self) -> str:
        return f"<Run of {self.internals.title}: {self.result:#x} in {self.cycles} cycles>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        contract = self.internals.call.routine.contract
        numbers = zip(
            (*contract.operands, contract.result), (*self.operands, self.result), strict=True
        )
        verdict = "holds, by gmpy2" if self.correct else "DOES NOT HOLD, by gmpy2"
        return f"A run of {self.internals.title}", {
            **{buffer.name: f"0x{value:0{2 * buffer.n_bytes}x}" for buffer, value in numbers},
            "check": f"{contract.equation}: {verdict}",
            "cycles": f"{self.cycles:,} ({self.body:,} without entry and exit code)",
            "work": f"{self.internals.breakdown.counts[Group.MULTIPLY]:,} multiplications, "
            f"{self.loads():,} loads, {self.stores():,} stores",
        }
