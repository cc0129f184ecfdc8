"""What Blümel et al. timed, on our circuits: a scalar multiplication with each multiplier."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random

from avrkit.api.circuits.catalogue import find_circuit
from avrkit.api.circuits.circuit import CompiledCircuit, sample_run
from avrkit.host.cache import SEAL_BYTES, cached, identity
from avrkit.spec.curves.curve import Curve, sec_curves
from avrkit.spec.curves.operation_counts import CountingField, scalar_multiplication
from avrkit.targets.fpga.design import Design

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
    return (counted.multiplications + conversions) * sample_clocks(design) + adding


def sample_clocks(design: Design) -> int:
    """Those of one run. A table of them takes seconds to simulate, so each is cached."""

    def measure(work: Path) -> Path:
        (work / "clocks").write_text(str(sample_run(CompiledCircuit(design)).cycles), "utf-8")
        return work / "clocks"

    folders = Path(__file__).parents[2] / "targets", Path(str(files("avrkit.kernels")))
    sources = sorted(path for folder in folders for path in (folder / "fpga").rglob("*.py"))
    ingredients = design.title, design.modulus, list(map(identity, sources))
    return int(cached(ingredients, ".clocks", measure).read_bytes()[:-SEAL_BYTES])
