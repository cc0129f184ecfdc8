"""`Circuit`: one entry of the circuits' catalogue; and `Design`: that at one size."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from avrkit.errors import InputError, unknown
from avrkit.spec.contracts import Argument, Contract, Field, Operation, Role
from avrkit.spec.moduli import modulus_text, read_modulus
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import default_modulus
from avrkit.targets.fpga.chips import ICE40

USUAL_DIGIT_BITS = ICE40.limb_bits
_DIGIT_BITS = range(8, 33)  # With fewer, one correction of an estimate may not be enough.
_FEWEST_DIGITS = 3  # With fewer, a step would read a digit before it is stored.


@dataclass(frozen=True)
class Circuit:
    name: str
    title: str
    reference: str
    component: str  # Its Amaranth class, as "module:Class". It is imported when it is needed.
    constant: Callable[[int, int, int], int]  # What it wants beside p, from p, n and the base.
    constant_text: str
    is_montgomery: bool  # If not, it divides by p, whose top bit must be set.

    sizes = range(48, 529, 8)
    sizes_text = f"{sizes[0]} to {sizes[-1]} in steps of {sizes.step}"
    parameters = ("modulus", "digit_bits", "clocks_per_product")

    @property
    def contract(self) -> str:
        return "montgomery" if self.is_montgomery else "modmul"

    @property
    def constant_time(self) -> bool:
        return self.is_montgomery

    def configure(self, bits: Number, **parameters: Number | None) -> "Design":
        size = read_number(bits, "bits", 32)
        if size not in self.sizes:
            raise InputError(
                f"The {self.name} circuit does not have a {size}-bit version. "
                f"Choose bits from: {self.sizes_text}."
            )
        for name in sorted(parameters.keys() - self.parameters):
            raise unknown(f"{self.name} circuit parameter", name, ("bits", *self.parameters))
        given = {name: value for name, value in parameters.items() if value is not None}
        width = read_number(given.get("digit_bits", USUAL_DIGIT_BITS), "digit_bits", 32)
        widest = min(_DIGIT_BITS[-1], (size - 1) // (_FEWEST_DIGITS - 1))
        if not _DIGIT_BITS[0] <= width <= widest:
            why = f", so that there are {_FEWEST_DIGITS} digits" * (widest < _DIGIT_BITS[-1])
            raise InputError(f"Choose digit_bits from {_DIGIT_BITS[0]} to {widest}{why}.")
        clocks = read_number(given.get("clocks_per_product", width), "clocks_per_product", 32)
        if not 1 <= clocks <= width + 1:
            raise InputError(
                f"With {width}-bit digits, choose clocks_per_product from 1 (every bit at once) "
                f"to {width + 1} (one bit at a time)."
            )
        p = read_modulus(given["modulus"], size) if "modulus" in given else default_modulus(size)
        if p < 3 or (self.is_montgomery and p % 2 == 0):
            kind = "an odd modulus" if self.is_montgomery else "a modulus"
            raise InputError(f"The modulus is {modulus_text(p)}. Give {kind} of 3 or more.")
        return Design(self, size, width, clocks, p)


class Case(NamedTuple):
    """What is written into the memories, in the order of the `number` port, and what comes out."""

    a: int
    b: int
    p: int
    constant: int
    z: int


class Outcome(NamedTuple):
    """What one simulated multiplication gave."""

    z: int  # As the memory holds it.
    clocks: int
    products: int
    corrections: int


@dataclass(frozen=True)
class Design:
    """The modulus is no part of the circuit. It is written in with the operands."""

    circuit: Circuit
    bits: int
    digit_bits: int
    clocks_per_product: int
    modulus: int

    @property
    def n_digits(self) -> int:
        return -(-self.bits // self.digit_bits)

    @property
    def stored_bits(self) -> int:
        return self.n_digits * self.digit_bits

    @property
    def title(self) -> str:
        digits = f", digit_bits={self.digit_bits}" * (self.digit_bits != USUAL_DIGIT_BITS)
        clocks = f"clocks_per_product={self.clocks_per_product}"
        return f"{self.circuit.name}, {self.bits} bits{digits}, {clocks}, {ICE40.label}"

    @property
    def most_clocks(self) -> int:
        """More than any run takes, so a circuit that is still busy then is broken."""
        return 4 * (self.n_digits + 4) ** 2 * self.clocks_per_product

    @property
    def scale(self) -> int:
        """The bits by which p and a are shifted up to set p's top bit. So is the result."""
        return 0 if self.circuit.is_montgomery else self.stored_bits - self.modulus.bit_length()

    @cached_property
    def contract(self) -> Contract:
        p, is_montgomery = self.modulus, self.circuit.is_montgomery
        shift = self.stored_bits * is_montgomery
        field = Field(self.bits, p, modulus_text(p), shift, is_reduced=not is_montgomery)
        roles = {"z": Role.RESULT, "a": Role.OPERAND, "b": Role.OPERAND}
        buffers = tuple(Argument(name, role, self.bits // 8) for name, role in roles.items())
        equation = f"z = a * b{f' / 2^{shift}' * is_montgomery} (mod p), p = {field.modulus_text}"
        name = self.circuit.contract
        return Contract(name, self.bits, equation, Operation.MULTIPLY, buffers, field, shift)

    def with_modulus(self, modulus: int) -> "Design":
        return replace(self, modulus=modulus)

    def case(self, a: int, b: int) -> Case:
        """z is by gmpy2. Montgomery's method takes p off at most once, so z may be p or more."""
        contract, p = self.contract, self.modulus << self.scale
        z = contract.expected((a, b))
        if self.circuit.is_montgomery:
            z = (a * b + (contract.quotient((a, b)) or 0) * p) >> contract.shift
            z -= p * (z >= p)
        constant = self.circuit.constant(p, self.n_digits, 1 << self.digit_bits)
        return Case(a << self.scale, b, p, constant, z << self.scale)

    def component(self) -> Any:
        module, name = self.circuit.component.split(":")
        make = getattr(importlib.import_module(module), name)
        return make(self.n_digits, self.digit_bits, self.clocks_per_product)
