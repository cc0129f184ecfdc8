"""`opf_mul_unrolled` and `opf_sqr_unrolled` on plain integers, in their symbols and steps.

Operands have n bytes, and p = u 2^k + 1 with k = 8n - 16. unrolled_reduction.py derives the steps.
Each `assert` is a bound that the generator relies on. common/steps.py explains `note`.
"""

from ..common.steps import Note, ignore, within
from ..karatsuba.model import karatsuba
from ..squaring.model import sqr_karatsuba


def opf_mul(a: int, b: int, n: int, u: int, note: Note = ignore) -> int:
    """a b / 2^(8n) (mod p)."""
    product = karatsuba(a, b, n, depth=2, note=within(note, "product"))
    note("product", product=product)
    return montgomery_reduce(product, n, u, note)


def opf_sqr(a: int, n: int, u: int, note: Note = ignore) -> int:
    """a^2 / 2^(8n) (mod p)."""
    product = sqr_karatsuba(a, n, within(note, "square"))
    note("square", product=product)
    return montgomery_reduce(product, n, u, note)


def montgomery_reduce(product: int, n: int, u: int, note: Note = ignore) -> int:
    k, R = 8 * n - 16, 256**n
    p: int = u * 2**k + 1
    S, q = divmod(product, 2**k)  # q still lacks its top two bytes.

    # S -= q u, a block of q at a time. Each byte of u has a row, and each row its own borrow.
    borrows, start = [0, 0], 0
    n_narrow = -n % 3
    for i, width in enumerate([3] * ((n - 2 * n_narrow) // 3) + [2] * n_narrow):
        block = bytes_of(q, start, width)
        for j in (0, 1):
            window = bytes_of(S, start + j, width)
            carry, rest = divmod(window - bytes_of(u, j, 1) * block - borrows[j], 256**width)
            S += (rest - window) * 256 ** (start + j)
            borrows[j] = -carry
            assert 0 <= borrows[j] < 256
        if i == 0:
            q += bytes_of(S, 0, 2) * 2**k
        start += width
        note(f"subtract q u: block {i}", q=q, S=S, low_borrow=borrows[0], high_borrow=borrows[1])
    S -= (borrows[0] + 256 * borrows[1]) * R
    C = int(S < 0)
    note("subtract q u", S=S % (R * 2**16), C=C)

    result: int = S // 2**16
    assert result * R == product - q * p
    assert -p < result < R
    return result + C * p


def bytes_of(x: int, start: int, count: int) -> int:
    return (x >> 8 * start) % (1 << 8 * count)
