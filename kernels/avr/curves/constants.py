"""The constants in each curve kernel's parameters.h. The field stores x as x * 2^shift."""

import gmpy2

from avrkit.spec.curves.curve import Curve
from avrkit.targets.avr.curve_kernel import Constants

from .model import COMBS, comb_entries, division_steps


def _bytes(value: int, n_bytes: int) -> bytes:
    """In two's complement, if it is negative."""
    return int(value % 256**n_bytes).to_bytes(n_bytes, "little")


def _elements(curve: Curve, shift: int, **values: int) -> dict[str, bytes]:
    return {name: _bytes((x << shift) % curve.p, curve.bits // 8) for name, x in values.items()}


def _common(curve: Curve, shift: int) -> dict[str, int | bytes]:
    n = curve.bits // 8
    return {
        "N": n,
        "ORDER_BITS": curve.order.bit_length(),
        "ORDER": _bytes(curve.order, n),
        "PRIME": _bytes(curve.p, n),
        "MOST_MULTIPLES": (256**n - 1) // curve.p,
        **_elements(curve, shift, ONE=1, R_SQUARED=1 << shift),
    }


def montgomery_constants(curve: Curve, shift: int) -> Constants:
    return {
        **_common(curve, shift),
        "U": curve.field.parameters["u"],
        "A24": curve.a24,
        **_elements(curve, shift, CURVE_A=curve.A, CURVE_B=curve.B),
    }


def weierstrass_constants(curve: Curve, shift: int) -> Constants:
    return {
        **_common(curve, shift),
        "A_IS_MINUS_THREE": int(curve.a == -3),
        **_elements(curve, shift, CURVE_A=curve.a, CURVE_B=curve.b),
    }


def _inversion(curve: Curve, shift: int) -> Constants:
    """What inverse.h needs. It is given x 2^shift, and must return 2^shift / x."""
    steps = division_steps(curve.bits)
    scale = int(gmpy2.divm(1 << shift, 1 << steps, curve.p))
    weights = {f"{i}": scale << shift + i * curve.bits for i in range(3)}
    return {
        "STEPS": steps,
        "WEIGHTS": b"".join(_elements(curve, shift, **weights).values()),
        **_elements(curve, shift, MINUS_BIAS=-scale << 3 * curve.bits - 1),
    }


def x25519_constants(curve: Curve, shift: int) -> Constants:
    return {**_common(curve, shift), **_inversion(curve, shift)}


def nist_constants(curve: Curve, shift: int) -> Constants:
    return {**weierstrass_constants(curve, shift), **_inversion(curve, shift)}


def nist_ladder_constants(curve: Curve, shift: int) -> Constants:
    more = _elements(curve, shift, SIX=6, ONE_HALF=(curve.p + 1) // 2)
    return {**nist_constants(curve, shift), **more}


def comb_constants(curve: Curve, shift: int) -> Constants:
    """The tables of nist_public_key.c. In each, the same byte of all entries lies together."""
    tables = b""
    for comb in range(COMBS):
        entries = []
        for multiple in comb_entries(curve.bits, comb):
            x, y = curve.multiply(multiple, curve.generator) or (0, 0)
            entries.append(b"".join(_elements(curve, shift, x=x, y=y).values()))
        tables += b"".join(map(bytes, zip(*entries, strict=True)))
    return {**nist_constants(curve, shift), "COMBS": COMBS, "COMB_TABLES": tables}


def glv_constants(curve: Curve, shift: int) -> Constants:
    """What opf_glv.c needs to split k, from the basis (v1, v2) of its lattice.

    (k, 0) = c1 v1 + c2 v2, for c1 = k v2[1] / order and c2 = -k v1[1] / order.
    If a c would be negative, its vector is negated instead, so the chip needs no signed product.
    """
    n, (v1, v2) = curve.bits // 8, curve.basis
    half = n // 2 + 1
    constants = {**weierstrass_constants(curve, shift), **_elements(curve, shift, BETA=curve.beta)}
    for i, (vector, slope) in enumerate(((v1, v2[1]), (v2, -v1[1])), 1):
        reciprocal = (abs(slope) << 8 * (n + 1)) // curve.order
        constants[f"RECIPROCAL_{i}"] = _bytes(reciprocal, half + 1)
        constants[f"STEP_{i}"] = b"".join(_bytes(-gmpy2.sign(slope) * x, half) for x in vector)
    return constants
