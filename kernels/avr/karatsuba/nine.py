"""Two levels of Karatsuba as one schedule of nine word products, for words of up to six bytes.

Split a = a0 + a1 W + a2 W^2 + a3 W^3, and b likewise, and let V = W^2. With A for a lower half
and B for an upper one,

    L = a_A b_A       H = a_B b_B       M = (a_A - a_B)(b_A - b_B)
    a b = (1 + V)(L + V H) - M V.

Each of L, H and M is three word products. Between products, a word that waits in memory costs
four cycles a byte, so the order is chosen to hand as many as possible straight on in registers.
L and H are never formed: see karatsuba_sides.py. What is left to do is a few additions, which
mul/karatsuba.py makes into the whole product, and p192/rsr_mul.py into its residue.

No carry between words is rippled on. It waits in a byte of its own, and the last pass adds them
all. Most such bytes count downwards, as `sbc r, r` leaves them: we call that a *debt*.
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Cell, bookmark, seek

from .middle import Middle, middle_product
from .sides import Sides, side_products

LONGEST_WORD_BYTES = 6  # Four words, a parked product, zero and Y must fit the registers.


def nine_products(
    asm: Asm,
    a: list[Cell],
    b: list[Cell],
    l_a: list[Cell],
    m_low: Sequence[Cell],
    addresses: Sequence[Cell],
    m_debt: Cell,
) -> tuple[Middle, Sides]:
    """M, and then L + V H. Takes a behind X and b behind Z, and frees both. Changes C and T.

    The cells are behind Y: two words for the lower half of L, one for the lowest of M, four bytes
    for the addresses of a and b, and one for M's debt. Needs r2-r25, with `asm.zero` among them.
    """
    with asm.phase("set up"):
        # X and Z hold numbers whenever they can: that saves more than it costs to load them again.
        seek(asm, a[0])
        a_mark = bookmark(asm, a[0].pointer, addresses[:2])
        b_mark = bookmark(asm, b[0].pointer, addresses[2:])
    middle = middle_product(asm, a, b, m_low, m_debt, scratch=l_a[: len(m_low)])
    return middle, side_products(asm, a, b, l_a, a_mark, b_mark)
