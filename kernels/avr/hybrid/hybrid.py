"""z := a * b by the hybrid method: product scanning on d-byte words, operand scanning inside.

A column of word products is summed in 2d + 1 registers, so each byte of z is stored once. A word
product holds d bytes of b and takes a's bytes one at a time: 2d loads for d^2 products.

    stores = 2n        loads = 2n * ceil(n / d)

A byte product lands in the middle of that long sum, and its carry must go somewhere. Without
carry catchers it travels along the row of products, and then up through the rest of the sum. With
them it is counted in a spare register, a *catcher*, which is added when the column ends.

Requires  a, b: any n-byte values, least significant byte first; 2 <= n <= 32.
          1 <= d <= 4 with carry catchers, and 1 <= d <= 6 without.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Gura et al. (2004); carry catchers from Scott and Szczechowiak (2007); Seo and Kim
          (2014), Figures 1(c) and 4. Both ways of carrying are inferred, and may not be the
          authors': our upper catchers go on counting in the next column, and are added only
          then. If d does not divide n, the top word is short.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from avrkit.builder import R0, R1, Asm, add, carry_mask, load, point, store
from avrkit.errors import InputError
from avrkit.targets.avr.builder.memory import Cell, split
from avrkit.targets.avr.builder.registers import Reg

from ..product_scanning.product_scanning import column

REGISTERS = 30  # r2-r31.
PRODUCT_BYTES = 2  # So the lowest byte that a product's carry can go into is byte 2.

# The defaults, from trying every choice at every n. Catchers must be cleared, emptied and saved,
# so they are faster only from some n on. This gives that n for each d, and for d left out.
CATCHERS_PAY_FROM = {None: 6, 2: 6, 3: 5, 4: 6}
# The widest d is the fastest, with these exceptions: {catching: {d: the n for which it wins}}.
NARROWER_WINS: dict[bool, dict[int, tuple[int, ...]]] = {
    True: {1: (2, 3), 2: (4,), 3: (5, 6, 9)},
    False: {2: (4,), 3: (6, 9), 4: (7, 8, 16, 31, 32), 5: (10, 13, 14, 15, 19, 20, 25)},
}


def hybrid(asm: Asm, n: int, *, d: int | None = None, carry_catchers: int | None = None) -> None:
    d, catching = choose(n, d, carry_catchers)
    with asm.phase("entry"):
        z = point(asm, "X", "z").cells(2 * n)
        a = split(point(asm, "Y", "a").cells(n), d)
        b = split(point(asm, "Z", "b").cells(n), d)
    with asm.phase("set up"):
        asm.keep_zero()

    total = WordSum(d, catching)
    last = 2 * len(a) - 2
    for k in range(last + 1):
        with asm.phase("column", k):
            rest = z[k * d :]
            total.widen(asm, rest)
            for i, j in column(k, len(a)):
                total.add_word_product(asm, a[i], b[j])
            total.shift_out(asm, rest if k == last else rest[:d])


@dataclass
class WordSum:
    """The sum of a column of word products: at most 32 and a carry, so below 256^(2d + 1).

        total       0   1   2  ...  2d - 1   2d
        catchers            0  ...  2d - 3

    Unlike products/accumulator.py it has a fixed layout, as in the papers, which is cleared at the
    start of each column. Both lists stop early at the top of z, where no carry can arise.
    """

    d: int
    catching: bool
    total: list[Reg] = field(default_factory=list)
    catchers: list[Reg] = field(default_factory=list)

    def widen(self, asm: Asm, z: Sequence[Cell]) -> None:
        """Take the registers that a column needs, if it starts at z[0]."""
        places = [cell.offset for cell in z[: 2 * self.d + 1]]
        names = [f"sum[{place}]" for place in places[len(self.total) :]]
        caught = places[PRODUCT_BYTES + len(self.catchers) : 2 * self.d] if self.catching else []
        fresh = zeros(asm, [*names, *(f"catcher[{place}]" for place in caught)])
        self.total += fresh[: len(names)]
        self.catchers += fresh[len(names) :]

    def add_word_product(self, asm: Asm, x: Sequence[Cell], y: Sequence[Cell]) -> None:
        """Add x * y, one row for each byte of x. Changes C."""
        held = [load(asm, cell.name, [cell])[0] for cell in y]
        for i, cell in enumerate(x):
            (x_i,) = load(asm, cell.name, [cell])
            if self.catching:
                catching_row(asm, self.total[i:], self.counters()[i:], x_i, held)
            else:
                propagating_row(asm, self.total[i:], x_i, held)
            asm.release(x_i)
        asm.release(*held)

    def counters(self) -> list[Reg]:
        """Where carries into bytes 2 to 2d go. Byte 2d gets only carries, so needs no catcher."""
        return self.catchers + self.total[2 * self.d :]

    def shift_out(self, asm: Asm, z: Sequence[Cell]) -> None:
        """Finish and store the low bytes. The rest is the carry into the next column. Changes C."""
        done = len(z)
        if spent := self.catchers[:done]:
            # Add the lowest catchers, which the next column would not use. The carry out of that
            # chain is counted by the next catcher up.
            caught = self.total[PRODUCT_BYTES:][: len(spent)]
            add(asm, caught + self.counters()[done : done + 1], spent)
            asm.release(*spent)
        store(asm, z, self.total[:done])
        del self.total[:done], self.catchers[:done]


def catching_row(
    asm: Asm, total: Sequence[Reg], catchers: Sequence[Reg], x: Reg, y: Sequence[Reg]
) -> None:
    """total += x * y, but for the carries, which the catchers count. Changes C."""
    for j, y_j in enumerate(y):
        asm.mul(x, y_j)
        # A catcher counts at most 32 products and one chain of catchers: it never overflows.
        add(asm, [*total[j : j + PRODUCT_BYTES], *catchers[j : j + 1]], [R0, R1])


def propagating_row(asm: Asm, total: Sequence[Reg], x: Reg, y: Sequence[Reg]) -> None:
    """total += x * y. Each carry is added to the next product; the last ripples up. Changes C."""
    carry = None
    for j, y_j in enumerate(y):
        asm.mul(x, y_j)
        if carry:
            asm.sub(R1, carry)  # A product's high byte is at most 0xfe, so it has room for 1.
            asm.release(carry)
        if j < len(y) - 1:
            add(asm, total[j : j + PRODUCT_BYTES], [R0, R1])
            carry = carry_mask(asm, "-carry")  # `mul` will overwrite C.
        else:
            add(asm, total[j:], [R0, R1])


def zeros(asm: Asm, names: Sequence[str]) -> list[Reg]:
    """New registers that hold 0. Once one pair is clear, `movw` clears each other pair."""
    registers = {register.number: register for register in asm.take("zero", len(names))}
    for register, name in zip(registers.values(), names, strict=True):
        register.name = name
    pairs = [number for number in registers if number % 2 == 0 and number + 1 in registers]
    for number, register in registers.items():
        if number - number % 2 not in pairs[1:]:
            asm.clr(register)
    for number in pairs[1:]:
        asm.movw(registers[number], registers[pairs[0]])
    return list(registers.values())


def registers_needed(d: int, catching: bool) -> int:
    """Three pointers, zero, the sum, a word of b, a byte of a, and the catchers or one carry."""
    return 6 + 1 + (2 * d + 1) + d + 1 + (2 * d - 2 if catching else 1)


def choose(n: int, d: int | None, carry_catchers: int | None) -> tuple[int, bool]:
    """The options, checked, with the fastest value for each that was left out."""
    if carry_catchers not in (None, 0, 1):
        raise InputError(f"carry_catchers is a switch, not {carry_catchers}. Choose 0 or 1.")
    if carry_catchers is None:
        catching = d in CATCHERS_PAY_FROM and n >= CATCHERS_PAY_FROM[d]
    else:
        catching = bool(carry_catchers)
    widest = max(w for w in range(REGISTERS) if registers_needed(w, catching) <= REGISTERS)
    if d is None:
        d = next((w for w, sizes in NARROWER_WINS[catching].items() if n in sizes), widest)
    if not 1 <= d <= widest:
        reason = (
            f"d = {d} needs {registers_needed(d, catching)} registers "
            f"{'with' if catching else 'even without'} carry catchers, but there are {REGISTERS}"
            if d
            else "d = 0 makes words of no bytes"
        )
        raise InputError(f"{reason}. Choose d from 1 to {widest}.")
    return d, catching
