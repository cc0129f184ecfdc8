"""Two modular multipliers as circuits, in Amaranth. common/frame.py has what they share."""

from avrkit.spec.look_ahead import reciprocal
from avrkit.targets.fpga.design import Circuit

CIRCUITS = (
    Circuit(
        name="mont_fips",
        title="Montgomery multiplication, a column at a time, as a circuit",
        reference="Montgomery (1985); Koç, Acar and Kaliski (1996)",
        component=f"{__name__}.mont_fips:MontFips",
        constant=lambda p, n, base: pow(-p, -1, base),
        constant_text="-1 / p mod B, in digit 0",
        is_montgomery=True,
    ),
    Circuit(
        name="look_ahead",
        title="Modular multiplication by pairwise products and look-ahead, as a circuit",
        reference="Blümel, Laue and Huss (2005)",
        component=f"{__name__}.look_ahead:LookAhead",
        constant=lambda p, n, base: reciprocal(p, n, base) - base**2 - 1,
        constant_text="B^4 div (the top two digits of p) - B^2 - 1, in digits 0 and 1",
        is_montgomery=False,
    ),
)
