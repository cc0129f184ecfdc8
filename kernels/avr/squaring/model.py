"""`sqr_karatsuba` on plain integers, in the symbols and steps of karatsuba.py.

Each `assert` is a bound that lets the generator drop a carry. common/steps.py explains `note`.
"""

from itertools import combinations

from ..common.steps import Note, ignore


def sqr_karatsuba(a: int, n: int, note: Note = ignore) -> int:
    """a^2, for a of n bytes."""
    half = n // 2
    V = 1 << 8 * half
    a_B, a_A = divmod(a, V)

    L_B, L_A = divmod(square(a_A, half), V)
    note("L", L_A=L_A, L_B=L_B)
    G_B, G_A = divmod(square(a_B, half, plus=L_B), V)
    note("H", L_A=L_A, G_A=G_A, G_B=G_B, a_B=a_B)
    difference = abs(a_B - a_A)
    note("difference", L_A=L_A, G_A=G_A, G_B=G_B, difference=difference)
    M_B, M_A = divmod(square(difference, half), V)

    # Subtraction and addition each have a chain of their own. The borrow is 0 or -1.
    borrow, second = divmod(L_A - M_A, V)
    carry, second = divmod(second + G_A, V)
    note("M: combine", second=second, borrow=borrow, minus_carry=-carry)
    borrow, third = divmod(G_A - M_B + borrow, V)
    carry, third = divmod(third + G_B + carry, V)
    fourth = G_B + carry + borrow
    assert 0 <= fourth < V
    note("M: combine", third=third, net_carry=carry + borrow, fourth=fourth)
    return L_A + second * V + third * V**2 + fourth * V**3


def square(x: int, n: int, plus: int = 0) -> int:
    """x^2 + plus, for x and plus of n bytes, as in triangle.py."""
    byte = x.to_bytes(n, "little")
    triangle = sum(byte[i] * byte[j] * 256 ** (i + j) for i, j in combinations(range(n), 2))
    diagonal = sum(byte[i] ** 2 * 256 ** (2 * i) for i in range(n))
    assert triangle < 256 ** (2 * n - 1)
    for i in range(n):  # Wherever a part ends, its carry fits into the next square's low byte.
        below = 256 ** (2 * i)
        carry = (2 * (triangle % below) + diagonal % below + plus % below) // below
        assert byte[i] ** 2 % 256 + carry < 256
    total = 2 * triangle + diagonal + plus
    assert total < 256 ** (2 * n)
    return total
