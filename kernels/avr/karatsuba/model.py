"""`karatsuba` on plain integers, in the symbols and steps of its generator.

Each `note` gives numbers that the chip holds when that phase ends (common/steps.py). Each `assert`
is a bound that lets the generator drop a carry, or keep one in a single byte.
"""

from ..common.steps import Note, ignore, within


def karatsuba(a: int, b: int, n: int, depth: int, note: Note = ignore) -> int:
    """a * b, for n-byte operands."""
    if depth == 2:
        return two_levels(a, b, 256 ** (n // 4), note)
    return many_levels(a, b, n, depth, note)


def excess(first: int, second: int, V: int) -> int:
    """For two differences, from what subtracting modulo V leaves of them (signs.py)."""
    d, s = first % V, first < 0
    e, t = second % V, second < 0
    return s * e + t * d - s * t * V


def signed_product(first: int, second: int, V: int) -> int:
    return (first % V) * (second % V) - excess(first, second, V) * V


def one_level(a: int, b: int, V: int, note: Note = ignore) -> int:
    (a_B, a_A), (b_B, b_A) = divmod(a, V), divmod(b, V)
    L_B, L_A = divmod(a_A * b_A, V)
    note("low product", L_A=L_A, L_B=L_B)
    G_B, G_A = divmod(a_B * b_B + L_B, V)
    assert G_B < V
    note("high product", G_A=G_A, G_B=G_B)
    d, e = a_A - a_B, b_B - b_A
    note("differences", d=d % V)
    if V == 256**5 and d < 0:  # The schedule for halves of five bytes makes d positive.
        d, e = -d, -e
    upper, second_quarter = divmod((d % V) * (e % V) + L_A + G_A, V)
    note("middle product", second_quarter=second_quarter, upper=upper)
    assert -V <= excess(d, e, V) < V
    carry, third_quarter = divmod(upper - excess(d, e, V) + G_A + G_B, V)
    assert -1 <= carry <= 2
    assert 0 <= G_B + carry < V
    note("combine", third_quarter=third_quarter, top_quarter=G_B + carry)
    return L_A + second_quarter * V + third_quarter * V**2 + (G_B + carry) * V**3


def absolute_differences(a: int, b: int, V: int) -> tuple[int, int, bool]:
    """x and y with x y = |M|, and whether M > 0. If M = 0, that may be either."""
    (a_B, a_A), (b_B, b_A) = divmod(a, V), divmod(b, V)
    return abs(a_A - a_B), abs(b_B - b_A), (a_A < a_B) != (b_B < b_A)


def many_levels(a: int, b: int, n: int, depth: int, note: Note = ignore) -> int:
    V: int = 256 ** (n // 2)
    if depth == 1:
        return one_level(a, b, V, note)

    def product(phase: str, x: int, y: int) -> tuple[int, int]:
        return divmod(many_levels(x, y, n // 2, depth - 1, within(note, phase)), V)

    x, y, is_positive = absolute_differences(a, b, V)
    note("differences", x=x, y=y, mask=-is_positive)
    M_B, M_A = product("M", x, y)
    note("M", M_A=M_A, M_B=M_B, mask=-is_positive)
    L_B, L_A = product("L", a % V, b % V)
    note("L", L_A=L_A, L_B=L_B)
    H_B, H_A = product("H", a // V, b // V)
    note("H", H_A=H_A, H_B=H_B, L_A=L_A, L_B=L_B, M_A=M_A, M_B=M_B, mask=-is_positive)

    sign = 1 if is_positive else -1
    carry, second_quarter = divmod(H_A + L_B + L_A - sign * M_A, V)
    carry, third_quarter = divmod(H_A + L_B + H_B - sign * M_B + carry, V)
    assert -1 <= carry <= 4
    assert 0 <= H_B + carry < V
    return L_A + second_quarter * V + third_quarter * V**2 + (H_B + carry) * V**3


def middle_products(a: int, b: int, W: int, note: Note = ignore) -> tuple[int, int]:
    """M, as four words with its sign, and its deferred carry: M = words + carry W^3."""
    x, y, is_positive = absolute_differences(a, b, W**2)
    (x1, x0), (y1, y0) = divmod(x, W), divmod(y, W)
    note("differences", x0=x0, x1=x1, y=y, d=(x1 - x0) % W, s=-(x1 < x0), is_positive=is_positive)
    window, m0 = divmod(x0 * y0, W)
    note("M: low product", m0=m0, window=window)
    g1, g0 = divmod(x1 * y1 + window, W)
    note("M: high product", g0=g0, g1=g1, e=y0 - y1)
    carry, m1_m2 = divmod(signed_product(x1 - x0, y0 - y1, W) + m0 + g0 + (g0 + g1) * W, W**2)
    assert -2 <= carry <= 2
    note(
        "M",
        m0=m0,
        m1=m1_m2 % W,
        upper_words=m1_m2 // W + g1 * W,
        borrow=-carry,
        is_positive=is_positive,
    )
    sign = 1 if is_positive else -1
    return sign * (m0 + m1_m2 * W + g1 * W**3), sign * carry


def low_and_high_products(a: int, b: int, W: int, note: Note = ignore) -> tuple[int, int, int, int]:
    """L_A, F, and two words of G_B with their deferred carry at W. L_A + G = F + G_B V."""
    a0, a1, a2, a3 = (a // W**i % W for i in range(4))
    b0, b1, b2, b3 = (b // W**i % W for i in range(4))

    def difference_product(d: int, e: int, h: int) -> tuple[int, int, int]:
        carry, words = divmod(signed_product(d, e, W) + (1 + W) * h, W**2)
        assert -1 <= carry <= 1
        return words % W, words // W, -carry

    h0, l0 = divmod(a0 * b0, W)
    note("L: low product", l0=l0, h0=h0)
    n0, n1, borrow = difference_product(a0 - a1, b1 - b0, h0)
    note("L: middle product", n0=n0, n1=n1, borrow=borrow)
    beta = n1 - n0 - borrow * W
    h1, l1 = divmod(a1 * b1 + n0 + l0, W)
    note("L", L_A=l0 + l1 * W, l1=l1, h1=h1, beta=beta % W, beta_borrow=-(beta // W))

    h2, l2 = divmod(a2 * b2 + l1 + h1, W)
    note("H: low product", l2=l2, h2=h2)
    n2, n3, borrow = difference_product(a2 - a3, b3 - b2, h2)
    note("H: middle product", n2=n2, n3=n3, borrow=borrow)
    delta = n2 - n3
    h3, l3 = divmod(a3 * b3 + n3, W)
    note("H", l2=l2, l3=l3, h3=h3, delta=delta, borrow=borrow, beta=beta % W)
    assert max(h1, h2, h3) < W  # A product and two more words fit two words.

    F = (beta + l2) + (delta + l2 + l3) * W
    return l0 + l1 * W, F, (l3 + h3) % W + h3 * W, (l3 + h3) // W - borrow


def two_levels(a: int, b: int, W: int, note: Note = ignore) -> int:
    V = W**2
    M_words, M_carry = middle_products(a, b, W, note)
    L_A, F, G_B_words, G_B_carry = low_and_high_products(a, b, W, note)
    assert -4 * V < F < 4 * V
    M, G_B = M_words + M_carry * W**3, G_B_words + G_B_carry * W
    z = L_A + F * V + (F + G_B - L_A) * V**2 + G_B * V**3 - M * V
    assert 0 <= z < V**4
    note("combine", z=z)
    return z
