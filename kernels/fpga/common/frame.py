"""What both modular multipliers have: the ports, three memories, the digit multiplier, and a
pipeline that carries *steps* past them.

    sequencer ---> fetch -------> multiply ------> ... add ---------> store
    issues a step  left memory:   one digit        an accumulator     result memory
                     a, p         multiplier       of two digits
                   right memory:                   and a few bits
                     b, q, constant

A step is a word of control bits. It spends one clock in each stage, except that a product keeps
it in the multiplier for `clocks_per_product`. So one step's sum is made while the next one's
product is. A step whose factor is not yet known waits in the fetch stage, and the multiplier idles.

Each memory is one digit wide, with one port to read and one to write, as a block RAM is.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from amaranth import C, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from .digit_multiplier import DigitMultiplier, Job

# The numbers that are written in from outside. An even one lies in the left memory.
A, B, P, CONSTANT = range(4)
Q = 5  # The quotient, which the circuit itself writes.


class Frame(wiring.Component):
    """A method adds `sequence`, which issues its steps, and `compute`, which carries them out."""

    PHASES: Sequence[str]  # The parts of the method, by which figures tell its steps apart.

    def __init__(
        self, n: int, digit_bits: int, multiplier: DigitMultiplier, fields: Mapping[str, Any]
    ) -> None:
        self.n, self.digit_bits, self.multiplier = n, digit_bits, multiplier
        self.index_bits = (n - 1).bit_length()
        super().__init__(
            {
                "write": In(1),  # Stores `digit_in` as digit `index` of `number`.
                "number": In(2),
                "index": In(self.index_bits),
                "digit_in": In(digit_bits),
                "start": In(1),
                "busy": Out(1),
                "digit_out": Out(digit_bits),  # Digit `index` of the result, a clock later.
            }
        )
        # No step reads a digit in the clock in which it is written, so synthesis need not care.
        plain = {"shape": digit_bits, "init": [], "attrs": {"no_rw_check": 1}}
        self.memories = {
            name: Memory(depth=numbers << self.index_bits, **plain)
            for name, numbers in (("left", 2), ("right", 3), ("result", 2))
        }
        self.reads = {name: each.read_port() for name, each in self.memories.items()}
        self.writes = {name: each.write_port() for name, each in self.memories.items()}

        self.step = data.StructLayout(
            {
                "is_real": 1,  # If not, it is a gap in the pipeline.
                "phase": range(len(self.PHASES)),
                "job": Job,
                "place": self.index_bits + 1,  # The digit of the result memory that it works on.
                "reads": 1,
                "stores": 1,
                "is_final": 1,  # It stores to the upper half: the result with p added or taken off.
                **fields,
            }
        )
        self.issued, self.fetching, self.multiplying, self.adding, self.storing = (
            Signal(self.step, name=name)
            for name in ("issued", "fetching", "multiplying", "adding", "storing")
        )
        self.must_wait = Signal()  # The step in the fetch stage lacks a factor.
        self.advances = Signal()
        self.takes_final = Signal()  # Which half of the result memory has the result.

    @property
    def quotient(self) -> list[Any]:
        """Where q's digits lie, for a simulator to look at."""
        first = Q // 2 << self.index_bits
        return [self.memories["right"].data[first + k] for k in range(self.n)]

    def sequence(self, m: Module) -> None:
        raise NotImplementedError

    def compute(self, m: Module) -> None:
        raise NotImplementedError

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.multiplier = self.multiplier
        for name, memory in self.memories.items():
            m.submodules[f"{name}_memory"] = memory
        self._connect_ports(m)

        m.d.comb += self.advances.eq(self.multiplier.is_free & ~self.must_wait)
        with m.If(self.advances):
            m.d.sync += self.fetching.eq(self.issued)
            m.d.comb += self.multiplier.job.eq(self.fetching.job)
        with m.If(self.multiplier.is_free):
            m.d.sync += self.multiplying.eq(Mux(self.advances, self.fetching, 0))
        m.d.sync += self.storing.eq(self.adding)

        self.sequence(m)
        self.compute(m)
        return m

    def _connect_ports(self, m: Module) -> None:
        for side, name in enumerate(("left", "right")):
            m.d.comb += [
                self.reads[name].en.eq(0),
                self.writes[name].en.eq(self.write & (self.number[0] == side)),
                self.writes[name].addr.eq(Cat(self.index, self.number[1])),
                self.writes[name].data.eq(self.digit_in),
            ]
        m.d.comb += [
            self.reads["result"].addr.eq(Cat(self.index, self.takes_final)),
            self.digit_out.eq(self.reads["result"].data),
        ]

    @contextmanager
    def issue(
        self,
        m: Module,
        phase: str,
        left: Any = None,
        right: Any = None,
        **fields: Any,
    ) -> Iterator[None]:
        """Offer a step to the pipeline. The block says what happens in the clock that it is taken.

        `left` and `right` are the digits to fetch, such as (A, i).
        """
        for name, digit in (("left", left), ("right", right)):
            if digit:
                port = self.reads[name]
                m.d.comb += [port.addr.eq(self._address(*digit)), port.en.eq(self.advances)]
        fields |= {"is_real": 1, "phase": self.PHASES.index(phase)}
        m.d.comb += [self.issued[name].eq(value) for name, value in fields.items()]
        with m.If(self.advances):
            yield

    def _address(self, number: int, index: Any) -> Value:
        return Cat((C(0, self.index_bits) + index)[: self.index_bits], C(number // 2, 2))

    def leaving_multiplier(self) -> Value:
        """The step whose product will be ready in the next clock, or else a gap."""
        return Mux(self.multiplier.is_free, self.multiplying, 0)

    def store_quotient(self, m: Module, index: Value, digit: Value) -> None:
        port = self.writes["right"]
        m.d.comb += [port.en.eq(1), port.addr.eq(self._address(Q, index)), port.data.eq(digit)]

    def connect_result(self, m: Module, digit: Value) -> None:
        """Read a step's place as it leaves the multiplier, and store `digit` there at the end.

        So a step must not read a digit that one still in the pipeline is about to store.
        """
        read, write = self.reads["result"], self.writes["result"]
        is_reading = self.multiplying.reads & self.multiplier.is_free
        with m.If(self.busy):
            m.d.comb += [read.addr.eq(self.multiplying.place), read.en.eq(is_reading)]
        m.d.comb += [
            write.en.eq(self.storing.stores),
            write.addr.eq(self.storing.place | self.storing.is_final << self.index_bits),
            write.data.eq(digit),
        ]


def go(m: Module, *ways: Any) -> None:
    """Go to the first state whose condition holds. The last is given without one."""
    *conditional, m.next = ways
    for condition, state in reversed(conditional):  # In Amaranth the last assignment wins.
        with m.If(condition):
            m.next = state


def has_step(*stages: Any) -> Value:
    return Cat(stage.is_real for stage in stages).any()
