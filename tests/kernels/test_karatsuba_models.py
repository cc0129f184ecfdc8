"""The models of Karatsuba and of P-192 take their kernels' steps, and the headers are true."""

import inspect
from functools import cache, partial
from itertools import islice

import pytest
from avrkit.kernels.avr.karatsuba import model as karatsuba_model
from avrkit.kernels.avr.p192 import model as p192_model
from support import case, load

from avrkit.spec.inputs.general import carry_heavy, result_targeted, uniform
from avrkit.spec.inputs.vectors import hard_vectors
from avrkit.spec.named_contracts import make_contract

from .phase_states import follow, kinds

CONTRACTS = {"p192_mul": "p192_mul", "p192_rsr_mul": "rsr_mul", "p192_rsr_sqr": "rsr_sqr"}


@cache
def operands(name, bits, count):
    contract = make_contract(CONTRACTS.get(name, "mul"), bits)
    stored = [vector.operands for vector in hard_vectors() if vector.suits(contract)]
    drawn = (islice(kind(contract), count) for kind in (uniform, carry_heavy, result_targeted))
    return [*stored, *(tuple(map(int, each)) for some in drawn for each in some)]


def model_of(name, bits, depth):
    if name == "karatsuba":
        return partial(karatsuba_model.karatsuba, n=bits // 8, depth=depth)
    return getattr(p192_model, name)


@cache
def places(name, bits=192, depth=None):
    kernel = load(name, bits, **({"depth": depth} if depth else {}))
    return follow(kernel, model_of(name, bits, depth), operands(name, bits, 80))


ONE_LEVEL = [(bits, 1) for bits in range(32, 161, 16)]
TWO_LEVELS = [(bits, 2) for bits in range(32, 257, 32)]
MANY_LEVELS = [(64, 3), (256, 3), (192, 3), (128, 4), (256, 5)]
QUICK = {(64, 1), (80, 1), (96, 1), (160, 1), (64, 2), (192, 2), (256, 2), (64, 3)}


@pytest.mark.parametrize(
    ("bits", "depth"),
    [case(*each, is_quick=each in QUICK) for each in ONE_LEVEL + TWO_LEVELS + MANY_LEVELS],
)
def test_karatsuba_takes_its_models_steps(bits, depth):
    assert places("karatsuba", bits, depth)


@pytest.mark.parametrize("name", CONTRACTS)
def test_p192_takes_its_models_steps(name):
    assert places(name)


# Rows of the headers' tables: what is in registers ("r"), on the stack, in z and in the T flag.
HEADERS = {
    ("karatsuba", 64, 1): {"high product": {"r": "G_A G_B"}, "low product": {"z": "L_A"}},
    ("karatsuba", 80, 1): {"high product": {"r": "G_A G_B"}},
    ("karatsuba", 96, 1): {"high product": {"stack": "G_A G_B"}, "differences": {"r": "d"}},
    ("karatsuba", 160, 1): {"high product": {"z": "G_A", "stack": "G_B"}},
    ("karatsuba", 64, 3): {
        "differences": {"z": "x y", "stack": "mask"},
        "M": {"z": "M_A", "stack": "mask M_B"},
        "L": {"z": "L_A", "stack": "L_B"},
        "H": {"z": "L_A M_A H_A H_B", "stack": "L_B mask M_B"},
    },
    ("p192_mul",): {"combine": {"stack": "z"}, "sum words": {"r": "S"}, "fold": {"r": "z"}},
    ("p192_rsr_mul",): {
        "differences": {"r": "x0 y", "z": "x1 d", "stack": "s", "T": "is_positive"},
        "M": {"stack": "upper_words", "z": "m0 borrow", "T": "is_positive"},
        "L": {"r": "l1 h1", "stack": "beta beta_borrow", "z": "L_A"},
        "H": {"r": "l3 h3 delta borrow", "stack": "l2 beta"},
        "sum T": {"r": "T G_B G_B_carry"},
        "merge": {"r": "S G_B_carry M_carry low_carry"},
        "fold": {"r": "z"},
    },
    ("p192_rsr_sqr",): {
        "difference": {"r": "difference"},
        "M": {"z": "M_A", "stack": "M_B"},
        "L": {"r": "L_B", "z": "L_A"},
        "H": {"r": "G_B", "stack": "G_A"},
        "sum T": {"r": "T G_B"},
        "merge": {"r": "S low_carry T_carry"},
    },
}


@pytest.mark.parametrize("kernel", HEADERS, ids=str)
def test_numbers_wait_where_the_headers_say(kernel):
    for phase, row in HEADERS[kernel].items():
        for kind, symbols in row.items():
            for symbol in symbols.split():
                assert kind in kinds(places(*kernel)[phase, symbol]), (phase, symbol)


@pytest.mark.parametrize(
    ("name", "bits", "depth"),
    [("karatsuba", 64, 1), ("karatsuba", 32, 2), ("karatsuba", 64, 3)]
    + [(name, 192, None) for name in CONTRACTS],
)
def test_the_models_bounds_hold_on_many_hard_operands(name, bits, depth):
    contract, model = make_contract(CONTRACTS.get(name, "mul"), bits), model_of(name, bits, depth)
    for each in operands(name, bits, 1000):
        assert contract.accepts(each, model(*each))


@pytest.mark.parametrize(
    ("name", "module", "old", "new", "message"),
    [
        ("karatsuba", karatsuba_model, "borrow=-carry", "borrow=carry", "borrow is nowhere"),
        ("karatsuba", karatsuba_model, "a1 * b1 + n0 + l0, W", "a1 * b1 + n0, W", None),
        ("karatsuba", karatsuba_model, " - s * t * V", "", None),
        ("p192_rsr_sqr", p192_model, "T=T, G_B=G_B)", "T=T - L_A, G_B=G_B)", "of T is nowhere"),
        # Only rare operands need a second fold.
        ("p192_rsr_mul", p192_model, "z = r + overflow * D", "z = r", "results differ"),
        ("p192_mul", p192_model, "return r + overflow * D", "return r", "results differ"),
        # Congruent, but not what the kernel stores.
        ("p192_rsr_mul", p192_model, "return z", "return z % (2**192 - D)", "results differ"),
    ],
)
def test_a_broken_model_is_rejected(name, module, old, new, message):
    source, broken = inspect.getsource(module), {"__package__": module.__package__}
    assert source.count(old) == 1
    exec(source.replace(old, new), broken)
    model = partial(broken[name], n=24, depth=2) if name == "karatsuba" else broken[name]
    with pytest.raises(AssertionError, match=message):
        follow(load(name, 192), model, operands(name, 192, 80))
