"""The elliptic curves, with textbook affine addition (chord and tangent) in gmpy2."""

import json
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import gmpy2

from avrkit.errors import InputError
from avrkit.spec.contracts import Field
from avrkit.spec.fields import any_field, opf_field, p192_field
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import default_u

CURVE_BITS = (160, 192, 224, 256)
NIST_BITS = (192, 256)
Point = tuple[int, int]  # Where a result may be the point at infinity, that is None.


@dataclass(frozen=True)
class Curve:
    """B y^2 = x^3 + A x^2 + a x + b (mod p), and a point on it whose order is prime."""

    name: str
    field: Field
    generator: Point
    order: int
    prefix: str  # Of the symbols of kernels that are generated for its field.
    a: int = 0
    b: int = 0
    A: int = 0
    B: int = 1
    # On a GLV curve (beta x, y) = eigenvalue * (x, y), and each vector (v0, v1) of the basis has
    # v0 + v1 * eigenvalue = 0 (mod order). The basis has the determinant +order.
    beta: int = 0
    eigenvalue: int = 0
    basis: tuple[tuple[int, ...], ...] = ()

    @property
    def p(self) -> int:
        return self.field.modulus

    @property
    def bits(self) -> int:
        return self.field.bits

    @property
    def is_x_only(self) -> bool:
        """Whether it is a Montgomery curve, whose kernels take and give x alone."""
        return self.A != 0

    @property
    def a24(self) -> int:
        """The constant of a Montgomery curve's doubling."""
        return (self.A + 2) // 4

    def y_squared(self, x: int) -> int:
        return int(gmpy2.divm(((x + self.A) * x + self.a) * x + self.b, self.B, self.p))

    def has_x(self, x: int) -> bool:
        return bool(gmpy2.jacobi(self.y_squared(x), self.p) >= 0)

    def add(self, first: Point | None, second: Point | None) -> Point | None:
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2), p = first, second, self.p
        if x1 != x2:
            slope = gmpy2.divm(y2 - y1, x2 - x1, p)
        elif (y1 + y2) % p:
            slope = gmpy2.divm((3 * x1 + 2 * self.A) * x1 + self.a, 2 * self.B * y1, p)
        else:
            return None
        x = (self.B * slope * slope - self.A - x1 - x2) % p
        return int(x), int((slope * (x1 - x) - y1) % p)

    def multiply(self, k: int, point: Point) -> Point | None:
        total = None
        for bit in f"{k:b}":
            total = self.add(total, total)
            if bit == "1":
                total = self.add(total, point)
        return total

    def multiply_x(self, k: int, x: int) -> int | None:
        """The x of k * (x, y), found without taking the square root that y needs.

        (x, 1) lies on the curve whose B is y^2 times as large, and its multiples have the same x.
        """
        y_squared = self.y_squared(x)
        scaled = replace(self, B=self.B * y_squared % self.p) if y_squared else self
        product = scaled.multiply(k, (x, 1 if y_squared else 0))
        return None if product is None else product[0]


@cache
def p192_curve() -> Curve:
    """From NIST's FIPS 186."""
    return Curve(
        name="NIST P-192",
        field=p192_field(),
        generator=(
            0x188DA80EB03090F67CBF20EB43A18800F4FF0AFD82FF1012,
            0x07192B95FFC8DA78631011ED6B24CDD573F977A11E794811,
        ),
        order=0xFFFFFFFFFFFFFFFFFFFFFFFF99DEF836146BC9B1B4D22831,
        prefix="p192",
        a=-3,
        b=0x64210519E59C80E70FA7E9AB72243049FEB8DEECC146B9B1,
    )


@cache
def p256_curve() -> Curve:
    """From NIST's FIPS 186."""
    return Curve(
        name="NIST P-256",
        field=any_field(256, 2**256 - 2**224 + 2**192 + 2**96 - 1),
        generator=(
            0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
            0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
        ),
        order=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
        prefix="p256",
        a=-3,
        b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
    )


def nist_curve(bits: int) -> Curve:
    return {192: p192_curve, 256: p256_curve}[bits]()


@cache
def curve25519(bits: int = 256) -> Curve:
    """From RFC 7748. It has 8 * order points, and its twist has 4 times a prime."""
    return Curve(
        name="Curve25519",
        field=any_field(bits, 2**255 - 19),
        generator=(9, 0x20AE19A1B8A086B4E01EDD2C7748D14C923D4D7E6D7C61B229E9C5A27ECED3D9),
        order=2**252 + 0x14DEF9DEA2F79CD65812631A5CF5D3ED,
        prefix="p25519",
        a=1,
        A=486662,
    )


def glv_curve(bits: int) -> Curve:
    row = _row("glv", bits, default_u(bits))
    return replace(
        _over_opf(f"y^2 = x^3 + {row['b']}", row),
        b=row["b"],
        beta=int(row["beta"], 16),
        eigenvalue=int(row["lambda"], 16),
        basis=tuple(tuple(int(entry, 16) for entry in vector) for vector in row["basis"]),
    )


def montgomery_curve(bits: int, u: Number | None = None) -> Curve:
    row = _row("montgomery", bits, default_u(bits) if u is None else read_number(u, "u"))
    equation = f"{row['B']} y^2 = x^3 + {row['A']} x^2 + x".removeprefix("1 ")
    return replace(_over_opf(equation, row), a=1, A=row["A"], B=row["B"])


def _over_opf(equation: str, row: dict[str, Any]) -> Curve:
    field = opf_field(row["bits"], row["u"])
    return Curve(
        name=f"{equation} modulo {field.modulus_text}",
        field=field,
        generator=(int(row["x"], 16), int(row["y"], 16)),
        order=int(row["order"], 16),
        prefix=f"opf{field.bits}",
    )


@cache
def _row(family: str, bits: int, u: int) -> dict[str, Any]:
    stored = json.loads(files("avrkit.data").joinpath("curves.json").read_bytes())[family]
    rows: dict[int, dict[str, Any]] = {row["u"]: row for row in stored if row["bits"] == bits}
    if u not in rows:
        choices = " or ".join(map(str, rows))
        raise InputError(f"There is no such {bits}-bit curve with u = {u}. Choose u = {choices}.")
    return rows[u]


@cache
def sec_curves() -> dict[int, Curve]:
    """The six of SEC 2 that Blümel et al. timed, by their bits. OpenSSL printed the parameters."""
    found = {}
    text = files("avrkit.data").joinpath("sec_curves.csv").read_text(encoding="utf-8")
    for line in text.splitlines()[1:]:
        name, *numbers = line.split(",")
        p, a, b, x, y, order = (int(each, 0) for each in numbers)
        bits = p.bit_length()
        found[bits] = Curve(name, any_field(bits, p), (x, y), order, name, a, b)
    return found
