"""The helper that holds a kernel to its model must reject a model that differs."""

import random

import pytest
from support import load

from .phase_states import follow, kinds

OPERANDS = [divmod(random.Random(seed).getrandbits(64), 2**32) for seed in range(8)]


def model(phase="low product", step_error=0, result_error=0):
    def multiply(a, b, note):
        low = (a % 2**16) * (b % 2**16)
        note(phase, stored=low % 2**16, kept=(low >> 16) + step_error)
        return a * b + result_error

    return multiply


def test_values_are_found_where_the_kernel_has_them():
    places = follow(load("karatsuba", 32), model(), OPERANDS)
    assert "z[1]" in places["low product", "stored"][1]
    assert kinds(places["low product", "kept"]) == {"r"}


@pytest.mark.parametrize(
    ("broken", "operands", "message"),
    [
        (model(step_error=256), OPERANDS, "byte 1 of kept is nowhere"),
        (model(phase="set up"), OPERANDS, "is nowhere"),
        (model(phase="combine"), OPERANDS, "of kept is nowhere"),
        (model(phase="lower product"), OPERANDS, "no phase"),
        (model(result_error=1), OPERANDS, "results differ"),
        (model(), [(0, 1), (0, 2)], "never varies"),
        (lambda a, b, note: a * b, OPERANDS, "notes nothing"),
    ],
)
def test_a_model_that_differs_is_rejected(broken, operands, message):
    with pytest.raises(AssertionError, match=message):
        follow(load("karatsuba", 32), broken, operands)
