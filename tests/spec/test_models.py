from itertools import islice

import gmpy2
import pytest
from support import load

import avrkit
from avrkit.spec.inputs.general import carry_heavy, result_targeted, uniform
from avrkit.spec.named_contracts import make_contract
from avrkit.spec.primes import P192, default_u, opf_modulus

X, Y = 3**120, 5**80


def test_rsr_round_trip_through_the_kernel():
    stored = load("p192_rsr_mul").run(avrkit.to_rsr(X), avrkit.to_rsr(hex(Y))).result
    assert avrkit.from_rsr(stored) == X * Y % P192
    assert avrkit.to_rsr(1) == 2**96
    assert avrkit.from_rsr(P192) == 0


@pytest.mark.parametrize("bits", [64, 160, 256])
def test_montgomery_round_trip_through_the_kernel(bits):
    kernel = load("opf_mul", bits)
    p = kernel.modulus
    stored = kernel.run(avrkit.to_montgomery(X, p), avrkit.to_montgomery(Y, p)).result
    assert avrkit.from_montgomery(stored, p) == X * Y % p


def test_montgomery_form_takes_any_power_of_two():
    assert (avrkit.to_montgomery(1, 13, bits=4), avrkit.from_montgomery(3, 13, bits=4)) == (3, 1)


@pytest.mark.parametrize("modulus", [None, 0, 1, 12, -7])
def test_a_bad_modulus_is_refused(modulus):
    with pytest.raises(avrkit.InputError, match="modulus"):
        avrkit.to_montgomery(1, modulus)


@pytest.mark.parametrize(
    ("bits", "u"),
    [
        (64, 65503),
        (128, 65515),
        (160, 52542),
        (192, 55218),
        (224, 50643),
        (256, 37266),
        (512, 65496),
    ],
)
def test_default_primes(bits, u):
    assert default_u(bits) == u
    assert gmpy2.is_prime(opf_modulus(bits, u))


def test_a_contract_accepts_incomplete_results_and_no_others():
    rsr, operands = make_contract("rsr_mul", 192), (2**96, 5)
    verdicts = [rsr.accepts(operands, z) for z in (5, 5 + P192, 6, 5 + 2 * P192, 5 - P192)]
    assert verdicts == [True, True, False, False, False]
    assert not make_contract("mul", 16).accepts((3, 5), 16)


@pytest.mark.parametrize("kind", [uniform, carry_heavy, result_targeted])
@pytest.mark.parametrize(("name", "bits"), [("mul", 24), ("rsr_mul", 192), ("opf_mul", 64)])
def test_inputs_fit_and_follow_their_seed(kind, name, bits):
    contract = make_contract(name, bits)
    first, again, other = (list(islice(kind(contract, seed), 300)) for seed in (1, 1, 2))
    assert first == again != other
    assert all(0 <= value < 2**bits for operands in first for value in operands)


@pytest.mark.parametrize("name", ["mul", "rsr_mul", "opf_mul"])
def test_targeted_results_have_long_runs(name):
    contract = make_contract(name, 192)
    results = [f"{contract.expected(x):x}" for x in islice(result_targeted(contract), 200)]
    assert sum("f" * 12 in result or "0" * 12 in result for result in results) > len(results) / 2
