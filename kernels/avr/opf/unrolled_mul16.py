"""z := a * b  (mod p),  p = u * 2^k + 1,  k = 8n - 16,  for a 16-bit b, in one pass.

With R = 2^(8n), any quotient q such that 0 <= a b - q p < R will do. So q need not be exact: before
it is rounded down, it may fall short of a b / p by up to (R - p) / p. The top few bytes of a are
enough for such an estimate. Then

    z = a b - q - q u 2^k   (mod R)

is summed from the low end. There is no Montgomery factor, so z is in whatever form a was.

Requires  a: any n-byte value, b: any 2-byte value, least significant byte first.
          n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z may be the same buffer as a. b may lie anywhere, for it is read first.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014) time this operation in Table 1, but give no method.
"""

from itertools import count

from avrkit.builder import R0, R1, Asm, add, carry_mask, load, multiply, point, store, subtract
from avrkit.spec.primes import opf_modulus
from avrkit.targets.avr.builder.chains import cleared
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.registers import Reg

from .unrolled_reduction import U_BYTES, built_in_u, load_constant

B_BYTES = 2


def opf_mul16_unrolled(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        b_cells = point(asm, "X", "b").cells(B_BYTES)
        a = point(asm, "Z", "a").cells(n)
    with asm.phase("set up"):
        b = load(asm, "b", b_cells)
        asm.release(*b_cells[0].pointer.registers)
        z = point(asm, "X", "z").cells(n)
        asm.keep_zero()

    with asm.phase("quotient"):
        (*minus_q, minus_q_top), sign = negated_quotient(asm, ratio(asm, a), b)
    with asm.phase("top of Q p"):
        top = load(asm, "top", [sign] * U_BYTES)
        u = load_constant(asm, asm.take("u", U_BYTES, upper=True), built_in_u(asm))
        add_low_product(asm, top, minus_q, u)
        asm.release(*u)

    with asm.phase("product"):
        # The bytes of -q p are added on the way, as a b is summed by rows:
        #     | minus_q: 2 bytes | minus_q_top | sign, sign, ... | top: 2 bytes |
        #       the first window   one byte for each row           added last
        a_low, a_top = a[:-U_BYTES], a[-U_BYTES:]
        middle = [*[asm.zero] * len(minus_q), minus_q_top]
        middle += [sign] * (len(a_low) - len(middle))
        window = multiply(asm, a_low, b, minus_q, plus=middle, low_to=z[:-U_BYTES])
        asm.release(minus_q_top, sign)
        add(asm, top, window)  # 0 <= z < R, so from here on, whatever carries out cancels.
        asm.release(*window)
        add_low_product(asm, top, load(asm, "a", a_top), b)
        store(asm, z[-U_BYTES:], top)


def ratio_bytes(n: int, p: int) -> int:
    """The fewest bytes t of a / p that keep q's estimate within (R - p) / p of a b / p.

    `ratio` falls short by less than t + 2 units of 2^(1 - 8t): one each for truncating a, the
    reciprocal and the result, and one for each of the t - 1 rows that leave products out.
    """
    return next(t for t in count(3) if 2 * (t + 2) * 0xFFFF * p <= (256**n - p) * 256**t)


def ratio(asm: Asm, a: list[Cell]) -> list[Reg]:
    """2^(8t - 1) a / p or a little less, in t bytes: the upper half of a times a reciprocal."""
    n = len(a)
    p = opf_modulus(8 * n, built_in_u(asm))
    t = ratio_bytes(n, p)
    reciprocal = (256 ** (n + t) // (2 * p)).to_bytes(t, "little")  # It fits, for 2p > R.
    y: list[Reg] = []
    total: list[Reg] = []
    for byte, cell in zip(reciprocal, reversed(a), strict=False):
        # Each row starts one byte lower in a, so all start in the same column.
        y = load(asm, cell.name, [cell]) + y
        x = load_constant(asm, asm.take("reciprocal", 1, upper=True), byte)
        total = multiply(asm, x, y, total, keep_x=False)
    asm.release(*y, total[0])
    return total[1:]


def negated_quotient(asm: Asm, fraction: list[Reg], b: list[Reg]) -> tuple[list[Reg], Reg]:
    """-q in three bytes, and its sign as a mask. Uses up the fraction that `ratio` gave."""
    *below, half, low, high = multiply(asm, b, fraction)
    asm.release(*below, *fraction)
    asm.lsl(half)  # `ratio` gave half of a / p, so double the product.
    asm.rol(low)
    asm.rol(high)
    third = carry_mask(asm, "-q[2]")  # q < 2 b has 17 bits.
    asm.release(half)
    minus_q = [*cleared(asm, "-q", 2), third]
    subtract(asm, minus_q, [low, high])
    asm.release(low, high)
    (sign,) = load(asm, "sign", [third])
    asm.asr(sign)  # The top byte is 0, -1 or -2, so one shift spreads its sign.
    return minus_q, sign


def add_low_product(asm: Asm, total: list[Reg], x: list[Reg], y: list[Reg]) -> None:
    """total += x y (mod 2^16), all of two bytes. Changes C."""
    asm.mul(x[0], y[0])
    add(asm, total, [R0, R1])
    for i in (0, 1):
        asm.mul(x[i], y[1 - i])
        asm.add(total[1], R0)
