"""P-192's multiplications on plain integers, in the symbols and steps of their generators.

Each returns the very number that its kernel stores, which may be p or more. Each `note` gives
numbers that the chip holds when that phase ends (common/steps.py). Each `assert` is a bound that
lets the generator drop a carry, or keep one in a single byte.
"""

from ..common.steps import Note, ignore
from ..karatsuba.model import low_and_high_products, middle_products, two_levels

W, V = 2**48, 2**96
D = 2**64 + 1  # p = 2^192 - D.
Carries = dict[int, int]  # Deferred carries, by their weights.


def p192_mul(a: int, b: int, note: Note = ignore) -> int:
    product = two_levels(a, b, W, note)
    w0, w1, w2, w3, w4, w5 = (product >> 64 * i & 2**64 - 1 for i in range(6))
    S = (w0 + w3 + w5) + (w1 + w3 + w4 + w5) * 2**64 + (w2 + w4 + w5) * 2**128
    note("sum words", S=S)
    c, r = divmod(S, 2**192)
    assert c <= 3
    overflow, r = divmod(r + c * D, 2**192)
    assert not overflow or r + D < 2**67
    note("fold", z=r + overflow * D)
    return r + overflow * D


def p192_rsr_mul(a: int, b: int, note: Note = ignore) -> int:
    M_words, M_carry = middle_products(a, b, W, note)
    L_A, F, G_B_words, G_B_carry = low_and_high_products(a, b, W, note)
    T = F + G_B_words + G_B_carry * W
    assert -8 * V < T < 8 * V
    note("sum T", T=T, G_B=G_B_words, G_B_carry=G_B_carry)
    S, carries = merge(T, G_B_words, L_A)
    S -= M_words
    carries |= {2**64 * W: G_B_carry, W**3: -M_carry}
    note("merge", S=S, G_B_carry=G_B_carry, M_carry=-M_carry, low_carry=carries[2**64])
    return fold_with_carries(S, carries, note)


def p192_rsr_sqr(a: int, note: Note = ignore) -> int:
    a_B, a_A = divmod(a, V)
    note("difference", difference=abs(a_A - a_B))
    M = (a_A - a_B) ** 2
    note("M", M_A=M % V, M_B=M // V)
    L_B, L_A = divmod(a_A**2, V)
    note("L", L_A=L_A, L_B=L_B)
    G_B, G_A = divmod(a_B**2 + L_B, V)
    assert G_B < V
    note("H", G_A=G_A, G_B=G_B)
    T = L_A + G_A + G_B
    note("sum T", T=T, G_B=G_B)
    S, carries = merge(T, G_B, L_A)
    S -= M
    assert -2 <= S >> 192 <= 3
    note("merge", S=S, low_carry=carries[2**64], T_carry=carries[V])
    return fold_with_carries(S, carries, note)


def merge(T: int, G_B: int, L_A: int) -> tuple[int, Carries]:
    """T + T V + G_B 2^64 - L' + l 2^32 - l 2^160, but for two carries, which are deferred."""
    L_prime, low = divmod(L_A, 2**32)  # `low` is l.
    T_carry, T_words = divmod(T, V)
    T_high, T_low = divmod(T_words, 2**64)
    low_carry, S_low = divmod(T_low - L_prime + low * 2**32, 2**64)
    S = S_low + (T_high + G_B) * 2**64 + T * V - low * 2**160
    return S, {2**64: low_carry, V: T_carry}


def fold_with_carries(S: int, carries: Carries, note: Note = ignore) -> int:
    c, r = divmod(S, 2**192)
    assert all(-16 <= carry <= 16 for carry in (c, *carries.values()))
    deferred = sum(carry * weight for weight, carry in carries.items())
    overflow, r = divmod(r + c * D + deferred, 2**192)
    assert -1 <= overflow <= 1
    note("fold: first fold", r=r, overflow=overflow)
    z = r + overflow * D
    untouched = 256 * max(carries)  # The second fold stops below this weight.
    assert z // untouched == r // untouched
    note("fold", z=z)
    return z
