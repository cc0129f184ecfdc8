"""The curves' parameters, and the model that the chip is judged by."""

from itertools import islice

import gmpy2
import pytest

from avrkit.spec.curves.curve import CURVE_BITS, glv_curve, montgomery_curve, p192_curve
from avrkit.spec.inputs.general import carry_heavy, uniform
from avrkit.spec.named_contracts import make_contract

GLV = [glv_curve(bits) for bits in CURVE_BITS]
MONTGOMERY = [*map(montgomery_curve, CURVE_BITS), montgomery_curve(160, 65356)]


@pytest.mark.parametrize("curve", [p192_curve(), *GLV, *MONTGOMERY], ids=lambda curve: curve.name)
def test_the_generator_has_the_stated_prime_order(curve):
    x, y = curve.generator
    assert gmpy2.is_prime(curve.p)
    assert gmpy2.is_prime(curve.order)
    assert curve.y_squared(x) == y * y % curve.p
    assert curve.multiply(curve.order, (x, y)) is None
    cofactor = 4 if curve.is_x_only else 1
    assert (curve.p + 1 - cofactor * curve.order) ** 2 <= 4 * curve.p  # Hasse's bound.


@pytest.mark.parametrize("curve", GLV, ids=lambda curve: curve.name)
def test_the_endomorphism_and_its_lattice(curve):
    (x, y), ((a1, b1), (a2, b2)) = curve.generator, curve.basis
    assert curve.multiply(curve.eigenvalue, (x, y)) == (curve.beta * x % curve.p, y)
    assert [(a + b * curve.eigenvalue) % curve.order for a, b in curve.basis] == [0, 0]
    assert a1 * b2 - a2 * b1 == curve.order
    # opf_glv relies on this bound for the size of its halves.
    assert max(abs(a1) + abs(a2), abs(b1) + abs(b2)) * 0.51 < 2 ** (curve.bits // 2 + 1)


def test_x_alone_agrees_with_the_whole_point():
    curve = MONTGOMERY[0]
    assert curve.multiply_x(3**90, curve.generator[0]) == curve.multiply(3**90, curve.generator)[0]
    assert [curve.multiply_x(k, 0) for k in (1, 2, 3)] == [0, None, 0]


@pytest.mark.parametrize("name", ["glv_point_add", "glv_point_double", "ladder_point_add"])
def test_a_projective_result_may_have_any_z_but_must_be_the_right_point(name):
    contract = make_contract(name, 160)
    operands = next(uniform(contract))
    point = contract.decode(contract.expected(operands), contract.result)
    assert contract.accepts(operands, contract.encode(point, contract.result, z=12345))
    assert not contract.accepts(operands, contract.expected(operands) ^ 1)
    assert not contract.accepts(operands, 0)


@pytest.mark.parametrize("name", ["scalar_mul", "glv_scalar_mul", "ladder_scalar_mul"])
def test_hard_inputs_hold_each_kind_of_bad_operand_and_uniform_ones_none(name):
    contract = make_contract(name, 192)
    objections = " ".join(map(str, map(contract.objection, islice(carry_heavy(contract), 17))))
    assert all(kind in objections for kind in ("out of range", "not below p", "not on the curve"))
    assert not any(map(contract.objection, islice(uniform(contract), 3)))
