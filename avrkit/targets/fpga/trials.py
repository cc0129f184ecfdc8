"""The operands that a circuit is tested on, by `check` and by an export's testbench."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from avrkit.spec.inputs.general import result_targeted, uniform
from avrkit.spec.look_ahead import forcing_corrections
from avrkit.targets.fpga.design import Case, Design


class Trial(NamedTuple):
    about: str
    design: Design  # It may have another modulus.
    operands: tuple[int, ...]

    @property
    def case(self) -> Case:
        return self.design.case(*self.operands)


def trials(design: Design, n_random: int, seed: int = 0) -> list[Trial]:
    """The hard cases, then `n_random` each of uniform operands and those with long carries."""
    kinds = {"uniform operands": uniform, "a result with long carries": result_targeted}
    return [
        *_hard(design),
        *(
            Trial(about, design, operands)
            for about, generate in kinds.items()
            for operands in islice(generate(design.contract, seed), n_random)
        ),
    ]


def _hard(design: Design) -> Iterator[Trial]:
    p, top = design.modulus, (1 << design.bits) - 1
    yield Trial("a zero operand", design, (0, p - 1))
    yield Trial("the largest reduced operands", design, (p - 1, p - 1))
    if design.circuit.is_montgomery:
        yield Trial("a sum that is exactly p", design, (p, 1))
        yield Trial("the largest operands", design, (top, top))
    else:
        for kind, operands in forcing_corrections(p, design.n_digits, design.digit_bits).items():
            yield Trial(f"a correction that {kind}", design, operands)
    # The modulus is an input, so the circuit must be right for others too.
    for about, other in (("largest", top), ("smallest", top // 2 + 2)):
        operands = other - 1, other - 2
        yield Trial(f"the {about} full-length odd modulus", design.with_modulus(other), operands)
