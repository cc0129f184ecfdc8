"""The field operations of a scalar multiplication, counted while it is computed."""

from avrkit.spec.curves.curve import Curve, Point

_Jacobian = tuple[int, int, int]  # (X, Y, Z) stands for the point (X / Z^2, Y / Z^3).


class CountingField:
    """The integers modulo p. A square counts as a multiplication, and a difference as a sum."""

    def __init__(self, p: int) -> None:
        self.p, self.multiplications, self.additions = p, 0, 0

    def mul(self, x: int, y: int) -> int:
        self.multiplications += 1
        return x * y % self.p

    def add(self, x: int, y: int) -> int:
        self.additions += 1
        return (x + y) % self.p

    def sub(self, x: int, y: int) -> int:
        return self.add(x, -y)

    def twice(self, x: int) -> int:
        return self.add(x, x)

    def invert(self, x: int) -> int:
        """As x^(p - 2), which needs no other hardware than the multiplier."""
        power = x
        for bit in f"{self.p - 2:b}"[1:]:
            power = self.mul(power, power)
            power = self.mul(power, x) if bit == "1" else power
        return power


def scalar_multiplication(f: CountingField, curve: Curve, k: int) -> Point:
    """k times the generator, by double-and-add. a is 0 or -3, and 0 < k < the order."""
    total = (*curve.generator, 1)
    for bit in f"{k:b}"[1:]:
        total = _double(f, total, curve.a)
        total = _add(f, total, curve.generator) if bit == "1" else total
    x, y, z = total
    inverse = f.invert(z)
    square = f.mul(inverse, inverse)
    return f.mul(x, square), f.mul(y, f.mul(square, inverse))


def _double(f: CountingField, point: _Jacobian, a: int) -> _Jacobian:
    x, y, z = point
    if a:  # Then 3 X^2 + a Z^4 = 3 (X - Z^2)(X + Z^2).
        zz = f.mul(z, z)
        third = f.mul(f.sub(x, zz), f.add(x, zz))
    else:
        third = f.mul(x, x)
    slope, yy2 = f.add(f.twice(third), third), f.twice(f.mul(y, y))
    s = f.twice(f.mul(x, yy2))
    new_x = f.sub(f.mul(slope, slope), f.twice(s))
    new_y = f.sub(f.mul(slope, f.sub(s, new_x)), f.twice(f.mul(yy2, yy2)))
    return new_x, new_y, f.twice(f.mul(y, z))


def _add(f: CountingField, point: _Jacobian, other: Point) -> _Jacobian:
    x, y, z = point
    zz = f.mul(z, z)
    run, rise = f.sub(f.mul(other[0], zz), x), f.sub(f.mul(other[1], f.mul(zz, z)), y)
    square = f.mul(run, run)
    cube, v = f.mul(square, run), f.mul(x, square)
    new_x = f.sub(f.sub(f.mul(rise, rise), cube), f.twice(v))
    return new_x, f.sub(f.mul(rise, f.sub(v, new_x)), f.mul(y, cube)), f.mul(z, run)
