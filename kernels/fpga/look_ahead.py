"""z := a * b mod p, by pairwise products and a quotient q that is found by looking ahead.

The numbers have n digits in base B. A signed number S, in the result memory, gathers a b - p q
from the top digit down. With d_i = a_i b_i and r = p_i q_i - d_i, row i adds these *terms* to
digit i + j of S:

    t(i, j) = r + (a_i + a_j)(b_i + b_j)   if j < i,
              -r                           if j = i,
              r - (p_i + p_j)(q_i + q_j)   if j > i.

Row i needs q_i first, so it looks ahead. To the top of S it adds the three highest terms that
are still due, t(i, n-2), t(i-1, n-1) and t(i, n-1), as if the unknown digits of q were 0. It
multiplies that by rho, the reciprocal of the top of p. If this estimate does not fit a digit, a
*correction* adds or subtracts p. All this takes n^2 + 7n - 3 digit products.

avrkit.look_ahead_model is the same method on integers, in the slides' symbols: their X, Y, Z
and A are a, b, q and S here.

Bounds. The estimate is off by less than 32 / B before it is rounded down, so one correction is
always enough. After row i, S is within 5 B^(i+n) of zero. So only the low two bits of its digit
i + n are kept, which is all that the next estimate and the last correction depend on.

Requires  p has its top bit set, and a, b < p. The constant is rho - B^2 - 1, in two digits,
          where rho = B^4 div (the top two digits of p).
Ensures   z < p.
Timing    NOT constant: each correction of an estimate takes n more clocks.
Source    Blümel, Laue and Huss (2005), the variant whose q_i never exceeds a digit. The slides
          give no circuit, and only the general look-ahead. The rest is inferred.
"""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import enum

from .common.digit_multiplier import DigitMultiplier, Job
from .common.frame import CONSTANT, A, B, Frame, P, Q, go, has_step


class Left(enum.Enum, shape=2):
    """A step's left factor."""

    DIGIT = 0
    PAIR = 1  # The digit plus the one that is held.
    TOP_LOW = 2  # The two digits that the look-ahead found.
    TOP_HIGH = 3


class Right(enum.Enum, shape=3):
    """A step's right factor. rho's digits are too wide to be stored whole."""

    DIGIT = 0
    PAIR = 1
    RHO_LOW = 2  # The digit plus 1.
    RHO_HIGH = 3  # The digit plus B.
    NEW_Q = 4  # From the accumulator.


class Kept(enum.Enum, shape=3):
    """The registers that keep a product for later, so that none is made twice."""

    NONE = 0
    D = 1  # d_i, until r takes its place.
    PQ_TOP = 2  # p_(n-1) q_(n-1).
    PQ_SECOND = 3  # p_(n-2) q_(n-2). The first row borrows it for its highest pair.
    DUE = 4  # p_i q_(n-1) + p_(n-1) q_(n-1).
    NEXT_D = 5  # D and DUE for the next row.
    NEXT_DUE = 6


class Finds(enum.Enum, shape=3):
    """What the accumulator holds after a step, if that is wanted."""

    NOTHING = 0
    TOP_LOW = 1
    TOP_HIGH = 2
    Q_DIGIT = 3
    END_OF_ROW = 4


PRODUCT = {"job": Job.MULTIPLY}
PAIR = {"job": Job.MULTIPLY, "left_is": Left.PAIR, "right_is": Right.PAIR}


class LookAhead(Frame):
    """Each step makes  total := (total, or total div B, or 0) ± (product ± kept) + a digit of S."""

    PHASES = ("look ahead", "estimate", "correct", "update", "final correction")

    def __init__(self, n: int, digit_bits: int, clocks_per_product: int) -> None:
        fields = {
            "left_is": Left,
            "right_is": Right,
            "holds": 1,  # The two digits that it fetches are held, to be added to later ones.
            "waits": 1,  # A factor comes from the steps just before it.
            "kept": Kept,  # What is added to its product,
            "less_kept": 1,  # or taken from it.
            "keeps": Kept,  # Where its product goes.
            "makes_d": 1,  # Its term, which is product ± kept, goes to D.
            "clears": 1,  # The total starts again from 0,
            "shifts": 1,  # or drops its low digit.
            "subtracts": 1,  # Its term is taken from the total.
            "finds": Finds,
        }
        # The sum of two digits is one bit wider than a digit.
        multiplier = DigitMultiplier(digit_bits + 1, clocks_per_product)
        super().__init__(n, digit_bits, multiplier, fields)
        self.forming = Signal(self.step)  # One more stage, between the multiplier and the adder.
        self.total = Signal(signed(2 * digit_bits + 4))  # No sum reaches 8 B^2.
        self.top_is_negative = Signal()
        self.overflow = Signal(signed(2))  # Digit i + n of S, after row i.

        self.i = Signal(range(-1, n))  # It is -1 after the last row.
        self.j = Signal(range(n))
        self.has_digits = Signal()  # Whether S has been written yet. Until then it is 0.
        self.adds_p = Signal()  # Which way a correction goes.

    def sequence(self, m: Module) -> None:
        with m.FSM() as fsm:
            with m.State("idle"), m.If(self.start):
                m.d.sync += [self.i.eq(self.n - 1), self.has_digits.eq(0)]
                m.next = "first d"
            self._look_ahead(m)
            self._estimate(m)
            self._update(m)
            self._correct(m)
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))

    def _digit(self, place: Any) -> dict[str, Any]:
        """The fields of a step that adds a digit of S."""
        return {"place": place, "reads": self.has_digits}

    def _look_ahead(self, m: Module) -> None:
        """Sum columns i + n - 2 to i + n of S, with the three terms that are due there.

        In general t(i, j) = -d_i - p_j q_j - p_i q_j. The first two rows know less of q, so they
        have t(i, i) = d_i, t(n-1, n-2) = (its pair's product) - d_i and t(n-2, n-1) = -d_(n-2).
        """
        n, i = self.n, self.i
        is_first, is_second, is_last = i == n - 1, i == n - 2, i == 0

        def step(*digits: Any, **fields: Any) -> Any:
            return self.issue(m, "look ahead", *digits, **fields)

        with m.State("first d"), step((A, i), (B, i), holds=1, makes_d=1, **PRODUCT):
            m.next = "first pair"

        # Column i + n - 2 gets t(i, n-2) and t(i-1, n-1). The last row has no row i - 1.
        pair = {"keeps": Kept.PQ_SECOND, "clears": 1, **PAIR}
        with m.State("first pair"), step((A, n - 2), (B, n - 2), **pair):
            m.next = "both d"

        next_d = {"job": Mux(is_last, Job.NOTHING, Job.MULTIPLY), "keeps": Kept.NEXT_D}
        d = {"kept": Kept.D, "less_kept": is_second, "clears": ~is_first, "subtracts": 1}
        d |= self._digit(i + n - 2)
        with m.State("both d"), step((A, i - 1), (B, i - 1), **next_d, **d):
            go(m, (is_first, "d again"), (is_second, "next row's term"), "this row's term")

        second = {"kept": Kept.PQ_SECOND, "subtracts": 1, **PRODUCT}
        with m.State("this row's term"), step((P, i), (Q, n - 2), **second):
            go(m, (is_last, "d again"), "next row's term")

        due = {"kept": Kept.PQ_TOP, "keeps": Kept.NEXT_DUE, "subtracts": 1, **PRODUCT}
        with m.State("next row's term"), step((P, i - 1), (Q, n - 1), **due):
            m.next = "d again"

        # Column i + n - 1 gets t(i, n-1). From the third row on, most of that has been kept.
        with m.State("d again"):
            d = {"kept": Kept.D, "shifts": 1, "subtracts": ~is_first, "finds": Finds.TOP_LOW}
            with step(**d, **self._digit(i + n - 1)):
                go(m, (is_first, "top column"), (is_second, "make due"), "kept due")

        low = {"subtracts": 1, "finds": Finds.TOP_LOW}
        with m.State("make due"), step((P, i), (Q, n - 1), kept=Kept.PQ_TOP, **low, **PRODUCT):
            m.next = "top column"

        with m.State("kept due"), step(kept=Kept.DUE, **low):
            m.next = "top column"

        with m.State("top column"), step(shifts=1, finds=Finds.TOP_HIGH, **self._digit(i + n)):
            m.next = "estimate 0"

    def _estimate(self, m: Module) -> None:
        """total := top * rho div B^2, by columns. Its second digit is q_i; the rest must be 0."""
        low, high = {"left_is": Left.TOP_LOW}, {"left_is": Left.TOP_HIGH}
        high |= {"subtracts": self.top_is_negative}  # The multiplier is given its absolute value.
        products = (
            (0, {**low, "clears": 1, "waits": 1}),
            (1, {**low, "shifts": 1}),
            (0, high),
            (1, {**high, "shifts": 1, "finds": Finds.Q_DIGIT, "place": self.i}),
        )
        for k, (digit, fields) in enumerate(products):
            rho = {"right": (CONSTANT, digit), "right_is": (Right.RHO_LOW, Right.RHO_HIGH)[digit]}
            with m.State(f"estimate {k}"), self.issue(m, "estimate", **rho, **fields, **PRODUCT):
                m.next = f"estimate {k + 1}" if k < 3 else "r"

    def _update(self, m: Module) -> None:
        """Add row i to S, from its lowest digit up."""
        n, i, j = self.n, self.i, self.j
        is_first = i == n - 1

        def step(*digits: Any, **fields: Any) -> Any:
            return self.issue(m, "update", *digits, **fields)

        with m.State("r"):
            keeps = Mux(is_first, Kept.PQ_TOP, Mux(i == n - 2, Kept.PQ_SECOND, Kept.NONE))
            r = {"kept": Kept.D, "less_kept": 1, "makes_d": 1, "keeps": keeps}
            with step((P, i), right_is=Right.NEW_Q, waits=1, **r, **PRODUCT):
                m.next = "hold a and b"

        # This step is taken just as the one above ends its wait, so the estimate is in `total`.
        with m.State("hold a and b"), step((A, i), (B, i), holds=1):
            excess = self.total[2 * self.digit_bits :]  # -1, 0 or 1.
            m.d.sync += [j.eq(0), self.adds_p.eq(excess[-1])]
            go(m, (excess[0], "correct"), (i == 0, "diagonal"), "lower pair")

        # Digit i of S is new in this row, so it is not read.
        column = {"place": i + j, "reads": self.has_digits & (j != 0), "stores": 1}
        column |= {"clears": j == 0, "shifts": 1, "kept": Kept.D}

        with m.State("lower pair"):
            is_kept = is_first & (j == n - 2)  # The look-ahead has made this product.
            pair = PAIR | {"job": Mux(is_kept, Job.NOTHING, Job.MULTIPLY)}
            with step((A, j), (B, j), **column, **pair):
                m.d.sync += j.eq(j + 1)
                go(m, (is_kept, "kept pair"), (j + 1 == i, "diagonal"), "lower pair")

        with m.State("kept pair"), step(kept=Kept.PQ_SECOND, place=2 * n - 3, stores=1):
            m.next = "diagonal"

        with m.State("diagonal"), step((P, i), (Q, i), holds=1, subtracts=1, **column):
            m.d.sync += j.eq(j + 1)
            go(m, (is_first, "end of row"), "higher pair")

        higher = {"less_kept": 1, "subtracts": 1, **column, **PAIR}
        with m.State("higher pair"), step((P, j), (Q, j), **higher):
            m.d.sync += j.eq(j + 1)
            go(m, (j == n - 1, "end of row"), "higher pair")

        with m.State("end of row"), step(shifts=1, finds=Finds.END_OF_ROW, **self._digit(i + n)):
            m.d.sync += [i.eq(i - 1), j.eq(0), self.has_digits.eq(1)]
            go(m, (i == 0, "sign"), "both d")

    def _correct(self, m: Module) -> None:
        """S := S ± p B^(i+1). After the last row, both S and S ± p are kept, and one is chosen."""
        n, i, j = self.n, self.i, self.j
        is_drained = ~has_step(self.fetching, self.multiplying, self.forming, self.adding)
        column = {"job": Job.PASS_LEFT, "clears": j == 0, "shifts": 1, "stores": 1}
        column |= {"subtracts": ~self.adds_p, **self._digit(i + 1 + j)}

        with m.State("correct"), self.issue(m, "correct", (P, j), **column):
            m.d.sync += j.eq(j + 1)
            with m.If(j == n - 1):
                m.d.sync += [j.eq(0), self.has_digits.eq(1)]
                go(m, (i == 0, "diagonal"), "lower pair")

        with m.State("sign"), m.If(is_drained):
            m.d.sync += self.adds_p.eq(self.total[1])  # The overflow's sign.
            m.next = "final"

        with m.State("final"), self.issue(m, "final correction", (P, j), is_final=1, **column):
            m.d.sync += j.eq(j + 1)
            with m.If(j == n - 1):
                m.next = "choose"

        # S is out of range if it overflows either way, or if taking p off it borrows nothing.
        with m.State("choose"), m.If(is_drained):
            m.d.sync += self.takes_final.eq(self.overflow[0] | ~self.total[-1])
            m.next = "idle"

    def compute(self, m: Module) -> None:
        top_low = Signal(self.digit_bits)
        top_high = Signal(self.digit_bits + 1)
        self._fetch(m, top_low, top_high)
        self._add(m, self._form(m))
        self._store(m, top_low, top_high)

    def _fetch(self, m: Module, top_low: Signal, top_high: Signal) -> None:
        b, step = self.digit_bits, self.fetching
        left, right = self.reads["left"].data, self.reads["right"].data
        held_left = Signal(b)
        held_right = Signal(b)
        with m.If(step.holds & self.advances):
            m.d.sync += [held_left.eq(left), held_right.eq(right)]

        left_extra = choose(step.left_is, {Left.PAIR: held_left})
        right_extra = choose(
            step.right_is, {Right.PAIR: held_right, Right.RHO_LOW: 1, Right.RHO_HIGH: 1 << b}
        )
        tops = {Left.TOP_LOW: top_low, Left.TOP_HIGH: top_high}
        new_q = {Right.NEW_Q: self.total[b : 2 * b]}
        m.d.comb += [
            self.multiplier.left.eq(choose(step.left_is, tops, left + left_extra)),
            self.multiplier.right.eq(choose(step.right_is, new_q, right + right_extra)),
            self.must_wait.eq(step.waits & has_step(self.multiplying, self.forming, self.adding)),
        ]

    def _form(self, m: Module) -> Signal:
        """term := product ± kept.

        One adder does both, since -x = ~x + 1. To keep the clock fast, each number is chosen and
        inverted in the stage before its adder. So a kept product serves from two steps later.
        """
        b, coming, step = self.digit_bits, self.multiplying, self.forming
        product = self.multiplier.product
        d = Signal(signed(2 * b + 1))
        next_d = Signal(2 * b)
        due = Signal(2 * b + 1)
        next_due = Signal(2 * b + 1)
        pq_top = Signal(2 * b)
        pq_second = Signal(2 * b + 2)
        kept = Signal.like(self.total)
        formed = Signal.like(self.total)
        term = Signal.like(self.total)

        sources = {Kept.D: d, Kept.PQ_TOP: pq_top, Kept.PQ_SECOND: pq_second, Kept.DUE: due}
        m.d.sync += kept.eq(inverted_if(coming.less_kept, choose(coming.kept, sources)))
        with m.If(coming.finds == Finds.END_OF_ROW):
            m.d.sync += [d.eq(next_d), due.eq(next_due)]
        m.d.sync += step.eq(self.leaving_multiplier())

        m.d.comb += formed.eq(product + kept + step.less_kept)
        m.d.sync += term.eq(inverted_if(step.subtracts, formed))
        with m.If(step.makes_d):
            m.d.sync += d.eq(formed)
        for name, register, value in (
            (Kept.PQ_TOP, pq_top, product),
            (Kept.PQ_SECOND, pq_second, product),
            (Kept.NEXT_D, next_d, product),
            (Kept.NEXT_DUE, next_due, formed),
        ):
            with m.If(step.keeps == name):
                m.d.sync += register.eq(value)
        return term

    def _add(self, m: Module, term: Signal) -> None:
        coming, step, total = self.forming, self.adding, self.total
        digit = Signal(self.digit_bits + 2)  # Of S. The top column has the overflow above it.
        above = Mux(coming.finds == Finds.TOP_HIGH, self.overflow.as_unsigned(), 0)
        m.d.sync += digit.eq(Mux(coming.reads, Cat(self.reads["result"].data, above), 0))
        m.d.sync += step.eq(coming)

        before = Mux(step.clears, 0, Mux(step.shifts, total >> self.digit_bits, total))
        with m.If(step.is_real):
            m.d.sync += total.eq(before + digit + term + step.subtracts)

    def _store(self, m: Module, top_low: Signal, top_high: Signal) -> None:
        b, step, total = self.digit_bits, self.storing, self.total
        self.connect_result(m, total[:b])
        with m.Switch(step.finds):
            with m.Case(Finds.TOP_LOW):
                m.d.sync += top_low.eq(total)
            with m.Case(Finds.TOP_HIGH):
                high = total[: b + 2].as_signed()  # From a little below 0 to a little above B.
                m.d.sync += [top_high.eq(abs(high)), self.top_is_negative.eq(high < 0)]
            with m.Case(Finds.Q_DIGIT):
                self.store_quotient(m, step.place, total[b : 2 * b])
            with m.Case(Finds.END_OF_ROW):
                m.d.sync += self.overflow.eq(total)


def choose(selector: Any, values: dict[Any, Any], otherwise: Any = 0) -> Any:
    for case, value in values.items():
        otherwise = Mux(selector == case, value, otherwise)
    return otherwise


def inverted_if(condition: Value, x: Value) -> Value:
    return x ^ condition.as_signed()  # A signed bit is 0 or -1, which is all ones.
