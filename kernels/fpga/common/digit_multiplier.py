"""The digit multiplier: schoolbook multiplication in binary, a few rows in each clock.

Each bit of `right` makes one row, which is `left` or zero. With one clock for a product, all the
rows are added at once, by a large array of adders. With one clock for each bit, a single adder
is used again and again. So the clocks of a product are bought with area.
"""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import enum, wiring
from amaranth.lib.wiring import In, Out


class Job(enum.Enum, shape=2):
    """What a step wants of the multiplier. Only a product takes more than one clock."""

    NOTHING = 0  # It gives 0.
    MULTIPLY = 1
    PASS_LEFT = 2  # It gives `left`, which is how a digit of the modulus reaches the adder.


class DigitMultiplier(wiring.Component):
    """It takes a job in each clock in which it `is_free`. That is also the last clock of the job
    before, whose answer is in `product` one clock later.
    """

    def __init__(self, width: int, clocks: int) -> None:
        self.width, self.clocks = width, clocks
        factors = {"job": In(Job), "left": In(width), "right": In(width)}
        super().__init__({**factors, "is_free": Out(1, init=1), "product": Out(2 * width)})

    def elaborate(self, platform: object) -> Module:
        m, width, clocks = Module(), self.width, self.clocks
        # The first row needs no adder, so one may be made while the factors are taken in. Thus 17
        # bits fit 16 clocks of one row each.
        rows = -(-(width - 1) // clocks)
        early = max(width - rows * clocks, 0)

        job = Signal(Job)
        left = Signal(width)
        clocks_to_go = Signal(range(clocks))
        # The bits of `right` leave `low` at the bottom, as those of the product enter at the top.
        low = Signal(rows * clocks)
        high = Signal(width)
        lowest = Signal(early)  # The bit that the early row completes.
        shifted = Signal(len(low) + width)
        m.d.comb += shifted.eq(Cat(low[rows:], high + left * low[:rows]))

        with m.If(self.is_free):
            with m.If(job == Job.MULTIPLY):
                m.d.sync += self.product.eq(Cat(lowest, shifted))
            with m.Else():
                m.d.sync += self.product.eq(Mux(job == Job.PASS_LEFT, left, 0))
            m.d.sync += [
                job.eq(self.job),
                left.eq(self.left),
                low.eq(self.right[early:]),
                Cat(lowest, high).eq(Mux(self.right[0], self.left, 0) if early else 0),
                clocks_to_go.eq(clocks - 1),
                self.is_free.eq((self.job != Job.MULTIPLY) | (clocks == 1)),
            ]
        with m.Else():
            m.d.sync += [
                Cat(low, high).eq(shifted),
                clocks_to_go.eq(clocks_to_go - 1),
                self.is_free.eq(clocks_to_go == 1),
            ]
        return m
