"""z := a * b / B^n (mod p), by Montgomery's method with finely integrated product scanning (FIPS).

The numbers have n digits in base B. Column k sums every a_j b_(k-j) and q_j p_(k-j). In each of
the low n columns, q_k is chosen so that the sum ends in a zero digit. The high columns are the
result. That takes 2n^2 + n digit products.

Requires  p is odd. The constant is -1 / p mod B, in one digit. a and b are any n digits.
Ensures   z < B^n. If a or b is below p, so is z.
Timing    The same clocks for all operands.
Source    Montgomery (1985), in the order of Koç, Acar and Kaliski (1996).
"""

from amaranth import Cat, Module, Mux, Signal

from .common.digit_multiplier import DigitMultiplier, Job
from .common.frame import CONSTANT, A, B, Frame, P, Q, go, has_step


class MontFips(Frame):
    PHASES = ("a × b", "find q", "q × p", "final subtraction")

    def __init__(self, n: int, digit_bits: int, clocks_per_product: int) -> None:
        fields = {
            "shifts": 1,  # It opens a column: the accumulator first drops its low digit.
            "adds": 1,  # Its product goes into the accumulator.
            "finds_q": 1,  # Its left factor is the accumulator's low digit.
            "uses_new_q": 1,  # Its right factor is the product just before it.
        }
        super().__init__(n, digit_bits, DigitMultiplier(digit_bits, clocks_per_product), fields)
        # A column has at most 2n products and a carry.
        self.total = Signal(2 * digit_bits + (2 * n).bit_length())
        self.borrow = Signal()

    def sequence(self, m: Module) -> None:
        n = self.n
        # The products are a_j b_i and q_j p_i. Along a column, j rises from `first` and i falls.
        i = Signal(range(n))
        j = Signal(range(n))
        first = Signal(range(n))
        is_high = Signal()  # Whether the column is one of the result's.
        product = {"job": Job.MULTIPLY, "adds": 1}

        with m.FSM() as fsm:
            with m.State("idle"), m.If(self.start):
                m.d.sync += Cat(i, j, first, is_high, self.total, self.borrow).eq(0)
                m.next = "a b"

            opens = j == first
            with m.State("a b"), self.issue(m, "a × b", (A, j), (B, i), shifts=opens, **product):
                go(m, (i == 0, "find q"), "q p")

            ends = is_high & (j == n - 1)
            storing = {"stores": ends, "place": i - 1, **product}
            with m.State("q p"), self.issue(m, "q × p", (P, i), (Q, j), **storing):
                m.d.sync += [i.eq(i - 1), j.eq(j + 1)]
                with m.If(ends):
                    m.d.sync += [i.eq(n - 1), j.eq(first + 1), first.eq(first + 1)]
                go(m, (first == n - 1, "top digit"), "a b")

            # A low column ends with its own digit of q, and with q_j p_0, which clears its digit.
            finding = {"job": Job.MULTIPLY, "finds_q": 1, "place": j}
            with m.State("find q"), self.issue(m, "find q", right=(CONSTANT, 0), **finding):
                m.next = "clear"

            with m.State("clear"), self.issue(m, "q × p", (P, 0), uses_new_q=1, **product):
                m.d.sync += [i.eq(j + 1), j.eq(0)]
                with m.If(j == n - 1):
                    m.d.sync += [i.eq(n - 1), j.eq(1), first.eq(1), is_high.eq(1)]
                m.next = "a b"

            top = {"shifts": 1, "adds": 1, "stores": 1, "place": n - 1}
            with m.State("top digit"), self.issue(m, "q × p", **top):
                m.d.sync += j.eq(0)
                m.next = "subtract"

            # Both z and z - p are stored, and the last borrow chooses, so the time is constant.
            less_p = {"job": Job.PASS_LEFT, "place": j, "reads": 1, "stores": 1, "is_final": 1}
            with m.State("subtract"), self.issue(m, "final subtraction", (P, j), **less_p):
                m.d.sync += j.eq(j + 1)
                go(m, (j == n - 1, "choose"), "subtract")

            with m.State("choose"), m.If(~has_step(self.fetching, self.multiplying, self.adding)):
                # The sum is below B^n + p, so one bit is left above its top digit.
                m.d.sync += self.takes_final.eq(self.total[self.digit_bits] | ~self.borrow)
                m.next = "idle"

        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))

    def compute(self, m: Module) -> None:
        b, total, multiplier = self.digit_bits, self.total, self.multiplier
        fetching, adding = self.fetching, self.adding
        left, right, stored = (port.data for port in self.reads.values())

        # Fetch. The two factors that have only just been computed do not go through a memory.
        m.d.comb += [
            multiplier.left.eq(Mux(fetching.finds_q, total[:b], left)),
            multiplier.right.eq(Mux(fetching.uses_new_q, multiplier.product[:b], right)),
            self.must_wait.eq(
                fetching.finds_q & has_step(self.multiplying, adding)
                | fetching.uses_new_q & has_step(self.multiplying)
            ),
        ]

        # Add.
        difference = Signal(b)
        m.d.sync += adding.eq(self.leaving_multiplier())
        with m.If(adding.adds):
            m.d.sync += total.eq(Mux(adding.shifts, total[b:], total) + multiplier.product)
        with m.If(adding.finds_q):
            self.store_quotient(m, adding.place, multiplier.product[:b])
        with m.If(adding.is_final):
            less = Cat(0, stored) - Cat(self.borrow, multiplier.product[:b])
            m.d.sync += Cat(difference, self.borrow).eq(less[1:])

        # Store.
        self.connect_result(m, Mux(self.storing.is_final, difference, total[:b]))
