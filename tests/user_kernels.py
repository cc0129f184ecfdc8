"""Kernels as users write them: splits of every kind, models, reductions and other conventions.

A split is a tree. `None` multiplies directly, and `Karatsuba` or `Toom` splits the operands and
says how to multiply the parts. Every kernel here gives the right result.
"""

from functools import cache
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

import avrkit

_HELPERS = """
#include <stdint.h>
#include <string.h>
typedef uint8_t u8;
#define HELPER static __attribute__((noinline, noclone, unused))

/* z[0..m+n) = x[0..m) * y[0..n) */
HELPER void rows(u8 *z, const u8 *x, u8 m, const u8 *y, u8 n) {
    memset(z, 0, m + n);
    for (u8 i = 0; i < m; i++) {
        u8 carry = 0;
        for (u8 j = 0; j < n; j++) {
            uint16_t t = (uint16_t)x[i] * y[j] + z[i + j] + carry;
            z[i + j] = t, carry = t >> 8;
        }
        z[i + n] = carry;
    }
}
/* z[0..n) += x[0..m), or -= if the mask is ff */
HELPER void add(u8 *z, u8 n, const u8 *x, u8 m, u8 mask) {
    uint16_t t = mask & 1;
    for (u8 i = 0; i < n; i++) t += z[i] + (u8)((i < m ? x[i] : 0) ^ mask), z[i] = t, t >>= 8;
}
HELPER void negate(u8 *z, u8 n, u8 mask) {
    uint16_t t = mask & 1;
    for (u8 i = 0; i < n; i++) t += (u8)(z[i] ^ mask), z[i] = t, t >>= 8;
}
HELPER void add_if(u8 *z, u8 n, const u8 *x, u8 m, u8 mask) {
    uint16_t t = 0;
    for (u8 i = 0; i < n; i++) t += z[i] + (u8)((i < m ? x[i] : 0) & mask), z[i] = t, t >>= 8;
}
HELPER void triangle(u8 *z, const u8 *x, u8 n) {
    u8 t[2];
    memset(z, 0, 2 * n);
    for (u8 i = 0; i < n; i++)
        for (u8 j = 0; j <= i; j++) {
            rows(t, x + i, 1, x + j, 1);
            for (u8 k = i == j; k < 2; k++) add(z + i + j, 2 * n - i - j, t, 2, 0);
        }
}
HELPER void halve(u8 *z, u8 n) {
    for (u8 i = 0; i < n; i++) z[i] = z[i] >> 1 | (i + 1 < n ? z[i + 1] << 7 : 0);
}
/* Exact, since 1/3 = (1 + 4 + 16 + ...) * -1 modulo a power of two. */
HELPER void third(u8 *z, u8 n) {
    u8 t[n];
    memcpy(t, z, n), memset(z, 0, n);
    for (u8 k = 0; k < 4 * n; k++) add(z, n, t, n, 255), add(t, n, t, n, 0), add(t, n, t, n, 0);
}
"""


class Karatsuba(NamedTuple):
    """`middle` is "absolute" or "signed" differences, "sum" with its carry masked, or "carry"."""

    sizes: tuple[int, ...]  # In proportion, lowest part first.
    middle: str = "absolute"
    inner: object = None


class Toom(NamedTuple):
    """Three parts, at 0, 1, -1, 2 and infinity."""

    inner: object = None


class _Writer:
    def __init__(self, is_square):
        self.is_square, self.functions = is_square, {}

    def text(self):
        return "".join(
            f"HELPER void {name}(u8 *z, const u8 *a, const u8 *b) {{\n{body}\n}}\n"
            for name, body in self.functions.values()
        )

    def product(self, tree, n, z, x, y):
        """A call that sets z[0..2n) to x * y."""
        if tree is None or n == 1:
            if self.is_square:
                return f"triangle({z}, {x}, {n});"
            return f"rows({z}, {x}, {n}, {y}, {n});"
        if (tree, n) not in self.functions:
            body = self.toom(tree, n) if isinstance(tree, Toom) else self.karatsuba(tree, n)
            text = "\n".join(body)  # This writes the functions that it calls.
            self.functions[tree, n] = f"split{len(self.functions)}", text
        return f"{self.functions[tree, n][0]}({z}, {x}, {y});"

    def karatsuba(self, tree, n):
        starts = [-(-k * n // sum(tree.sizes)) for k in accumulate(tree.sizes, initial=0)]
        parts = [(start, stop - start) for start, stop in pairwise(starts)]
        yield f"u8 p[{2 * n}], x[{n + 1}], y[{n + 1}], m[{2 * n + 2}], s, t;"
        for at, size in parts:
            yield self.product(tree.inner, size, f"p + {2 * at}", f"a + {at}", f"b + {at}")
        yield f"memcpy(z, p, {2 * n});"
        for (low, i), (high, j) in combinations(parts, 2):
            k, is_sum = max(i, j), tree.middle in ("sum", "carry")
            for made, given in ("xa", "yb"):
                yield f"memset({made}, 0, {k + 1}), memcpy({made}, {given} + {low}, {i});"
                yield f"add({made}, {k + 1}, {given} + {high}, {j}, {0 if is_sum else 255});"
            yield f"s = x[{k}], t = y[{k}], memset(m, 0, sizeof m);"
            if tree.middle == "absolute":
                yield f"negate(x, {k}, s), negate(y, {k}, t);"
            yield self.product(tree.inner, k + (tree.middle == "carry"), "m", "x", "y")
            if tree.middle == "absolute":
                yield f"negate(m, {2 * k + 1}, s ^ t);"
            elif tree.middle != "carry":  # The top bytes are 0, and 1 or -1: mask instead.
                flip = f"negate(m, {2 * k + 1}, 255);" * (not is_sum)
                yield f"s = -(s & 1), t = -(t & 1); {flip}"
                yield f"add_if(m + {k}, {k + 1}, y, {k}, s), add_if(m + {k}, {k + 1}, x, {k}, t);"
                yield f"{flip} m[{2 * k}] += s & t & 1;"
            yield f"negate(m, {2 * k + 1}, 255);"
            for at, size in ((low, i), (high, j)):
                yield f"add(m, {2 * k + 1}, p + {2 * at}, {2 * size}, 0);"
            yield f"negate(m, {2 * k + 1}, {255 * is_sum});"
            yield f"add(z + {low + high}, {2 * n - low - high}, m, {2 * k + 1}, 0);"

    def toom(self, tree, n):
        k = -(-n // 3)
        top, w = n - 2 * k, 2 * k + 2
        yield f"u8 v[5][{w}], x[{k + 1}], y[{k + 1}], s; memset(v, 0, sizeof v);"
        yield self.product(tree.inner, k, "v[0]", "a", "b")
        yield self.product(tree.inner, top, "v[4]", f"a + {2 * k}", f"b + {2 * k}")
        for slot, point in enumerate((1, -1, 2), 1):
            for made, given in ("xa", "yb"):
                yield f"memset({made}, 0, {k + 1});"
                for power, size in enumerate((k, k, top)):
                    mask = 255 * (point**power < 0)
                    term = f"add({made}, {k + 1}, {given} + {power * k}, {size}, {mask});"
                    yield term * abs(point**power)
            yield f"s = (int8_t)(x[{k}] ^ y[{k}]) >> 7;"
            yield "".join(f"negate({x}, {k + 1}, (int8_t){x}[{k}] >> 7);" for x in "xy")
            yield self.product(tree.inner, k + 1, f"v[{slot}]", "x", "y")
            yield f"negate(v[{slot}], {w}, s);"
        # Bodrato's interpolation, which leaves the coefficients in v[0], v[2], v[1], v[3], v[4].
        yield f"#define SUB(i, j) add(v[i], {w}, v[j], {w}, 255)"
        yield f"SUB(3, 2), third(v[3], {w}), SUB(2, 1), negate(v[2], {w}, 255), halve(v[2], {w});"
        yield f"SUB(1, 0), SUB(3, 1), halve(v[3], {w}), SUB(1, 2), SUB(1, 4);"
        yield f"SUB(3, 4), SUB(3, 4), SUB(2, 3), memset(z, 0, {2 * n});"
        for power, slot in enumerate((0, 2, 1, 3, 4)):
            yield f"add(z + {power * k}, {2 * n - power * k}, v[{slot}], {w}, 0);"


def _kernel(body, contract, bits, operands="ab", functions="", **parameters):
    arguments = "".join(f", const u8 *{name}" for name in operands)
    source = f"{_HELPERS}{functions}\nvoid mine(u8 *z{arguments}) {{\n{body}\n}}\n"
    return avrkit.build(source, contract, bits, entry="mine", **parameters)


@cache
def split(tree, n, contract="mul"):
    """A product, or with "sqr" a square, of `n` bytes."""
    is_square = contract == "sqr"
    writer = _Writer(is_square)
    call = writer.product(tree, n, "z", "a", "a" if is_square else "b")
    return _kernel(call, contract, 8 * n, "a" if is_square else "ab", writer.text())


def zero_padded():
    """Seven bytes, multiplied as eight."""
    writer = _Writer(False)
    call = writer.product(Karatsuba((1, 1)), 8, "t", "x", "y")
    body = "u8 x[8] = {0}, y[8] = {0}, t[16]; memcpy(x, a, 7), memcpy(y, b, 7);"
    return _kernel(f"{body} {call} memcpy(z, t, 14);", "mul", 56, functions=writer.text())


def doubling_a_half():
    """A square of four bytes, as l * l + 2h * l + h * h."""
    body = """u8 d[3] = {a[2], a[3]}, t[5]; add(d, 3, d, 3, 0); rows(t, d, 3, a, 2);
        triangle(z, a, 2), triangle(z + 4, a + 2, 2), add(z + 2, 6, t, 5, 0);"""
    return _kernel(body, "sqr", 32, "a")


_MODELS = {
    "low half": (
        lambda a, b: a * b % 2**32,
        "u8 t[8]; memset(z, 0, 4); for (u8 i = 0; i < 4; i++) "
        "rows(t, a + i, 1, b, 4 - i), add(z + i, 4 - i, t, 4, 0);",
    ),
    "multiply and add": (lambda a, b, c: a * b + c, "rows(z, a, 4, b, 4); add(z, 8, c, 4, 0);"),
    "two products": (
        lambda a, b, c: (a * b + a * c) % 2**64,
        "u8 t[8]; rows(z, a, 4, b, 4); rows(t, a, 4, c, 4); add(z, 8, t, 8, 0);",
    ),
    "three factors": (
        lambda a, b, c: a * b * c,
        "u8 t[8]; rows(t, a, 4, b, 4); rows(z, t, 8, c, 4);",
    ),
    "square": (lambda a: a * a, "triangle(z, a, 4);"),
    "cube": (lambda a: a**3, "u8 t[8]; triangle(t, a, 4); rows(z, t, 8, a, 4);"),
    "tenfold": (lambda a: 10 * a, "u8 ten = 10; rows(z, a, 4, &ten, 1);"),
    "sum": (lambda a, b: a + b, "memcpy(z, a, 4); z[4] = 0; add(z, 5, b, 4, 0);"),
}


@cache
def modelled(name):
    """On 32-bit operands."""
    model, body = _MODELS[name]
    return _kernel(body, model, 32, "abc"[: model.__code__.co_argcount])


def _array(name, value, n):
    return f"u8 {name}[{n}] = {{{', '.join(map(str, value.to_bytes(n, 'little')))}}};"


@cache
def folded(p, n):
    """Twice, the part above 2^(8n) is multiplied by a small constant. Then its carry is added."""
    c = pow(2, 8 * n, p)
    k = -(-c.bit_length() // 8)
    body = f"""{_array("c", c, k)} u8 t[{2 * n}], u[{n + k}], v[{2 * k}];
        rows(t, a, {n}, b, {n}); rows(u, t + {n}, {n}, c, {k}); add(u, {n + k}, t, {n}, 0);
        rows(v, u + {n}, {k}, c, {k}); u[{n}] = 0; add(u, {n + 1}, v, {2 * k}, 0);
        add_if(u, {n}, c, {k}, -u[{n}]); memcpy(z, u, {n});"""
    return _kernel(body, "field_mul", 8 * n, modulus=p)


@cache
def montgomery(p, n, steps):
    """A byte of q at a time, with a shift of `steps` bytes: `n` or more."""
    size = n + steps + 1
    body = f"""{_array("p", p, n)} u8 t[{size}] = {{0}}, u[{n + 1}], q[2];
        u8 inverse = {-pow(p, -1, 256) % 256};
        rows(t, a, {n}, b, {n});
        for (u8 i = 0; i < {steps}; i++)
            rows(q, t + i, 1, &inverse, 1), rows(u, q, 1, p, {n}),
            add(t + i, {size} - i, u, {n + 1}, 0);
        negate(p, {n}, 255); add_if(t + {steps}, {n}, p, {n}, -t[{size - 1}]);
        memcpy(z, t + {steps}, {n});"""
    return _kernel(body, "field_mul", 8 * n, modulus=p, shift=8 * steps)


# r27:r26:r25:r24 := r19:r18 * r21:r20
IN_REGISTERS = """\
times:  clr r30
        mul r18, r20
        movw r24, r0
        mul r19, r21
        movw r26, r0
        mul r19, r20
        rcall gather
        mul r18, r21
        rcall gather
        ret
gather: add r25, r0
        adc r26, r1
        adc r27, r30
        ret
"""
OVER_A = IN_REGISTERS.replace("ret\ngather", "movw r20, r24\nmovw r18, r26\nret\ngather")
IN_PLACE = """\
.section .bss
left:   .skip 2
right:  .skip 1
.text
times:  lds r18, left
        lds r19, right
        mul r18, r19
        sts left, r0
        sts left + 1, r1
        ret
"""
BY_VALUE = "#include <stdint.h>\nuint32_t f(uint16_t a, uint16_t b) { return (uint32_t)a * b; }"


def at_registers(source=IN_REGISTERS, z="r27:r26:r25:r24", **options):
    at = {"a": "r19:r18", "b": "r21:r20", "z": z}
    return avrkit.build(source, "mul", 16, entry="times", at=at, **options)
