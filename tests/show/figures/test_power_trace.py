"""The power model, against values that are known from the source."""

import numpy as np
import pytest
from support import load

import avrkit

COPIES = {
    "atmega128": "movw r30, r22 \n ld r18, Z \n com r18 \n movw r30, r24 \n st Z, r18 \n ret",
    "msp430f1611": "mov @r13, r15 \n inv r15 \n mov r15, 0(r12) \n ret",
}


def power(run, **options):
    return avrkit.power_trace(run, **options).data.power.to_numpy()


@pytest.mark.parametrize(("chip", "bits"), [("atmega128", 8), ("msp430f1611", 16)])
def test_a_sample_is_the_weight_or_distance_of_what_was_written(chip, bits):
    kernel = avrkit.build(COPIES[chip], lambda a: a ^ 2**bits - 1, bits, chip=chip)
    low, high = (kernel.run(a) for a in (0b1, 0b111))
    assert len(power(low)) == low.cycles
    change = power(high, noise=0) - power(low, noise=0)
    assert list(change[change != 0]) == [2, -2, -2]  # The load, the complement and the store.
    data = avrkit.power_trace(low, model="distance", noise=0).data
    assert data[data.instruction.str.match("com|inv|xor")].power.sum() == bits


def test_the_noise_is_seeded_and_differs_between_operands():
    kernel = load("product_scanning", 64)

    def noise_of(a, **options):
        return power(kernel.run(a, 5), noise=3, **options) - power(kernel.run(a, 5), noise=0)

    assert list(noise_of(1)) == list(noise_of(1))
    assert 2.7 < noise_of(1).std() < 3.3
    for other in (noise_of(1, seed=1), noise_of(2)):
        assert abs(np.corrcoef(noise_of(1), other)[0, 1]) < 0.2


def test_it_is_labelled_as_a_model():
    assert "Simulated, not measured" in avrkit.power_trace(load("karatsuba", 192)).to_svg()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "hamming"}, "weight"),
        ({"noise": -1}, "standard deviation"),
        ({"noise": "loud"}, "standard deviation"),
        ({"noise": float("nan")}, "standard deviation"),
        ({"seed": -1}, "seed"),
        ({"names": ["one", "two"]}, "a list of 1"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(avrkit.InputError, match=message):
        avrkit.power_trace(load("product_scanning", 32), **options)
