"""z := a * b, with one digit product for each pair of digits: n(n + 1)/2 of them, not n^2.

Take n digits of d bytes, in base B = 2^(8d), and let D_i = a_i b_i. Karatsuba's identity holds
for any two digits, with no recursion:

    a_i b_j + a_j b_i = (a_i + a_j)(b_i + b_j) - D_i - D_j.

Summing over the pairs j < i,

    a b = sum of (a_i + a_j)(b_i + b_j) B^(i+j)  +  2 sum of D_i B^(2i)  -  sum of owed_k B^k.

The last sum subtracts each D_i in the n columns from i up. That includes its own column, 2i, where
it should be added, and so the middle sum adds it twice. owed_k is the total of the digits that are
subtracted in column k. It differs from the next by only two digits, so it is a running sum.

A sum of two digits is one bit wider than a digit. Hardware widens its multiplier for that. Here
the low d bytes are multiplied, and the terms due to the two carry bits are added under masks.

Requires  a, b: any values of n d bytes, least significant byte first; n >= 2, 4 <= n d <= 32.
          The option d is from 1 to 4. The widest that divides the size is the fastest.
Ensures   z is the whole product.
Overlap   a may equal b; z overlaps neither, for it holds the D_i meanwhile.
Timing    No branches. Addresses depend on the pointers only.
Source    Blümel, Laue and Huss (2005), "Improved Multiplication". Its order is inferred and may
          not be theirs: the D_i come first, then the pairs by columns. The running sum is ours.
"""

from collections.abc import Sequence

from avrkit.builder import R0, Asm, add, carry_mask, load, point, push, seek, store, subtract
from avrkit.errors import InputError
from avrkit.targets.avr.builder.chains import cleared
from avrkit.targets.avr.builder.memory import Cell, Pushed, split
from avrkit.targets.avr.builder.products.rows import add_segment, first_row
from avrkit.targets.avr.builder.registers import Reg, named

# A column's sum and two factors take 4d + 1 registers, a row takes 3 more, and zero and a mask
# one each. The pointers and `mul` leave 24.
MAX_DIGIT_BYTES = 4

Digits = list[list[Cell]]


def pairwise(asm: Asm, n_bytes: int, *, d: int | None = None) -> None:
    d = digit_bytes(n_bytes, d)
    with asm.phase("entry"):
        z = split(point(asm, "X", "z").cells(2 * n_bytes), d)
        a = split(point(asm, "Y", "a").cells(n_bytes), d)
        b = split(point(asm, "Z", "b").cells(n_bytes), d)
    with asm.phase("set up"):
        asm.keep_zero()
    owed = diagonal(asm, z, a, b)
    columns(asm, z, a, b, owed)


def digit_bytes(n_bytes: int, d: int | None) -> int:
    """The option d, checked; or the fastest, if it was left out."""
    valid = [k for k in range(1, min(MAX_DIGIT_BYTES, n_bytes // 2) + 1) if n_bytes % k == 0]
    if d is None or d in valid:
        return d or valid[-1]
    if d == 0 or n_bytes % d:
        reason = f"{n_bytes} bytes are not a whole number of {d}-byte digits"
    elif d == n_bytes:
        reason = "one digit makes no pair"
    else:
        reason = f"the registers run out beyond {MAX_DIGIT_BYTES}-byte digits"
    raise InputError(f"d = {d} will not do: {reason}. Choose d from: {', '.join(map(str, valid))}.")


def diagonal(asm: Asm, z: Digits, a: Digits, b: Digits) -> dict[int, list[Pushed]]:
    """Leave each D_i in digits 2i and 2i + 1 of z, and push owed_k from the top column down to 1.

    D_i's low digit counts in columns i to i + n - 1, and its high digit one column higher. owed_k
    sums at most 64 digits, so d + 1 bytes hold it. Only digits that were added are subtracted
    again, so it is never negative.
    """
    n, d = len(a), len(a[0])
    pushed = {}
    with asm.phase("set up"):
        owed = cleared(asm, "owed", d + 1)
    for i in reversed(range(n)):
        with asm.phase("diagonal", i):
            a_i, b_i = load(asm, "a_i", a[i]), load(asm, "b_i", b[i])
            product = multiply_digits(asm, a_i, b_i)
            add(asm, owed, product[d:])
            pushed[i + n] = push(asm, owed, keep=True)
            add(asm, owed, product[:d])
            seek(asm, z[2 * i][0])
            store(asm, z[2 * i] + z[2 * i + 1], product)
            asm.release(*b_i)
    with asm.phase("running sum"):
        for k in reversed(range(1, n)):
            for digit in z[2 * k + 1 : 2 * k + 3]:  # The two that begin at column k + 1.
                seek(asm, digit[0])
                subtract(asm, owed, digit)
            pushed[k] = push(asm, owed, keep=True)
    asm.release(*owed)
    return pushed


def columns(asm: Asm, z: Digits, a: Digits, b: Digits, owed: dict[int, list[Pushed]]) -> None:
    """Finish z, a digit at a time. Digit 0 is D_0's low digit, which is there already.

    The sum is kept modulo 2^8 B^2. Once a column has all its pairs the sum is not negative,
    because a pair's product is at least D_i + D_j. At most 16 pairs leave it below 2^7 B^2.
    """
    n, d = len(a), len(a[0])
    with asm.phase("set up"):
        total = [*cleared(asm, "sum", d + 1), *asm.take("sum", d)]
    for k in range(1, 2 * n):
        with asm.phase("column", k):
            named("sum", total, start=k * d)
            carried, fresh = total[: d + 1], total[d + 1 :]
            seek(asm, z[k][0])
            digit = load(asm, "D", z[k])
            for _ in range(2):
                add(asm, carried, digit)  # Below 2^7 B + 2 B: no carry out.
            asm.release(*digit)
            subtract(asm, carried, owed[k])
            if k < 2 * n - 1:
                for register in fresh:
                    asm.sbc(register, register)  # Extends the sign.
            for i in range(k // 2 + 1, min(k + 1, n)):
                add_pair(asm, total, (a[i], a[k - i]), (b[i], b[k - i]))
            seek(asm, z[k][0])
            store(asm, z[k], total[:d], keep=True)
            total = total[d:] + total[:d]  # Renaming shifts the sum for free.


def add_pair(asm: Asm, total: list[Reg], a: Sequence[list[Cell]], b: Sequence[list[Cell]]) -> None:
    """total += (the sum of a's two digits) * (the sum of b's), modulo its length. Changes C.

    With carry bits s and t, (x + s B)(y + t B) = x y + (t x + s y) B + s t B^2.
    """
    d = len(a[0])
    lower, upper = total[:d], total[d:]
    with asm.phase("digit sums"):
        x, y = load(asm, "a_i+a_j", a[0]), load(asm, "b_i+b_j", b[0])
        add(asm, x, a[1])
        s = carry_mask(asm, "s")
        add(asm, y, b[1])
        t = carry_mask(asm, "t")
    with asm.phase("carry bits"):
        for place, register in enumerate(x):
            asm.mov(R0, register)
            asm.and_(R0, t)  # Keeps C.
            (asm.adc if place else asm.add)(upper[place], R0)
        asm.adc(upper[d], asm.zero)
        asm.and_(t, s)
        asm.sub(upper[d], t)  # The mask is -s t.
        asm.release(t)
    with asm.phase("multiply"):
        high = multiply_digits(asm, x, y, lower)[d:]
        add(asm, upper, high)
    with asm.phase("carry bits"):
        for register in y:
            asm.and_(register, s)
        add(asm, upper, y)
    asm.release(*high, *y, s)


def multiply_digits(asm: Asm, x: list[Reg], y: list[Reg], onto: Sequence[Reg] = ()) -> list[Reg]:
    """x * y + onto, whose registers take the low digit. Uses up x. Changes C."""
    product = list(onto)
    if not onto and len(y) <= 2:  # Too short for `first_row`.
        product = cleared(asm, "product", len(y))
    for i, x_i in enumerate(x):
        if product:
            product[i:] = add_segment(asm, product[i:], x_i, y, None)
        else:
            product += first_row(asm, x_i, y)
        asm.release(x_i)
    return product
