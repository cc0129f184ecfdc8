"""What Blümel et al. timed, on our circuits: a scalar multiplication with each multiplier."""

from functools import cache
from random import Random

from avrkit.api.circuits.catalogue import find_circuit
from avrkit.api.circuits.costs import sample_costs
from avrkit.spec.curves.curve import Curve, sec_curves
from avrkit.spec.curves.operation_counts import CountingField, scalar_multiplication

_SCALARS = 20  # As on the slides.
# An addition is modelled: two passes over the digits, at a third of the multiplier's clock rate.
_ADDITION_CLOCKS_PER_DIGIT = 2 * 3
_CONVERSIONS = 4  # x and y go into Montgomery form, and come out of it.


@cache
def montgomery_over_look_ahead(bits: int) -> float:
    """The ratio of the clocks of a scalar multiplication, on the slides' curve of that size."""
    curve, random = sec_curves()[bits], Random(0)
    counted = CountingField(curve.p)
    for _ in range(_SCALARS):
        scalar_multiplication(counted, curve, random.randrange(1, curve.order))
    return _clocks("mont_fips", curve, counted) / _clocks("look_ahead", curve, counted)


def _clocks(name: str, curve: Curve, counted: CountingField) -> int:
    design = find_circuit(name).configure(curve.bits, modulus=curve.p)
    conversions = _SCALARS * _CONVERSIONS * design.circuit.is_montgomery
    adding = counted.additions * design.n_digits * _ADDITION_CLOCKS_PER_DIGIT
    return (counted.multiplications + conversions) * sample_costs(design).clocks + adding
